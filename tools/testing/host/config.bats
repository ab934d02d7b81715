#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The configuration file, and apply --dry-run.

load ../helpers
load ../feeds

setup()
{
	common_setup
	start_feeds
}

teardown()
{
	stop_feeds
}

plan()
{
	amqctl apply --dry-run "${@:-amq.conf}" | grep -v '^Without root'
	return "${PIPESTATUS[0]}"
}

@test "a dry run prints each section, and keeps nothing" {
	printf '%s\n' 198.18.0.1 198.18.0.2 >www/a
	echo 198.18.0.2,198.18.0.9 >b.csv
	conf '[block bad]' "list = $URL/a" 'list = b.csv --column 1-2' 'address = 2001:db8::1' \
		'[ban manual]' '[allow]' 'address = 198.19.0.7'
	mkdir tmp
	TMPDIR=$PWD/tmp run -0 plan
	same 'Would add [allow]: 1 address and 0 ranges
Would add [block bad]: 1 address and 2 ranges
Would add [ban manual]: 0 running bans' "$output"
	[[ ! -e state ]]
	rmdir tmp
}

@test "a file means the same however it was saved or typed" {
	local file wanted

	mkdir etc
	echo 198.18.0.9 >'etc/my list'
	printf '%s\n' '[block bad]' 'address = 198.18.0.1 2001:db8::a' 'list = "my list"' \
		'direction = both' '[ban slow]' 'port = tcp/22' 'over = 10/m' 'prefix = 24,48' >etc/clean
	wanted=$(plan etc/clean)
	[[ $wanted == *'[block bad]: 2 addresses and 1 range'* ]]
	cd etc
	{ printf '\xef\xbb\xbf'; sed 's/$/\r/' clean; } >windows
	{ printf '\xff\xfe'; sed 's/$/\r/' clean | iconv -t UTF-16LE; } >unicode
	tr '\n' '\r' <clean >mac
	sed '/my list/!s/.*/\U&/' clean >upper
	sed 's/^/\t /; s/$/  # a remark/; s/ = /=/' clean >indented
	sed '/my list/!s/ /\xc2\xa0/g' clean >pasted
	sed 's/198.18.0.1 /198.18.0.1, /; s/both/"both"/; s/24,48/24, 48/; 1i ; caf\xe9' clean >loose
	sed "s/= \(.*\)/= '\1'/; s/.\"my list\"./'\"my list\" --column 1'/" clean >quoted
	sed 's/1 2001/1\naddress = 2001/' clean | head -c -1 >repeated
	cd "$BATS_TEST_TMPDIR"
	for file in etc/[!c]*; do
		[[ $file == *list ]] || same "$wanted" "$(plan "$file" 2>&1)"
	done
}

@test "a long line and a long name are whole" {
	local name=a-name-that-is-longer-than-the-fifty-bytes-of-a-heading-in-inih

	conf "[block $name]" "address = $(addresses 0 2000 | sed 2~2d | tr '\n' ' ')"
	same "Would add [block $name]: 1000 addresses and 0 ranges" "$(plan)"
}

