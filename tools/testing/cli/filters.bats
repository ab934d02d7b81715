# SPDX-License-Identifier: GPL-2.0
# Making, filling and naming filters, in either store.

load ../helpers

@test "the default kind is exact for addresses, and otherwise cuckoo" {
	amqctl create "${S}a"
	amqctl create "${S}b" --fpr 0.01%
	amqctl create "${S}c" --key u64
	amqctl create "${S}d" --lifetime 10m
	has "${S}a" kind=exact key=ip hash=fast capacity=10000 count=0
	has "${S}b" kind=cuckoo bits=32
	has "${S}c" kind=cuckoo bits=12
	has "${S}d" kind=window hash=siphash lifetime=600
}

@test "test answers in input order, and its status says whether all were found" {
	amqctl create "${S}f"
	amqctl add "${S}f" 192.0.2.1 2001:db8::1
	run -1 amqctl test "${S}f" 2001:db8::1 192.0.2.2 ::ffff:192.0.2.1
	[[ $output == $'2001:db8::1\tyes\n192.0.2.2\tno\n::ffff:192.0.2.1\tyes' ]]
	run -0 amqctl test "${S}f" --any --count 192.0.2.1 192.0.2.2
	[[ $output == 1 ]]
	run -1 amqctl test "${S}f" --any --quiet 192.0.2.2
	[[ ! $output ]]
}

@test "keys of many lengths are found, each with its own answer" {
	printf '%s\n' a 'two words' "$(printf 'x%.0s' {1..4096})" >list
	amqctl load "${S}f" list --key bytes --fpr 1e-7
	answers "${S}f" "no maybe no maybe" b 'two words' 'two wordz' a
	amqctl test "${S}f" --file list --quiet
}

@test "a symmetric filter takes both directions of a flow as one key" {
	local out='tcp 192.0.2.1:40000 198.51.100.7:443'
	local back='tcp 198.51.100.7:443 192.0.2.1:40000'

	amqctl create "${S}one" --key flow --bits 32
	amqctl create "${S}both" --key flow --bits 32 --symmetric
	amqctl add "${S}one" "$out"
	amqctl add "${S}both" "$out" "$back"
	answers "${S}one" "maybe no" "$out" "$back"
	answers "${S}both" "maybe maybe" "$out" "$back"
	has "${S}both" count=1
}

@test "a bad key changes nothing" {
	amqctl create "${S}f"
	refused 192.0.2.256 amqctl add "${S}f" 192.0.2.1 198.51.100.0/24 192.0.2.256
	has "${S}f" count=0 ranges=0
}

@test "add grows an exact filter, and keys gives every address back" {
	addresses 0 20000 >list
	amqctl create "${S}f" --capacity 10
	amqctl add "${S}f" --file list
	amqctl keys "${S}f" | cmp - list
}

@test "an add that fills a table says how many keys went in, and they are the first" {
	seq 1000 >list
	amqctl create "${S}f" --key u64 --capacity 100
	run -2 amqctl add "${S}f" --file list
	[[ $output == *full* && $output =~ ([0-9]+)\ of\ 1000\ keys ]]
	local added=${BASH_REMATCH[1]}
	((added >= 100))
	has "${S}f" count="$added"
	seq "$added" | amqctl test "${S}f" --file - --quiet
}

@test "a ninth copy of a key is refused, and each del takes one copy" {
	amqctl create "${S}f" --key u64 --kind semisort
	for _ in {1..8}; do amqctl add "${S}f" 7 7; done
	refused "too many copies" amqctl add "${S}f" 7
	amqctl add "${S}f" 8
	amqctl del "${S}f" 7 8
	has "${S}f" count=7
	run -1 amqctl del "${S}f" 8
}

@test "a Bloom kind refuses to delete a key" {
	amqctl create "${S}f" --kind block
	amqctl add "${S}f" 192.0.2.1
	refused "cannot delete" amqctl del "${S}f" 192.0.2.1
	answers "${S}f" maybe 192.0.2.1
}

@test "create --exist accepts only a filter of the shape that it names" {
	amqctl create "${S}f" --kind block
	amqctl add "${S}f" 192.0.2.1
	refused exists amqctl create "${S}f"
	amqctl create "${S}f" --exist --kind block
	refused --kind amqctl create "${S}f" --exist --kind bloom
	has "${S}f" count=1
}

@test "rename, swap, flush and destroy act as in ipset" {
	amqctl load "${S}a" - <<<192.0.2.1
	amqctl load "${S}b" - --kind block <<<192.0.2.2
	refused exists amqctl rename "${S}a" "${S}b"
	amqctl rename "${S}a" "${S}c"
	amqctl swap "${S}b" "${S}c"
	amqctl swap "${S}b" "${S}b"
	answers "${S}b" "yes no" 192.0.2.1 192.0.2.2
	amqctl flush "${S}c"
	has "${S}c" kind=block count=0
	amqctl destroy "${S}c"
	refused "no such" amqctl list "${S}c"
}

@test "a filter's key type never changes" {
	amqctl create "${S}a"
	amqctl create "${S}b" --key u64
	refused "key type" amqctl swap "${S}a" "${S}b"
	refused "key type" amqctl load "${S}a" - --key u64 <<<1
	amqctl save "${S}b" numbers
	refused "key type" amqctl restore "${S}a" numbers
	refused "key type" amqctl copy "${S}b" "${S}a"
	has "${S}a" key=ip
}
