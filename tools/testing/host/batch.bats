#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# amqctl batch, on files.

load ../helpers

@test "it stops at the first error and names the line, unless it is to keep going" {
	printf '%s\n' 'create ./f' '# a remark' 'add ./f 192.0.2.1' 'add ./f bad' \
		'add ./f 192.0.2.2' 'add ./none 192.0.2.3' >script
	refused 'script: line 4 ' amqctl batch script
	answers ./f 'yes no' 192.0.2.1 192.0.2.2
	rm f
	run -2 amqctl batch script --keep-going
	[[ $output == *'line 4 '*'line 6 '* ]]
	answers ./f 'yes yes' 192.0.2.1 192.0.2.2
}

@test "an answer of no is not an error, but shows in the status" {
	run -1 amqctl batch < <(printf 'create ./f\ntest ./f 192.0.2.1\nadd ./f 192.0.2.1')
	[[ $output == $'192.0.2.1\tno' ]]
	amqctl batch <<<'test ./f 192.0.2.1'
}

@test "a line from an open pipe is applied at once, and half a line is not" {
	local pipe

	amqctl create ./f --timeout 1h
	exec {pipe}> >(exec amqctl batch 3>&-)
	printf 'add ./f 192.0.2.1\nadd ./f 192.0.2.2' >&"$pipe"
	eventually amqctl test ./f 192.0.2.1
	echo 2 >&"$pipe"
	eventually answers ./f 'no yes' 192.0.2.2 192.0.2.22
	exec {pipe}>&-
}

# What a filter has, with its times in whole minutes from now.
contents()
{
	amqctl keys "$1" --json | jq -c 'map(.expires |= if . then (. - now) / 60 | round else . end)'
}

@test "adds that are joined do what they do one by one" {
	local kind words number

	printf 'add ./f %s\n' 192.0.2.1 192.0.2.0/25 192.0.2.2 2001:db8::1 2001:db8::/127 \
		'192.0.2.1 --timeout 10m' '192.0.2.3 --timeout 0' '192.0.2.4 --timeout 31d' \
		192.0.2.200-192.0.2.202 '192.0.2.5 --timeout 2h' 192.0.2.300 ::ffff:192.0.2.222 \
		192.0.2.130:22 '192.0.2.6 --timeout 5x' 192.0.2.0/33 198.51.100.1 >script
	for kind in --kind=exact --timeout=1h; do
		amqctl create ./f "$kind"
		number=0
		while read -ra words; do
			((++number))
			amqctl "${words[@]}" 2>&1 || echo "amqctl: script: line $number failed"
		done <script >wanted
		mv f alone
		amqctl create ./f "$kind"
		run -2 amqctl batch script --keep-going
		diff wanted - <<<"$output"
		diff <(contents ./alone) <(contents ./f)
		rm f
	done
}

@test "a run of adds is one change to a file" {
	addresses 0 20000 | sed 's|^|add ./f |' >script
	amqctl create ./f --timeout 1h
	strace -o calls -e trace=/^rename amqctl batch script
	[[ $(grep -c ^rename calls) == 1 ]]
	amqctl test ./f --quiet --file <(addresses 0 20000)
}

# shellcheck disable=SC2016
@test "words are quoted as in a shell, and nothing is expanded" {
	amqctl batch <<-'END'
	create ./f --key bytes --bits 32
	add ./f 'a b' "c \"d\" \e" f\ g $HOME `id` * x#y # z
	END
	answers ./f 'maybe maybe maybe maybe maybe maybe maybe no' \
		'a b' 'c "d" \e' 'f g' '$HOME' '`id`' '*' 'x#y' z
}

@test "a line that cannot mean what it says is refused" {
	amqctl create ./f
	refused 'not closed' amqctl batch <<<"add ./f '192.0.2.1"
	refused backslash amqctl batch <<<"add ./f 192.0.2.1 \\"
	refused NUL amqctl batch < <(printf 'add ./f 192.0.2.1\0002\n')
	refused 'limit of 16 MiB' amqctl batch /dev/zero
	refused 'inside a batch' amqctl batch <<<batch
	refused 'has the commands' amqctl batch <<<'add ./f --file -'
	refused 'cannot open' amqctl batch absent
	[[ ! $(amqctl keys ./f) ]]
	echo 'add ./f --file -' >script
	amqctl batch script <<<192.0.2.1
	answers ./f yes 192.0.2.1
}

@test "the example of the docs" {
	follow ipset 'Many commands at once'
	answers ./bans 'yes yes' 192.0.2.7 2001:db8::1
}
