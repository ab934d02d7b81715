#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module's own hook, on live traffic.

load ../helpers
load ../network

@test "the hook drops a listed source until it is detached" {
	amqctl load f - <<<$'192.0.2.1\n2001:db8::1'
	amqctl attach f --drop
	delivers '0/3 3/3 0/3 3/3' -n 3 "${SOURCES[@]}"
	counted f 12/6/0
	amqctl detach f
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
}

@test "the hook drops a listed destination" {
	amqctl load f - <<<$'198.51.100.2\n2001:db8:1::2'
	amqctl attach f --match dst --drop --force
	delivers '0/3 3/3 0/3 3/3' -n 3 "${DESTINATIONS[@]}"
	counted f 12/6/0
}

@test "the hook drops a listed flow, also behind options and extension headers" {
	printf '%s\n' "${FLOWS[0]}" "${FLOWS[2]}" | amqctl load f - "${FLOW_SHAPE[@]}"
	amqctl attach f --drop --force
	delivers '0/3 3/3 0/3 3/3' -n 3 "${FLOWS[@]}"
	delivers '0/3 3/3 0/3 3/3' -n 3 -s options "${FLOWS[@]}"
	counted f 24/12/0
}

@test "the hook drops forwarded packets" {
	amqctl load f - <<<$'192.0.2.1\n2001:db8::1'
	amqctl attach f --dev wan --drop
	delivers '0/3 3/3 0/3 3/3' -n 3 -i "${FORWARDED[@]}"
	counted f 12/6/0
}

@test "a captured flow is the key of a live one, and fragments do not hide it" {
	traffic -w sent.pcap -s options "${FLOWS[0]}" "${FLOWS[2]}"
	amqctl load f --pcap sent.pcap "${FLOW_SHAPE[@]}"
	amqctl attach f --drop --force
	delivers '0/1 1/1 0/1 1/1' -s split "${FLOWS[@]}"
	counted f 8/2/4
	delivers 0/1 -s hidden "${FLOWS[2]}"
	amqctl attach f --count
	delivers 1/1 -s hidden "${FLOWS[2]}"
}

@test "an attachment sees its own device and never loopback, and replaces its like" {
	amqctl load f - <<<$'192.0.2.1\n127.0.0.1'
	amqctl attach f --dev lan --drop
	amqctl attach f --dev wan --drop
	amqctl attach f --count
	amqctl attach f --dev wan --count
	delivers '1/1 1/1' "${SOURCES[@]::2}"
	ping -c 1 127.0.0.1
	counted f '0/0/0 2/1/0 2/1/0'
}

@test "an nftables rule acts on the marks, and the ruleset reloads" {
	amqctl load f - <<<$'192.0.2.1\n2001:db8::1'
	amqctl attach f --dev wan --mark 0x133
	amqctl attach f --mark 0x4/0xff
	nft 'table inet t { chain c { type filter hook prerouting priority raw
		meta mark 0x104 drop; }; }'
	nft list ruleset >saved
	nft 'flush ruleset; include "./saved"'
	run traffic "${SOURCES[@]}"
	nft flush ruleset
	same '0/1 1/1 0/1 1/1' "$output"
}

@test "a prefix drops and an exemption passes, through a reload and a restore" {
	local prefixes=$'192.0.2.0/24\n2001:db8::/64'

	amqctl load f - <<<"$prefixes"
	amqctl exempt f - <<<$'192.0.2.2\n2001:db8::2'
	amqctl attach f --drop
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	amqctl load f - <<<"${prefixes/24/25}"
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	amqctl save f ./saved
	amqctl detach f
	amqctl destroy f
	amqctl restore f ./saved
	amqctl attach f --drop
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
}

@test "100 reloads and swaps let no packet of a listed source through" {
	printf '%s\n' 192.0.2.1 2001:db8::1 >list
	amqctl load f list
	amqctl load g list
	amqctl attach f --drop
	run -0 traffic -x 'for i in {1..50}; do
		amqctl load f list; amqctl swap f g
	done >/dev/null 2>&1' "${SOURCES[0]}" "${SOURCES[2]}"
	[[ $output =~ ^0/([1-9][0-9]{2,})\ 0/([0-9]+)$ ]]
	local sent=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
	counted f $sent/$sent/0
}

@test "first-seen acts on the first packet of each of 1,000 flows" {
	amqctl create f "${FLOW_SHAPE[@]}" --lifetime 1h
	amqctl attach f --first-seen --drop --force
	delivers '0/500 0/500' -p -n 500 "${FLOWS[0]}" "${FLOWS[2]}"
	delivers '500/500 500/500' -p -n 500 "${FLOWS[0]}" "${FLOWS[2]}"
	counted f 2000/1000/0
}

@test "a flooded window states the share of new sources that it misses" {
	local missed rate

	amqctl create f --key flow --lifetime 1h --capacity 100 --seed 1
	amqctl attach f --first-seen --drop --force
	traffic -p -n 3000 "${FLOWS[0]}"
	rate=$(amqctl list f --json | jq '.[0].fpr * 500 | round')
	missed=$(traffic -p -n 500 "${SOURCES[0]}")
	echo "missed $missed, and list says $rate"
	((${missed%/*} > 400 && ${missed%/*} - rate < 30 && rate - ${missed%/*} < 30))
}

@test "an IPv6 packet from a mapped address is IPv6" {
	local mapped=(-s mapped 'udp 192.0.2.1:1000 198.51.100.1:9')

	amqctl load four - <<<192.0.2.1
	amqctl load six - <<<::/0
	amqctl load flow - "${FLOW_SHAPE[@]}" <<<"${mapped[2]}"
	amqctl create seen --lifetime 1h
	for name in four six flow; do amqctl attach $name --count; done
	amqctl attach seen --first-seen --count
	traffic "${mapped[@]}"
	counted four 1/0/0
	counted six 1/1/0
	counted flow 1/0/0
	counted seen 1/1/0
	answers seen no 192.0.2.1
}

@test "an attachment keeps the module from being unloaded" {
	amqctl create f
	amqctl attach f --drop
	unload_dependents
	run ! rmmod amq
	amqctl detach f
	rmmod amq
	modprobe xt_amq
}

@test "an attachment keeps its filter from being destroyed" {
	amqctl create f
	amqctl attach f --count
	refused 'attachment holds' amqctl destroy f
	refused 'not attached like that' amqctl detach f --dev wan
	amqctl detach f
	refused 'not attached' amqctl detach f
}

@test "an attachment that could not work is refused with the cause" {
	amqctl create f
	refused 'does not suit a filter of ip keys' amqctl attach f --match flow --count
	refused 'window' amqctl attach f --first-seen --count
	refused 'loopback' amqctl attach f --dev lo --count
	refused 'limit of 15' amqctl attach f --dev 0123456789abcdef --count
	ip link property add dev wan altname uplink
	refused 'alternative name' amqctl attach f --dev uplink --count
}
