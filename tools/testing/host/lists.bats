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

# gives RESULT FILE OPTIONS: one of the results that " | " parts is met.
gives()
{
	local result results words

	read -ra words <<<"$3"
	IFS='|' read -ra results <<<"${1// | /|}"
	for result in "${results[@]}"; do
		rm -f f
		if [[ $result == error:* ]]; then
			fails "$result" "$2" "${words[@]}" && return
		else
			holds "$result" "$2" "${words[@]}" && return
		fi
	done
	echo "wrong: $2 $3"
	return 1
}

# each_case FOLDER: runs the rows of its expected.tsv.
each_case()
{
	local file options result tried=0 wrong=0

	# To read, two tabs in a row would be one.
	while IFS=';' read -r file options result; do
		tried=$((tried + 1))
		gives "$result" "$1/$file" "$options" || wrong=$((wrong + 1))
	done < <(tail -n +2 "$1/expected.tsv" | tr '\t' ';')
	((tried > 0 && wrong == 0))
}

@test "each sample list gives its entries, or is refused by name and makes no filter" {
	each_case "$LISTS"
}

@test "each shape of list gives its entries, or is refused by name and makes no filter" {
	awk -F ' *[|] *' -v OFS='\t' '
		NR == 1 { print "file", "options", "result" }
		/^== / { close(file); file = "shape-" NR; print file, $2, $3; next }
		{ print >file }' "$LISTS/shapes.txt" >expected.tsv
	each_case .
}

# follows WANTED LINE...: the list is refused, and the one option advised gives WANTED.
follows()
{
	local advice

	printf '%s\n' "${@:2}" >list
	amqctl load ./f list 2>said && return 1
	read -ra advice <<<"$(grep -oE -- '--(column (all|[0-9-]+)|skip-invalid)' said | xargs)"
	if [[ $1 ]]; then
		holds "$1" list "${advice[@]}" && rm f
	else
		((${#advice[@]} == 0))
	fi
}

@test "an option that is advised loads what the list means" {
	follows 192.0.2.0/24 192.0.2.0,192.0.2.255,ZZ
	follows "192.0.2.1 192.0.2.3" 'table <bad> { 192.0.2.1, 192.0.2.3 }'
	follows 192.0.2.1 'scan|192.0.2.1|seen by 203.0.113.9'
	follows 192.0.2.1 192.0.2.1 a.example
	follows "192.0.2.0/25 198.51.100.0/24" 'define BAD = [ 192.0.2.0/25+, 198.51.100.0/24+ ];'
	follows "192.0.2.0/24 198.51.100.7" "$(<"$LISTS/apache-deny.conf")"
	follows "198.51.100.0/24 203.0.113.0/25" "$(<"$LISTS/bird-routes.conf")"
	follows "192.0.2.0/25 198.51.100.3-198.51.100.9" "$(<"$LISTS/tab-in-first-row.csv")"
}

@test "no option is advised that could load another set" {
	follows '' '192.0.2.0 255.255.255.0'
	follows '' 'deny 192.0.2.0 0.0.0.255'
	follows '' 192.0.2.3,192.0.2.9,ZZ
	follows '' 192.0.2.1 http://192.0.2.3/
	follows '' 192.0.2.1 '198.51.100.*'
	follows '' a,192.0.2.1 'b #5,192.0.2.3'
	follows '' 'ALL: 192.0.2.0/24 EXCEPT 192.0.2.7'
}

@test "a list with timeouts may be asked about, but changes no filter" {
	local edit

	amqctl load ./f - --timeout 1h <<<192.0.2.1
	cp f before
	echo 'add a 192.0.2.1 timeout 5' >list
	quietly amqctl test ./f --file list
	for edit in 'add ./f --file' 'load ./f' 'exempt ./f'; do
		# shellcheck disable=SC2086 # a list of words
		refused 'amqctl ipset restore' amqctl $edit list
	done
	cmp f before
}

@test "the recipe of the docs takes a list's timeouts out" {
	printf '%s\n' 'create a hash:ip timeout 600' 'add a 192.0.2.1 timeout 5' >saved
	follow lists 'Ports and timeouts'
	answers ./bad yes 192.0.2.1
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

@test "endless JSON is refused at a limit, in little memory" {
	refused "limit of 3,000,000 values" capped amqctl load ./f - < <(echo [; yes '{},')
	refused "limit of 128 MiB" capped amqctl load ./f - < <(echo '[{}'; yes "$(printf %999s '')")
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

@test "a key with a port may be asked about, but changes no filter" {
	local key

	amqctl load ./f - <<<$'192.0.2.1\n2001:db8::1'
	cp f before
	for key in 192.0.2.1:22 '[2001:db8::1]:22' '[192.0.2.1]:22'; do
		refused 'amqctl attach --port' amqctl add ./f 192.0.2.3 "$key"
		refused "$key" amqctl del ./f "$key"
		refused "$key" amqctl exempt ./f --add "$key"
		refused "$key" amqctl batch <<<"add ./f $key"
		quietly amqctl test ./f "$key"
	done
	cmp f before
	quietly amqctl add ./f '[2001:db8::1]' 2001:db8::1:22 ::ffff:192.0.2.1
}
