#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# amqctl ipset beside the real ipset. host/ipset.bats has what differs on purpose.

load ../helpers

setup()
{
	common_setup
	ln -s "$(type -P amqctl)" ipset
}

teardown()
{
	ipset destroy
	common_teardown
}

# Each line of the input is a command line, and after a | its standard input.
transcript()
{
	local words input

	while IFS='|' read -r words input; do
		echo "\$ $words|$input"
		printf %b "$input" >input
		# shellcheck disable=SC2086 # a list of words
		"$1" $words <input 2>errors && echo 0 || echo $?
		mapfile errors <errors
		printf 'error: %s' "${errors[@]}"
		echo
	done | sed -E 's/0x[0-9a-f]{8}/N/; s/(memory: |memsize>)[0-9]+/\1N/
		s/(timeout[ >])(5[0-9][0-9]|600)\b/\1ABOUT600/; s/ipset v7\.[0-9]+/ipset v7.N/'
}

agree()
{
	cat >cases
	transcript ipset <cases >real
	transcript ./ipset <cases | diff -u real -
}

@test "command lines give ipset's status, output and messages" {
	agree <<-'END'
	create a hash:ip
	create a hash:ip
	create a hash:ip hashsize 4096 -exist
	create a hash:ip timeout 5 -exist
	-N b nethash --timeout 600 --maxelem 3 --hashsize 100
	n c hash:net family inet6 timeout 0
	--create d iphash netmask 24 bucketsize 3
	create x hash:ip timeout 2147484
	create x hash:foo
	create x hash:ip timeout
	create x
	create 12345678901234567890123456789012 hash:ip
	add a 192.0.2.1
	-A a 192.0.2.0/30
	-q add a 192.0.2.1
	add a -! 192.0.2.5-192.0.2.4
	add a 192.0.2.1 timeout 0
	add a 2001:db8::1
	add a 192.0.2.1 foo
	add none 192.0.2.1
	del a 192.0.2.99
	-D a 192.0.2.4
	test a 192.0.2.1
	-T a 192.0.2.4
	add b 192.0.2.7/24
	add b 198.51.100.1-198.51.100.3 timeout 0
	add b 203.0.113.1
	test b 192.0.2.9
	test b 192.0.2.0/25
	del b 192.0.2.9
	add c 2001:db8::1/64 timeout 600
	add d 192.0.2.7
	test d 192.0.2.9
	list -s
	save -s
	-L -n
	list b -t
	list c -output xml
	rename a b
	swap a b
	swap a none
	swap a d
	-E d e
	-F b
	-X c
	destroy c
	-! destroy c
	-S -s
	list a b
	frob
	-v
	END
}

@test "scripts give ipset's status, output and messages" {
	agree <<-'END'
	restore|create a hash:ip\n# c\n\n add a "192.0.2.1"\nCOMMIT\nadd a 192.0.2.1\nadd a 192.0.2.2\n
	restore -!|create a hash:ip\nadd a 192.0.2.1\ndel a 192.0.2.9\nadd a 192.0.2.3
	restore|add a 192.0.2.1 -exist\nadd a 192.0.2.1\n
	restore|add a 192.0.2.5/44\n
	restore|test a 192.0.2.44\nadd a 192.0.2.45\n
	restore|restore\n
	restore|create b hash:ip maxelem 1\nadd b 192.0.2.1\nadd b 192.0.2.2\n
	-|add a 192.0.2.1\nadd a 192.0.2.6\ntest a 192.0.2.6\nlist -n\nquit\n
	save -s
	END
}

@test "sets move over and back, with their timeouts" {
	ipset restore <<-END
	create a hash:ip timeout 300
	$(addresses 1 2000 | sed 's/.*/add a & timeout 0/')
	create b hash:net family inet6 timeout 900
	add b 2001:db8::/48 timeout 599
	END
	ipset save | tee first | amqctl ipset restore
	ipset destroy
	amqctl ipset save | ipset restore
	diff <(sed -E 's/hashsize [0-9]+//; s/ 5..$/ 5xx/' first | sort) \
		<(ipset save | sed -E 's/hashsize [0-9]+//; s/ 5..$/ 5xx/' | sort)
}

@test "commands without a name spare other filters, and destroy spares all if one is held" {
	amqctl load feed - <<<192.0.2.1
	amqctl load bans - --timeout 1h <<<192.0.2.1
	./ipset restore <<<$'create a hash:ip\nadd a 192.0.2.1\ncreate b hash:ip'
	amqctl attach b --count
	./ipset flush
	answers a no 192.0.2.1
	run -1 ./ipset destroy
	[[ $output == *'in use by a kernel component' && $(./ipset list -n) == $'a\nb' ]]
	amqctl detach b
	./ipset destroy
	[[ ! $(./ipset save) ]]
	answers feed yes 192.0.2.1
	answers bans yes 192.0.2.1
}

@test "a batch adds to the kernel's filters, and names the line that fails" {
	run -2 amqctl batch <<-END
	create bans --timeout 1h
	create feed
	$(addresses 1 3000 | sed 's/^/add bans /')
	$(addresses 1 3000 | sed 's/^/add feed /')
	add none 192.0.2.1
	END
	[[ $output == *'line 6003 '* ]]
	diff <(amqctl keys feed) <(addresses 1 3000)
	amqctl test bans --quiet --file <(addresses 1 3000)
}
