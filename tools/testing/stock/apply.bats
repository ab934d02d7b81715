#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# amqctl apply on a NAT router, with live packets. host/feeds.bats has the feeds' failures.

load ../helpers
load ../network
load ../hooks
load ../router
load ../feeds

setup()
{
	common_setup
	start_feeds
	make_router
	uplink add
}

teardown()
{
	stop_feeds
	uplink del || :
	clear_network
	[[ ! -d small ]] || umount small
}

uplink()
{
	ip -batch - <<-END
	route $1 default via 198.51.100.254 dev wan
	route $1 ::/0 via 2001:db8:1::fe dev wan
	END
}

# from WANTED SOURCE...: whether a packet from each, on the uplink, gets to the host: y or n.
from()
{
	local source got flows=() wanted=$1

	shift
	for source; do
		[[ $source == *:* ]] && flows+=("udp [$source]:1000 [2001:db8:1::1]:9") ||
			flows+=("udp $source:1000 198.51.100.1:9")
	done
	got=$(traffic "${flows[@]}") || return
	got=${got//1\/1/y}
	same "$wanted" "${got//0\/1/n}"
}

# call N PORT, called N PORT: a TCP connection from the LAN to the Nth outside host, or from
# that to the router, in both families. They print what talk says.
call()
{
	talk "tcp 203.0.113.1:0 192.0.2.$1:$2" "tcp [2001:db8:2::1]:0 [2001:db8::$1]:$2"
}

called()
{
	talk "tcp 192.0.2.$1:0 198.51.100.1:$2" "tcp [2001:db8::$1]:0 [2001:db8:1::1]:$2"
}

filters()
{
	local name names=()

	while read -r name _; do
		names+=("$name")
	done < <(amqctl list --brief)
	same "$1" "${names[*]}"
}

# Python is slow in a guest, so this stands in for location. AQ has host 4, and AS64496 host 5.
mock_location()
{
	mkdir bin
	install /dev/stdin bin/location <<-'END'
	#!/bin/sh
	cd "$5" && echo 192.0.2.4 >AQv4.networks && echo 2001:db8::4 >AQv6.networks &&
		echo 192.0.2.5 >AS64496v4.networks && echo 2001:db8::5 >AS64496v6.networks
	END
	export PATH=$PWD/bin:$PATH AMQ_LOCATION_DATABASE=$PWD/bin/location
}

# bats test_tags=short
@test "one file makes a NAT router, and each key has its effect in both families" {
	translate
	mock_location
	printf 'address replace %s dev outside\n' 192.0.2.{3..7} 2001:db8::{3..7}' nodad' |
		ip -n outside -batch -
	printf '%s\n' 192.0.2.{1,3} 2001:db8::{1,3} 10.0.0.0/8 fd00::/8 203.0.113.0/24 \
		224.0.0.0/4 2001:db8:2::/64 198.51.100.254 2001:db8:1::fe >www/drop
	echo 192.0.2.1,2001:db8::1 >www/more
	printf '%s\n' 172.16.0.0/12 fc00::/8 198.51.100.0/24 >bogons.txt
	cat >amq.conf <<-END
	[allow]
	address = 192.0.2.3 2001:db8::3
	[block threats]
	list = $URL/drop $URL/more --column all
	refresh = 1h
	log = yes
	[block sinks]
	country = AQ
	direction = out
	[block worst]
	asn = 64496
	direction = both
	[block early]
	address = 192.0.2.6 2001:db8::6
	dev = wan
	hook = ingress
	[block bogons]
	list = bogons.txt
	dev = wan
	private = yes
	[only ssh]
	address = 192.0.2.2 2001:db8::2
	port = tcp/22
	[ban floods]
	port = udp/9
	over = 5/d
	timeout = 10m
	prefix = 24,48
	END
	(($(wc -l <amq.conf) < 30))
	quietly amqctl apply amq.conf

	dmesg -C
	same 'none none' "$(called 1 2222)"
	[[ $(dmesg) == *'amq threats: '*=192.0.2.1\ *'amq threats: '*=2001:0db8:* ]]
	same 'both both' "$(called 7 2222)"
	same 'both both' "$(call 1 80)"
	same 'both both' "$(called 4 80)"
	same 'none none' "$(call 4 80)"
	same 'none none' "$(called 5 80)"
	same 'none none' "$(call 5 80)"
	same 'none none' "$(call 6 80)"
	same 'both both' "$(called 2 22)"
	same 'both both' "$(called 3 22)"
	same 'none none' "$(called 7 22)"
	from 'y y y y y n n' 10.1.1.1 fd00::1 198.51.100.254 2001:db8:1::fe 198.51.100.9 \
		172.16.0.1 fc00::1
	delivers '5/7 5/7' -n 7 'udp 198.18.0.1:1000 198.51.100.1:9' \
		'udp [2001:db8:9::1]:1000 [2001:db8:1::1]:9'
	from 'n n y y' 198.18.0.200 2001:db8:9:ffff::1 198.18.1.1 2001:db8:a::1
	has floods timeout=600
	answers threats 'no yes' 224.0.0.18 224.0.1.1

	run -0 amqctl why 192.0.2.1
	[[ $output == *"listed in    $URL/drop"*"listed in    $URL/more"*'
Verdict: [block threats] drops connections from it
Verdict: [only ssh] drops connections from it, for tcp/22' ]]
	[[ $(amqctl why 2001:db8::3) == *'Verdict: its packets pass' ]]
	run -0 amqctl status
	[[ $output == *' 11 entries '*" s old  $URL/drop"*'[ban floods]  2 bans, dropped 6 packets' ]]
	[[ $(amqctl metrics) == *'amq_section_dropped_packets_total{section="floods"} 6'* ]]

	: >www/log
	same 'Nothing to change.' "$(amqctl apply amq.conf)"
	asked ''
}

@test "on the uplink, only and ban spare no stranger for being private or near" {
	ip route add 10.8.0.0/24 dev lan
	conf '[only near]' 'address = 192.0.2.1' 'port = udp/9'
	refused 'all of IPv6 on wan; let some of that family in' amqctl apply amq.conf
	conf '[only near]' 'address = 192.0.2.1 2001:db8::1' 'port = udp/9'
	amqctl apply amq.conf
	from 'y n n n y y y' 192.0.2.1 10.9.9.9 fd00::1 198.51.100.9 198.51.100.254 \
		10.8.0.1 203.0.113.9
	ip route del 10.8.0.0/24 dev lan
	echo 'dev = wan' >>amq.conf
	ip address add 192.168.7.2/24 dev wan
	amqctl apply amq.conf
	ip address del 192.168.7.2/24 dev wan
	from 'n y' 203.0.113.9 192.168.7.1
}

@test "a change keeps bans, counters and other filters, and removes what the file has lost" {
	amqctl batch <<<$'create mine\nadd mine 192.0.2.9\nattach mine --drop'
	conf '[block a]' 'address = 192.0.2.1' '[block b]' 'address = 192.0.2.2' '[ban c]' \
		'[ban d]'
	amqctl apply amq.conf
	amqctl add c 192.0.2.3 2001:db8::3
	from 'n n n n n' 192.0.2.{1,2,3,9} 2001:db8::3

	conf '[block a]' 'address = 192.0.2.4' '[ban c]' 'timeout = 1d' '[block d]' \
		'address = 192.0.2.5'
	run -0 amqctl apply --dry-run amq.conf
	same 'Would change [block a]: 1 address and 0 ranges
Would change [ban c]: 2 running bans
Would change [block d]: 1 address and 0 ranges
Would remove b' "$output"
	amqctl apply amq.conf
	from 'y y n n n n n' 192.0.2.{1,2,3,4,5,9} 2001:db8::3
	has c timeout=86400
	[[ $(amqctl keys c --json) =~ \"expires\":\ ([0-9]+) ]]
	((BASH_REMATCH[1] > EPOCHSECONDS + 3000 && BASH_REMATCH[1] < EPOCHSECONDS + 3602))
	matched a 2
	matched mine 2
	filters 'mine a c d'

	echo '[ban mine]' >>amq.conf
	refused 'amq.conf:7: there is a filter mine that apply did not make' amqctl apply amq.conf
	amqctl flush a
	run -1 amqctl status
	[[ $output == *'it has changed since'*'NOT IN FORCE: its filter has been changed'* ]]
	amqctl apply --last
	from n 192.0.2.4

	amqctl apply --off
	amqctl apply --last
	from 'y y n' 192.0.2.{3,4,9}
	run -1 amqctl status
	conf '[ban c]'
	amqctl apply amq.conf
	from 'n y' 192.0.2.{3,4}
}

# In each, host 1 is blocked by another section, and a host of its own is too.
two_files()
{
	printf '%s\n' '[block a]' 'address = 192.0.2.1 2001:db8::1' '[block b]' \
		'address = 192.0.2.2' >one
	printf '%s\n' '[block a]' 'address = 192.0.2.3' '[block b]' \
		'address = 192.0.2.1 2001:db8::1' 'direction = both' >two
	amqctl apply one
}

@test "no packet slips through while an address moves, even with two applies at once" {
	two_files
	run -0 traffic -x 'for i in 1 2; do amqctl apply two >&2 & amqctl apply one >&2 && wait $! ||
		exit; done' "${SOURCES[0]}" "${SOURCES[2]}"
	[[ ${lines[-1]} == 0/[1-9]*\ 0/[1-9]* ]]
	filters 'a b'
	amqctl status
}

@test "wherever apply is killed, one whole file is in force, and the next apply ends the work" {
	local call n got

	two_files
	for call in sendmsg /^rename; do
		for ((n = 1; ; n++)); do
			strace -o /dev/null -e trace=$call -e inject=$call:signal=KILL:when=$n \
				amqctl apply two && break
			got=$(traffic 'udp 192.0.2.'{1,2,3}':1000 198.51.100.1:9')
			[[ $got == '0/1 0/1 1/1' ]] && continue
			same '0/1 1/1 0/1' "$got"
			amqctl apply one
			filters 'a b'
		done
		((n > 1))
		filters 'a b'
		amqctl apply one
	done
	from 'n n y' 192.0.2.{1,2,3}
}

@test "a ban ends after its timeout, and a feed is taken anew after its refresh" {
	printf '%s\n' 192.0.2.1 2001:db8::1 >www/a
	conf '[block a]' "list = $URL/a" 'refresh = 8s' '[ban b]' 'timeout = 7s'
	amqctl apply amq.conf
	amqctl add b 192.0.2.2 2001:db8::2
	printf '%s\n' 192.0.2.3 2001:db8::3 >www/a
	amqctl apply --last
	from 'n n y n n y' 192.0.2.{1,2,3} 2001:db8::{1,2,3}
	sleep 8
	amqctl apply --last
	from 'y y n y y n' 192.0.2.{1,2,3} 2001:db8::{1,2,3}
}

@test "a full disk loses nothing, asks no server, and does not stop the boot" {
	mkdir small
	mount -t tmpfs -o size=256k none small
	export STATE_DIRECTORY=$PWD/small
	echo 192.0.2.1 >www/a
	conf '[block a]' "list = $URL/a"
	amqctl apply amq.conf
	asked a
	run -1 dd if=/dev/zero of=small/filler

	echo 192.0.2.2 >www/a
	run -1 amqctl apply amq.conf --refresh
	[[ $output == *'No space left'*'keeps the last good copy'* ]]
	asked ''
	echo 'address = 192.0.2.3' >>amq.conf
	refused 'No space left' amqctl apply amq.conf
	from 'n y y' 192.0.2.{1,2,3}
	common_teardown
	run -1 amqctl apply --last --offline
	from 'n y y' 192.0.2.{1,2,3}
}

@test "a list that would cut off the SSH client is refused, and the timer leaves it too" {
	echo 192.0.2.1 >list
	conf '[block a]' 'list = list'
	amqctl apply amq.conf
	echo 192.0.2.2 >>list
	SSH_CONNECTION='192.0.2.2 40000 198.51.100.1 22' refused 'your SSH client' \
		amqctl apply amq.conf
	run -1 amqctl apply --last
	from 'n y' 192.0.2.{1,2}
	run -1 amqctl status
	[[ $output == *'STALE: its change was refused'* ]]
	[[ $(amqctl metrics) == *'amq_list_stale{section="a",list="'"$PWD"'/list",line="2"} 1'* ]]
}

# unit FILE KEY: run those commands of a unit.
unit()
{
	local line

	while read -r line; do
		[[ $line != "$2="* ]] || ${line#*@BINDIR@/} || return
	done <"$TOP/tools/packaging/$1.service.in"
}

@test "a boot without a network has the lists, the bans and what was spared" {
	printf '%s\n' 192.0.2.1 2001:db8::1 198.51.100.0/24 203.0.113.0/24 198.18.0.9 >www/a
	conf '[block a]' "list = $URL/a" '[ban b]' 'dev = wan'
	amqctl apply amq.conf
	amqctl add b 192.0.2.2
	unit amq ExecStop
	same 'state/b.amq' "$(echo state/*.amq)"
	echo '[block half' >>amq.conf
	asked a
	amqctl apply --off
	unload_dependents
	rmmod amq

	# A new namespace has no device at all.
	unshare -n bash -ec "$(declare -f unit); TOP=$TOP
		unit amq ExecStart
		amqctl test a 192.0.2.1 2001:db8::1 198.51.100.254 203.0.113.1 >tested || :"
	same 'yes yes no no' "$(cut -f 2 tested | xargs)"
	unit amq ExecStart
	from 'n n n y' 192.0.2.1 2001:db8::1 192.0.2.2 198.51.100.254
	same 'Nothing to change.' "$(unit amq-refresh ExecStart)"

	# The timer spares a network that comes later.
	ip address add 198.18.0.1/24 dev lan
	from n 198.18.0.9
	unit amq-refresh ExecStart
	ip address del 198.18.0.1/24 dev lan
	from y 198.18.0.9
	asked ''
}

@test "hook = xdp has its program for as long as it needs it, or changes nothing" {
	conf '[block a]' 'address = 192.0.2.1 2001:db8::1' 'dev = wan' 'hook = xdp'
	modprobe amq_bpf
	if [[ ! -e /sys/kernel/btf/amq_bpf ]]; then
		refused 'with its BTF' amqctl apply amq.conf
		filters ''
		return
	fi
	amqctl apply amq.conf
	[[ $(ip link show wan) == *prog/xdp* ]]
	from 'n n y' 192.0.2.1 2001:db8::1 192.0.2.2
	amqctl apply --off
	[[ $(ip link show wan) != *prog/xdp* ]]
}

# page_conf PAGE: its first file, with the feeds served here, is amq.conf.
page_conf()
{
	awk '/^```/ && wanted { exit } wanted; $0 == "```ini" { wanted = 1 }' "$TOP/$1" |
		sed "s#https://feeds.example.org#$URL#" >amq.conf
	printf '%s\n' 192.0.2.1 2001:db8::1 >www/drop.txt
	echo 192.0.2.8,192.0.2.9 >www/ranges.csv
	# The recipes name no file, and the guest's /etc is read-only.
	# shellcheck disable=SC2317 # they call it
	amqctl()
	{
		[[ $1 != apply || ${2-} == --off ]] || set -- "$@" amq.conf
		command amqctl "$@"
	}
	export -f amqctl
}

@test "the README's file" {
	page_conf README.md
	follow ../README amq
	from 'n n y' 192.0.2.1 2001:db8::1 192.0.2.2
}

@test "the recipes of the page on the file" {
	mock_location
	page_conf docs/gateway.md
	follow gateway 'A first file'
	from 'n n n y' 192.0.2.{1,4,9,2}
	run -0 follow gateway 'Seeing what it does'
	[[ $output == *'Verdict: [block threats] drops packets to it'* ]]
	follow gateway 'Bans by hand'
	from n 192.0.2.2
	follow gateway 'Turning it off'
	from 'y y' 192.0.2.{1,2}
}
