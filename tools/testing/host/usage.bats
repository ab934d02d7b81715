# SPDX-License-Identifier: GPL-2.0
# Options, limits and what amqctl prints.

load ../helpers

@test "every command has help" {
	local command count=0

	for command in $(amqctl --help | awk '/^  [a-z]/ { print $1 }'); do
		[[ $(amqctl "$command" --help) == "Usage: amqctl $command "* ]]
		((++count))
	done
	((count == 30))
}

@test "a bad command line is refused by name" {
	refused frob amqctl frob
	refused "too few" amqctl load
	refused "too many" amqctl flush ./a ./b
	refused --json amqctl create ./f --json
	refused "needs a value" amqctl create ./f --kind
	refused "no lists" amqctl load ./f
	refused "use copy" amqctl rename ./a b
	refused "is a file" amqctl attach ./f --drop
	refused "one of" amqctl attach f --drop --count
	refused "outside its mask" amqctl attach f --mark 3/1
}

@test "a bad shape is refused by name, and makes no file" {
	local text options

	while IFS='|' read -r text options; do
		# shellcheck disable=SC2086 # a list of words
		refused "$text" amqctl create ./f $options
		[[ ! -e f ]]
	done <<-END
		--kind|--kind tree
		--fpr|--fpr 0
		--fpr|--fpr nan
		--fpr|--fpr inf
		--fpr|--fpr 1
		--fpr|--fpr 100%
		--fpr|--fpr -0.1
		--fpr|--fpr 0,1
		out of reach|--kind semisort --fpr 1e-6
		not both|--fpr 1% --bits 8
		8, 12, 16 or 32|--bits 13
		9, 13 or 17|--kind semisort --bits 12
		--capacity|--capacity 0
		--capacity|--capacity 12x
		--capacity|--capacity 120.000
		--seed|--seed -1
		--seed|--seed 18446744073709551616
		ip keys only|--kind exact --key u64
		md5|--hash md5
		multiply-shift|--key bytes --hash multiply-shift
		null|--key flow --hash null
		needs --lifetime|--kind window
		needs --kind window|--kind block --lifetime 1h
		--lifetime|--lifetime 0s
		--key flow|--symmetric
		--kind bloom|--kind block --max-hashes 3
		above|--kind bloom --min-hashes 4 --max-hashes 3
	END
}

@test "past a limit the refusal names it, even with little memory" {
	ulimit -v 1048576
	refused "limit of 1000000000" amqctl create ./f --capacity 2G
	refused "limit of 1 GiB" amqctl create ./f --capacity 1G --bits 32
	refused "limit of 1 GiB" amqctl create ./f --capacity 1G --kind bloom
	refused "limit of 1 GiB" amqctl create ./f --capacity 1G --kind block
	refused "limit of 30 days" amqctl create ./f --lifetime 31d
	refused "limit of 63" amqctl create "$(printf 'n%.0s' {1..64})"
	refused "out of memory" amqctl create ./f --capacity 500M --bits 16
	amqctl create ./f --key bytes
	refused 4096 amqctl add ./f "$(printf 'k%.0s' {1..4097})"
	truncate -s 3G f
	refused "limit of 2 GiB" amqctl list ./f
}

@test "the spellings of a capacity or a rate agree" {
	amqctl create ./a --seed 1 --capacity 120000 --fpr 0.001
	amqctl create ./b --seed 0x1 --capacity 120k --fpr 0.1%
	amqctl create ./c --seed 1 --capacity 0.12M --fpr 1e-3
	cmp a b
	cmp a c
}

@test "a list of only comments gets a warning" {
	run -0 amqctl load ./f - <<<'# nothing today'
	[[ $output == *warning*"only comments"* ]]
}

@test "names and keys stay text in JSON, metrics, answers and messages" {
	local name=$'./a"b\\c\n\e[31m\xff'

	amqctl create "$name" --key bytes
	amqctl list --json "$name" | jq -e '.[0].name | startswith("./a\"b\\c")'
	{
		amqctl list "$name"
		amqctl metrics "$name"
		amqctl test "$name" $'k\e]0;x\a\xc2\x9b' || :
		amqctl list "$name-not" || :
	} >out 2>&1
	run -1 env LC_ALL=C grep -P '[^\t -~]' out
	grep -qF 'k\x1b]0;x\x07\xc2\x9b' out
}

@test "metrics pass promtool" {
	amqctl load './a"b\c' - <<<$'192.0.2.1\n198.51.100.0/24'
	amqctl create ./b --kind block
	amqctl metrics './a"b\c' ./b >out
	grep -qxF 'amq_ranges{filter="./a\"b\\c"} 1' out
	"$("$TOP/tools/debian" unpack bookworm prometheus)/usr/bin/promtool" check metrics <out
}

@test "a slow load shows progress on a terminal, and nowhere else" {
	local feed='for i in 1 2 3; do seq 100000; sleep 0.25; done'

	script -qec "$feed | amqctl load ./f - --key u64" /dev/null >out
	grep -qF $'\r\e[K' out
	bash -c "$feed | amqctl load ./f -" 2>err
	[[ ! -s err ]]
}

@test "output that cannot be written is an error" {
	amqctl load ./f - <<<192.0.2.1
	refused "cannot write" bash -c 'amqctl keys ./f >/dev/full'
}

@test "without the memory to read a list, load says so and changes nothing" {
	amqctl load ./f - <<<192.0.2.1
	echo 192.0.2.2 >list
	refused 'out of memory' prlimit --as=50000000 amqctl load ./f list
	same 192.0.2.1 "$(amqctl keys ./f)"
}

@test "ranges that would come to too many prefixes are refused, and not expanded" {
	amqctl create ./f --timeout 1h
	awk 'BEGIN { for (n = 0; n < 30000; n++)
		printf "2001:db8:%x::1-2001:db8:%x:ffff:ffff:ffff:ffff:fffe\n", n, n }' >wide
	ulimit -v 200000
	refused 'limit of 4000000 prefixes' amqctl add ./f --file wide
	refused 'limit of 4000000 prefixes' amqctl load ./f wide
}
