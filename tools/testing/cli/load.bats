# SPDX-License-Identifier: GPL-2.0
# load, ranges and exemptions, in either store.

load ../helpers

@test "load keeps the shape that it is not told, but for the size" {
	addresses 0 100 >small
	addresses 0 5000 >large
	amqctl load "${S}f" small small --kind block --fpr 1% --hash siphash --seed 5
	has "${S}f" capacity=100 count=100
	run -0 amqctl load "${S}f" large
	[[ $output == *'large: 5000 entries, 0 lines skipped'* ]]
	has "${S}f" kind=block hash=siphash seed=5 fpr_asked=0.01 capacity=5000
}

@test "a load that fails for any reason leaves the old contents" {
	addresses 0 100 >old
	addresses 100 49 >short
	addresses 100 1000 >new
	: >empty
	amqctl load "${S}f" old
	refused shrink amqctl load "${S}f" short
	refused "no entries" amqctl load "${S}f" new empty
	refused "no such file" amqctl load "${S}f" new missing
	refused :2: amqctl load "${S}f" new - <<<$'192.0.2.1\n192.0.2'
	refused full amqctl load "${S}f" new --kind cuckoo --capacity 100
	amqctl load "${S}f" new --dry-run
	amqctl keys "${S}f" | cmp - old
	amqctl load "${S}f" short --allow-shrink
	amqctl keys "${S}f" | cmp - short
}

@test "deleting inside a range splits it, and a range takes addresses with it" {
	amqctl create "${S}f"
	amqctl add "${S}f" 198.51.100.9 203.0.113.5 192.0.2.0/25 192.0.2.128/25 ::/0
	amqctl del "${S}f" 192.0.2.1 192.0.2.128/26 198.0.0.0/8 8000::/1 10.0.0.1
	run -0 amqctl keys "${S}f"
	[[ ${lines[*]} == '192.0.2.0 192.0.2.2-192.0.2.127 192.0.2.192/26 203.0.113.5 ::/1' ]]
}

@test "ranges are exact beside an approximate table" {
	amqctl load "${S}f" - --kind cuckoo --bits 32 <<<$'192.0.2.0/24\n192.0.2.7\n198.51.100.1'
	amqctl del "${S}f" 192.0.2.7
	answers "${S}f" "yes no maybe" 192.0.2.8 192.0.2.7 198.51.100.1
}

@test "a prefix is found if every address of it is" {
	amqctl load "${S}f" - <<<$'192.0.2.0/31\n192.0.2.2\n192.0.2.3\n2001:db8::/32'
	amqctl exempt "${S}f" - <<<2001:db8:1::1
	answers "${S}f" "yes no yes no" 192.0.2.0/30 192.0.2.0/29 2001:db8::/48 2001:db8:1::/48
}

@test "exemptions stay with the name, and restore replaces them" {
	echo 192.0.2.0/24 >list
	amqctl load "${S}f" list
	amqctl load "${S}other" list
	amqctl save "${S}f" plain
	amqctl exempt "${S}f" - <<<192.0.2.7
	amqctl flush "${S}f"
	amqctl load "${S}f" list
	amqctl swap "${S}f" "${S}other"
	answers "${S}f" "no yes" 192.0.2.7 192.0.2.8
	answers "${S}other" yes 192.0.2.7
	amqctl copy "${S}f" "${S}other"
	[[ $(amqctl exempt "${S}other") == 192.0.2.7 ]]
	amqctl restore "${S}f" plain
	amqctl copy ./plain "${S}other"
	answers "${S}f" "no yes" 192.0.2.7 192.0.2.8
	answers "${S}other" "no yes" 192.0.2.7 192.0.2.8
}

@test "an address that was added with its prefix goes with one del" {
	amqctl create "${S}f" --kind cuckoo --bits 32
	amqctl add "${S}f" 192.0.2.0/24 192.0.2.7
	quietly amqctl del "${S}f" 192.0.2.7
	answers "${S}f" "no yes" 192.0.2.7 192.0.2.8
}

@test "del says when a key still matches" {
	amqctl create "${S}f" --kind cuckoo --bits 32
	amqctl add "${S}f" 192.0.2.7 198.51.100.1
	amqctl add "${S}f" 192.0.2.0/24 198.51.100.1
	warns "2 of the keys still match" amqctl del "${S}f" 192.0.2.7 198.51.100.1
	quietly amqctl del "${S}f" 192.0.2.7 198.51.100.1
	answers "${S}f" "no no" 192.0.2.7 198.51.100.1
}

@test "an IPv6 prefix covers the mapped addresses as IPv6, and no IPv4" {
	amqctl load "${S}f" - <<<::/0
	answers "${S}f" "yes no no" ::ffff:0:0/96 ::ffff:192.0.2.1 0.0.0.0/0
	amqctl load "${S}f" - --allow-shrink <<<0.0.0.0/0
	answers "${S}f" no ::ffff:0:0/96
}

@test "a window keeps its capacity through a load, unless it is given another" {
	amqctl create "${S}f" --lifetime 1h --capacity 100k
	amqctl load "${S}f" - <<<192.0.2.1
	has "${S}f" capacity=100000
	amqctl load "${S}f" - --capacity 50 <<<192.0.2.1
	has "${S}f" capacity=50
	amqctl load "${S}new" - --lifetime 1h <<<192.0.2.1
	has "${S}new" capacity=10000
}

@test "a window refuses a prefix, which would never expire" {
	amqctl create "${S}f" --lifetime 1h
	quietly amqctl add "${S}f" 192.0.2.1
	refused "never expire" amqctl add "${S}f" 192.0.2.0/24
	refused "never expire" amqctl load "${S}f" - <<<192.0.2.0/24
	answers "${S}f" "maybe no" 192.0.2.1 192.0.2.2
}

@test "an approximate filter refuses to delete a prefix, whose hosts would stay" {
	amqctl create "${S}f" --kind cuckoo --bits 32
	amqctl add "${S}f" 192.0.2.7
	refused "exempt the prefix" amqctl del "${S}f" 192.0.2.0/24
}

@test "the shrink guard goes by cover too, and sees through ranges that merge" {
	printf '198.18.%d.0/24\n' {0..255..2} | amqctl load "${S}f" -
	printf '198.18.%d.0/24\n' {0..255} | quietly amqctl load "${S}f" -
	printf '198.18.%d.0/24\n' {0..9} |
		refused "shrink from 65536 IPv4 addresses to 2560" amqctl load "${S}f" -
	addresses 0 100 | amqctl load "${S}f" - --allow-shrink
	addresses 0 100 | sed 's|.*|192.0.2.0/24|' | refused shrink amqctl load "${S}f" -
	# What swallows the rest is no shrink.
	{ addresses 0 100; echo 0.0.0.0/0; } | quietly amqctl load "${S}f" -
}

@test "a filter of under 100 addresses needs no shrink guard" {
	addresses 0 99 | amqctl load "${S}f" -
	addresses 0 2 | quietly amqctl load "${S}f" -
	addresses 0 100 | amqctl load "${S}f" -
	addresses 0 2 | refused shrink amqctl load "${S}f" -
}

@test "empty input erases no exemptions" {
	amqctl create "${S}f"
	quietly amqctl exempt "${S}f" /dev/null
	quietly amqctl exempt "${S}f" - <<<192.0.2.7
	refused erase amqctl exempt "${S}f" - <<<'# nothing'
	has "${S}f" exemptions=1
	amqctl exempt "${S}f" /dev/null --allow-shrink
	has "${S}f" exemptions=0
}