@test "a mistake is refused with its line and the likely fix" {
	local text wanted

	while IFS='|' read -r text wanted; do
		printf '%b\n' "$text" >amq.conf
		refused "/amq.conf:$wanted" amqctl apply --dry-run amq.conf
	done <<-'END'
	address = 198.18.0.1|1: 'address' is in no section; put a heading
	[blok a]|1: 'blok' is no type of section; did you mean 'block'?
	[block]|1: [block] needs a name
	[block a|1: the heading lacks its ]
	[block a b]|1: a name is one word
	[block ../a]|1: the name '../a' must start with a letter
	[block allow]|1: the name 'allow' belongs to [allow]
	[allow us]|1: [allow] holds for every section, and takes no name
	[block a] address = 198.18.0.1|1: text follows the heading
	[ban a]\n\n[block A]|3: line 1 has the name 'a' too
	[block a]\n# address = 198.18.0.1|1: [block a] lists nothing
	[block a]\r\n\r\nadress = 198.18.0.1|3: the key 'adress' is unknown; did you mean 'address'?
	[block a]\ncountries = DE|2: the key 'countries' is unknown; did you mean 'country'?
	[block a]\nurl = x|2: the key 'url' is unknown; start each line with one of address, list
	[block a]\naddress = 198.18.0.1\n  198.18.0.2|3: write each line as KEY = VALUE
	[block a]\naddress =|2: address has no value
	[block a]\naddress = 198.18.0.256|2: bad key '198.18.0.256'
	[block a]\naddress = 198.18.0.1:22|2: '198.18.0.1:22' has a port
	[block a]\nlist = ftp://localhost/a|2: 'ftp://localhost/a' is neither a path nor a URL
	[block a]\nlist = a --colum|2: --colum needs a value
	[block a]\nlist = a --kind bloom|2: list has no option --kind
	[block a]\nlist = "a b|2: a quote is left open
	[block a]\ncountry = Germany|2: 'Germany' is not a country's code
	[block a]\nasn = ASX|2: asn 'X' is not a whole number
	[block a]\ndirection = up|2: direction 'up' is unknown: choose from in, out, both
	[block a]\nrefresh = 1h\nrefresh = 2h|3: line 2 has refresh too
	[block a]\nover = 1/s|2: over does not belong in [block a]
	[block a]\naddress = 198.18.0.1\nprivate = yes|3: private = yes needs the uplink's name
	[only a]\naddress = 198.18.0.1|1: [only a] would shut out everyone else
	[ban a]\nhook = xdp|2: hook needs a device
	[ban a]\nhook = xdp\ndev = wan\nlog = yes|4: log does not work with hook = xdp
	[ban a]\ndev = no-such-device|2: there is no device no-such-device
	[ban a]\ndev = lo|2: loopback is never filtered
	[ban a]\nport = tcp/99999|2: '99999' is not a port
	[ban a]\ntimeout = 1 hour|2: timeout '1 hour' is not a whole number of seconds
	[ban a]\nprefix = 24|2: prefix needs a length for IPv4 and one for IPv6
	[ban a]\n\x1b[2J = 1|2: the key '\x1b[2J' is unknown
	[ban a]\0|1: the file has a NUL byte
	END
}

@test "options that contradict each other are refused" {
	refused 'not both' amqctl apply --last amq.conf
	refused 'not both' amqctl apply --offline --refresh
	refused 'no other option' amqctl apply --off --dry-run
	refused 'cannot open amq.conf' amqctl apply --dry-run amq.conf
}

@test "a file that would cut off the SSH client is refused, unless it is allowed or forced" {
	export SSH_CONNECTION='198.18.0.1 40000 198.18.0.2 22'
	conf '[block bad]' 'address = 198.18.0.0/28'
	refused 'your SSH client 198.18.0.1' plan
	refused 'add that to [allow]' plan
	plan amq.conf --force
	echo 'port = tcp/80' >>amq.conf
	plan
	conf '[ban trap]' 'port = ssh'
	refused 'would ban your SSH client 198.18.0.1 at its next login' plan
	echo 'over = 10/m' >>amq.conf
	plan
	conf '[block bad]' 'address = 198.18.0.0/28' '[ban trap]' 'port = 22' '[allow]' 'address = 198.18.0.1'
	plan
}

@test "the shipped file blocks nothing, and its examples are sound" {
	same 'Nothing to change.' "$(plan "$TOP/tools/packaging/amq.conf")"
	sed -E 's/^#([[a-z])/\1/; s/^country.*/address = 0.0.0.0-0.0.0.1 ::2/' \
		"$TOP/tools/packaging/amq.conf" >amq.conf
	run -1 plan amq.conf --offline
	same 5 "$(grep -c '^Would add' <<<"$output")"
}

@test "amq.conf(5) has an entry for each key" {
	local type

	for type in block ban; do
		conf "[$type a]" 'zzzzzz = 1'
		amqctl apply --dry-run amq.conf 2>&1 | sed 's/.*one of //; s/, /\n/g'
	done | sort -u >keys
	sed -n 's/^.It Cm //p' "$TOP/tools/packaging/man/amq.conf.5" | sort | diff keys -
}

@test "status says so when no file has been applied" {
	run -1 amqctl status
	[[ $output == 'No file has been applied'* ]]
	run -1 amqctl status --json
	same '[]' "$output"
}
