#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Timed filters on live traffic, and on the kernel's clock.

load ../helpers
load ../network
load ../hooks
load ../router

teardown()
{
	clear_network
}

@test "the trap shuts out whoever tried telnet" {
	make_router
	follow bans 'A trap'
	talks 'both both' from_host tcp 23
	talk 'tcp 192.0.2.1:0 198.51.100.1:23' 'tcp [2001:db8::1]:0 [2001:db8:1::1]:23'
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]::3}" 'udp [2001:db8:9::1]:1000 [2001:db8:1::1]:9'
	same '192.0.2.1 2001:db8::/64' "$(amqctl keys trap | xargs)"
	[[ $(amqctl why 192.0.2.1) == *trap*yes*expires*add*drop* ]]
}

@test "whoever opens more than 30 SSH connections in a minute is banned" {
	local attempts=()

	make_router
	follow bans 'Banning by rate'
	for _ in {1..15}; do attempts+=('tcp 192.0.2.1:0 198.51.100.1:22'); done
	talk "${attempts[@]}"
	talk "${attempts[@]}"
	has guessers count=0
	talk "${attempts[0]}"
	delivers '0/1 1/1' "${SOURCES[@]::2}"
}

@test "a ban drops packets, and setting the clock neither ends nor lengthens it" {
	follow bans 'Banning'
	amqctl add bans 192.0.2.1
	date -s '+2 days'
	amqctl add bans 2001:db8::1 --timeout 2
	date -s '-2 days'
	sleep 3
	delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"
	follow bans 'Why is an address blocked'
	answers bans no 192.0.2.7
}

@test "a packet lengthens a ban, never shortens one, and adds no exempt address" {
	amqctl create f --timeout 1h
	amqctl add f 192.0.2.1 --timeout 1m
	amqctl add f 192.0.2.2 --timeout 1d
	amqctl exempt f --add 2001:db8::2
	amqctl attach f --add
	traffic "${SOURCES[@]}"
	same '[1,24,1]' "$(amqctl keys f --json | jq -c 'map((.expires - now) / 3600 | round)')"
}

@test "a flood of ten times the capacity drops no innocent, and the room comes back" {
	local flood=(-p -n 1000 "${FLOWS[0]}") taken

	amqctl create f --key flow --timeout 4 --capacity 100
	amqctl attach f --drop
	amqctl attach f --add
	traffic "${flood[@]}"
	taken=$(amqctl list f --json | jq '1000 - .[0].refused')
	same 100 "$taken"
	amqctl metrics f | grep -x "amq_refused_total{filter=\"f\"} $((1000 - taken))"
	delivers 200/200 -p -n 200 "${SOURCES[0]}"
	sleep 5
	has f count=0
	delivers 1/3 -n 3 "${SOURCES[1]}"
}

@test "a trap that add has grown keeps packets to its capacity, also after a restore" {
	amqctl create trap --key flow --timeout 1h --capacity 100
	seq -f 'tcp 192.0.2.9:%g 198.51.100.1:22' 2000 | amqctl add trap --file -
	amqctl attach trap --add
	traffic -p -n 1000 "${FLOWS[0]}"
	has trap count=2100
	amqctl batch <<<$'save trap saved\nrestore trap saved'
	traffic -p -n 1000 "${FLOWS[2]}"
	has trap count=2100
}

@test "amq-state keeps expiry times and attachments that add" {
	export STATE_DIRECTORY=$PWD/state
	amqctl create f --timeout 1h --prefix 24,64
	amqctl add f 192.0.2.1
	amqctl attach f --add --if-mark 2/6
	amqctl attach f --drop
	before=$(amqctl keys f --json; amqctl list --json)
	amq-state save
	common_teardown
	amq-state restore
	same "$before" "$(amqctl keys f --json; amqctl list --json)"
	grep -e '--timeout 3600 --prefix 24,64' state/f.conf
}
