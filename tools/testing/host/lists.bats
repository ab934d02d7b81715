#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# List files, through the real command.

load ../helpers

LISTS=$TOP/tools/testing/lists

# holds WANTED FILE OPTION...: loading FILE gives just the entries in WANTED.
holds()
{
	local wanted=$1

	shift
	amqctl load ./f "$@" >/dev/null &&
		diff <(tr ' ' '\n' <<<"$wanted" | sort) <(amqctl keys ./f | sort)
}

# fails RESULT FILE OPTION...: the load is refused as RESULT says.
fails()
{
	local text=${1#error: }

	shift
	[[ $text == line\ * ]] && text="$1:${text#line }:"
	refused "$text" amqctl load ./f "$@" && [[ ! -e f ]]
}

# each_case CHECK: runs the rows of expected.tsv that are for holds or fails.
each_case()
{
	local file options result check words tried=0 wrong=0

	# To read, two tabs in a row would be one.
	while IFS='|' read -r file options result; do
		[[ $result == error:* ]] && check=fails || check=holds
		[[ $check == "$1" ]] || continue
		read -ra words <<<"$options"
		rm -f f
		tried=$((tried + 1))
		"$check" "$result" "$LISTS/$file" "${words[@]}" && continue
		echo "wrong: $file $options"
		wrong=$((wrong + 1))
	done < <(tail -n +2 "$LISTS/expected.tsv" | tr '\t' '|')
	((tried > 0 && wrong == 0))
}

@test "each sample list gives its entries" {
	each_case holds
}

@test "each bad sample list is refused by name, and makes no filter" {
	each_case fails
}

@test "gzip on standard input is unpacked" {
	holds "192.0.2.1 198.51.100.0/24" - <"$LISTS/packed.txt.gz"
}

@test "a directory or a missing file is refused by name" {
	refused "is a directory" amqctl load ./f .
	refused "no such file" amqctl load ./f absent
}

@test "an endless line is refused at the limit" {
	refused "limit of 64 MiB" amqctl load ./f /dev/zero
}

@test "a mistyped address beside good ones gets a warning" {
	echo '["192.0.2.1", "192.0.2.999"]' >list
	run -0 --separate-stderr amqctl load ./f list --column all
	# shellcheck disable=SC2154 # set by run
	[[ $stderr == *"list:1: ignoring '192.0.2.999'"* ]]
}

@test "a line's control characters reach the terminal escaped" {
	printf '1\033[2J\n' >list
	refused '1\x1b[2J' amqctl load ./f list
}

@test "the names of a hosts file load as bytes keys" {
	amqctl load ./f "$LISTS/hosts.txt" --key bytes --column 2
	amqctl test ./f localhost ads.example track.example
}

@test "a bad --column is refused" {
	local column

	for column in 0 x 1- 2-2 1-0 -1 1,2 99999999999; do
		refused --column amqctl load ./f - --column="$column" <<<192.0.2.1
	done
	refused "ip keys" amqctl load ./f - --key u64 --column 1-2 <<<1,2
}

# capped CMD...: runs CMD in 1 GiB of address space.
capped()
{
	(ulimit -v $((1 << 20)) && "$@")
}

# bomb COUNT: gzip that unpacks to COUNT times standard input.
bomb()
{
	gzip >member
	yes member | head -n "$1" | xargs cat
}

@test "gzip that unpacks without end is refused at a limit, in little memory" {
	local load=(capped amqctl load ./f list.gz)

	yes 192.0.2.1 | head -n 1000000 | bomb 400 >list.gz
	refused "limit of 32,000,000" "${load[@]}"
	yes '' | head -n 1000000 | bomb 400 >list.gz
	refused "limit of 32,000,000" "${load[@]}"
	yes "#$(printf %4000s x)" | head -n 4000 | bomb 200 >list.gz
	refused "limit of 1 GiB" "${load[@]}" --key bytes
	yes "$(printf %4000s x)" | head -n 4000 | bomb 200 >list.gz
	refused "512 MB of keys" "${load[@]}" --key bytes
	[[ ! -e f ]]
}

@test "an endless pipe is refused at a limit, in little memory" {
	refused "512 MB of keys" capped amqctl load ./f - < <(yes ::)
}

@test "a gzipped capture has the same limit" {
	{
		basenc -d --base16 <<<A1B2C3D40002000400000000000000000000FFFF00000065 | gzip
		yes 0000000000000000000000140000001445000014000000004001000AC0000201C0000202 |
			head -n 100000 | basenc -d --base16 | bomb 4000
	} >capture.gz
	refused "limit of" capped amqctl load ./f --pcap capture.gz
	refused "512 MB of keys" capped amqctl load ./f --key flow --pcap capture.gz
}

@test "a port on the command line is dropped with a warning" {
	local key

	amqctl create ./f
	for key in 192.0.2.1:22 '[2001:db8::1]:22' '[192.0.2.1]:22'; do
		run -0 --separate-stderr amqctl add ./f "$key"
		[[ $stderr == *warning*"$key"*port* ]]
	done
	run -0 --separate-stderr amqctl add ./f '[2001:db8::1]' 2001:db8::1:22 ::ffff:192.0.2.1
	[[ ! $stderr ]]
}
