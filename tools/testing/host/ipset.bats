#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# amqctl ipset, on files. clients/ipset.bats compares it with the real ipset.

load ../helpers

# fails TEXT ARGUMENT...: status 1, with TEXT in the message.
fails()
{
	run -1 amqctl ipset "${@:2}"
	[[ $output == *"$1"* ]]
}

members()
{
	amqctl ipset save "$1" | awk '$1 == "add" { print $3 }' | xargs
}

@test "what amq cannot honour is refused by name, and changes nothing" {
	local word

	for word in counters comment skbinfo forceadd; do
		fails "support \`$word'" create ./s hash:ip "$word"
	done
	fails 'support the type hash:ip,port' create ./s hash:ip,port
	fails 'a slash in the name' create net/24 hash:ip
	[[ ! -e s ]]
	amqctl ipset create ./s hash:net -6
	fails "support \`nomatch'" add ./s 2001:db8::1 nomatch
	fails "support \`comment'" add ./s 2001:db8::1 comment text
	fails 'mapped address' add ./s ::ffff:192.0.2.1
	fails -resolve list ./s -r
	[[ ! $(members ./s) ]]
}

@test "a filter that ipset did not create is left alone" {
	amqctl load ./f - --timeout 1h <<<192.0.2.1
	fails 'did not create' flush ./f
	fails 'did not create' destroy ./f -exist
	fails 'already exists' create ./f hash:ip -exist
	answers ./f yes 192.0.2.1
}

@test "a set keeps what it was created with through a flush and a copy" {
	local line='hash:ip family inet6 hashsize 2147483648 maxelem 4294967295 netmask 127'

	line+=' timeout 2147483 bucketsize 2 initval 0xfedcba98'
	amqctl ipset restore <<<"create ./s $line"
	amqctl flush ./s
	amqctl copy ./s ./t
	[[ $(amqctl ipset save ./t) == "create ./t $line" ]]
}

@test "a restore stops at the first line that fails, with those before it applied" {
	amqctl ipset create ./s hash:ip
	fails "line 3: Element cannot be added" restore <<-END
	add ./s 192.0.2.1
	add ./s 192.0.2.2-192.0.2.3
	add ./s 192.0.2.2
	add ./s 192.0.2.4
	add ./s 192.0.2.5/99
	END
	[[ $output != *99* && $(members ./s) == '192.0.2.1 192.0.2.2 192.0.2.3' ]]
	fails 'line 2: Syntax error' restore <<<$'del ./s 192.0.2.1\ndel ./s 192.0.2.2/99'
	[[ $(members ./s) == '192.0.2.2 192.0.2.3' ]]
}

@test "a restore from a file first names all that it cannot take, and changes nothing" {
	cat >saved <<-END
	create ./good hash:net
	add ./good 192.0.2.0/24
	add ./good 192.0.2.7 nomatch
	add ./good 192.0.2.9 nomatch
	create ./ports hash:ip,port
	add ./ports 192.0.2.1,tcp:22
	-exist -N ./noted hash:ip family inet6 --counters comment
	add ./noted ::ffff:192.0.2.1 comment "forceadd"
	create net/24 hash:ip
	add net/24 192.0.2.1
	list ./good -resolve
	END
	fails 'Nothing was restored' restore -file saved
	diff - <(sed -n 's/.*Error in line //p' <<<"$output") <<-'END'
	3: set ./good: amq does not support `nomatch'; see 'amqctl exempt --help'
	5: set ./ports: amq does not support the type hash:ip,port, only hash:ip and hash:net
	7: set ./noted: amq does not support `counters'
	7: set ./noted: amq does not support `comment'
	8: set ./noted: amq does not support mapped addresses; put them in an inet set, as IPv4
	9: set net/24: amq does not support a slash in the name
	11: amq does not support `-resolve'
	END
	fails 'Nothing was restored' restore <saved
	[[ ! -e good ]]
}

@test "a restore from a file starts where standard input stands, and ends at quit" {
	printf '%s\n' 'create ./t list:set' 'create ./s hash:ip' 'add ./s 192.0.2.1' quit \
		'create ./t list:set' >saved
	{ read -r; amqctl ipset restore; } <saved
	[[ $(members ./s) == 192.0.2.1 ]]
}

@test "ipset - goes on after an error" {
	amqctl ipset create ./s hash:ip
	run -0 amqctl ipset - < <(printf 'add ./s 192.0.2.%s\n' 1 1 2 2/99 2 3)
	[[ $(grep -c 'already added' <<<"$output") == 2 ]]
	[[ $(members ./s) == '192.0.2.1 192.0.2.2 192.0.2.3' ]]
}

@test "maxelem counts what is deleted, and bounds a huge range" {
	amqctl ipset create ./s hash:ip maxelem 2
	fails 'line 6: Hash is full' restore -exist < <(printf '%s ./s 192.0.2.%s\n' \
		add 1 add 2 add 1 del 1 add 3 add 4)
	[[ $(members ./s) == '192.0.2.2 192.0.2.3' ]]
	ulimit -v 1048576
	fails 'Hash is full' add ./s 128.0.0.0/1
}

@test "a line from an open pipe is applied at once" {
	local mode pipe

	amqctl ipset create ./s hash:ip
	for mode in restore -; do
		amqctl flush ./s
		exec {pipe}> >(exec amqctl ipset "$mode" 3>&-)
		echo 'add ./s 192.0.2.1' >&"$pipe"
		eventually amqctl test ./s 192.0.2.1
		exec {pipe}>&-
	done
}

@test "-file is where save writes and restore reads" {
	amqctl ipset restore <<<$'create ./s hash:net\nadd ./s 192.0.2.0/24'
	[[ ! $(amqctl ipset -f saved save ./s) ]]
	rm s
	amqctl ipset restore -file saved
	[[ $(members ./s) == 192.0.2.0/24 ]]
	fails 'cannot open' restore -f absent
	fails 'cannot write' save ./s -f absent/file
}

@test "a name stays text in XML and in messages" {
	amqctl ipset create $'./<a&"\e' hash:ip
	[[ $(amqctl ipset list $'./<a&"\e' -o xml) == *'name="./&#60;a&#38;&#34;\x1b">'* ]]
	fails '\x1b[m' create ./s $'\e[m'
}

@test "the link of the docs runs it" {
	follow ipset 'Scripts and daemons'
	ipset-bin/ipset -N ./s iphash
	ipset-bin/ipset -A ./s 192.0.2.1
	answers ./s yes 192.0.2.1
}

@test "completion offers ipset's words" {
	# shellcheck source=tools/packaging/completion.bash
	. "$TOP/tools/packaging/completion.bash"
	compopt() { :; }
	COMP_WORDS=(amqctl ipset re) COMP_CWORD=2
	_amqctl amqctl re ipset
	[[ ${COMPREPLY[*]} == 'restore rename' ]]
}
