#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The prerouting, ingress and output hooks, each with every action.
# shellcheck disable=SC2034,SC2030,SC2031,SC2153 # for hooks.bash

load ../helpers
load ../network
load ../hooks

setup()
{
	common_setup
	where='--hook ingress --dev wan' send=(-i "${FORWARDED[@]}") listed=(192.0.2.1 2001:db8::1)
}

teardown()
{
	clear_network
}

# bats test_tags=short
@test "routed packets get each action at prerouting" {
	where='--hook prerouting'
	drop_marked inet 'forward priority 0'
	drops_and_passes
	marks_logs_and_adds
}

@test "routed packets get each action at ingress" {
	drop_marked inet 'forward priority 0'
	drops_and_passes
	marks_logs_and_adds
}

# bats test_tags=short
@test "bridged frames get each action at ingress" {
	bridge_them
	drop_marked bridge 'forward priority 0'
	drops_and_passes
	marks_logs_and_adds
	warns 'br0 is a bridge' amqctl attach f --hook ingress --dev br0 --count
}

@test "frames with two VLAN tags get each action at ingress, and with one on the VLAN" {
	add_vlans
	send=(-t 10 -t 20 "${SOURCES[@]}")
	drop_marked inet 'input priority 0'
	drops_and_passes
	marks_logs_and_adds
	amqctl detach f
	amqctl attach f --hook ingress --dev wan.10 --drop
	delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
}

@test "flows in a flowtable get each action at ingress" {
	offload_flows
	drop_marked netdev 'ingress device wan priority -600'
	drops_and_passes
	marks_logs_and_adds
}

# bats test_tags=short
@test "what the host sends gets each action at output, but not on loopback" {
	where='--hook output' send=(-o -i "${OUTBOUND[@]}") listed=(203.0.113.2 2001:db8:2::2)
	drop_marked inet 'output priority 0'
	drops_and_passes
	marks_logs_and_adds
	amqctl add f 127.0.0.1 198.51.100.1
	amqctl attach f --hook output --drop
	delivers '1/1 1/1' -o 'udp 0.0.0.0:0 '{127.0.0.1,198.51.100.1}:9
	amqctl detach f
	amqctl attach f --hook output --dev wan --drop
	delivers '1/1 1/1 1/1 1/1' "${send[@]}"
}

@test "all that leaves gets each action at postrouting" {
	where='--hook postrouting --match src'
	drop_marked inet 'postrouting priority 200'
	drops_and_passes
	marks_logs_and_adds
}

@test "a mark at output chooses the route, and only a match has it" {
	amqctl load f - <<<$'203.0.113.2\n2001:db8:2::2'
	amqctl attach f --hook output --mark 1/1
	ip rule add fwmark 1 blackhole
	ip -6 rule add fwmark 1 blackhole
	run traffic -o -i "${OUTBOUND[@]}"
	ip rule del fwmark 1
	ip -6 rule del fwmark 1
	same '0/1 1/1 0/1 1/1' "$output"

	nft 'table inet early { chain c { type filter hook output priority -400; meta mark set 1; }; }'
	drop_marked inet 'output priority 0'
	delivers '0/1 1/1 0/1 1/1' -o -i "${OUTBOUND[@]}"
}

@test "either takes both addresses, and an inverted one spares the exempt" {
	amqctl load f - <<<$'198.51.100.2\n2001:db8:1::2'
	amqctl attach f --match either --drop --force
	delivers '0/1 1/1 0/1 1/1' "${DESTINATIONS[@]}"
	amqctl attach f --match either --invert --drop --force
	delivers '1/1 0/1 1/1 0/1' "${DESTINATIONS[@]}"
	amqctl exempt f --add 192.0.2.1 2001:db8::1
	delivers '1/1 0/1 1/1 0/1' "${SOURCES[@]}"
	amqctl detach f
	amqctl attach f --invert --drop --force
	delivers '1/1 0/1 1/1 0/1' "${SOURCES[@]}"
}

# The two frames by which traffic waits are not IP, and it fails if they are dropped.
@test "ingress takes flows, and an inverted attachment passes what has no key" {
	amqctl create f "${FLOW_SHAPE[@]}"
	amqctl add f "${FLOWS[0]}" "${FLOWS[2]}"
	amqctl attach f --hook ingress --dev wan --invert --drop --force
	add_vlans
	delivers '1/1 0/1 1/1 0/1' -t 10 -t 20 -s options "${FLOWS[@]}"
	counted f 6/2/2
	delivers '1/1 1/1' -s split "${FLOWS[0]}" "${FLOWS[2]}"
	counted f 12/2/6
}

@test "a pass runs first, holds for its own hook only, and leaves the firewall its say" {
	amqctl batch <<-END
	create f
	create good
	create trap --timeout 1h
	add f 192.0.2.0/24 2001:db8::/64
	add good 192.0.2.1 2001:db8::1
	attach f --drop
	attach trap --add --if-mark 0/1
	attach good --count
	attach good --pass
	END
	delivers '1/1 0/1 1/1 0/1' "${SOURCES[@]}"
	has trap count=0
	nft 'table inet t { chain c { type filter hook input priority 0; ip saddr 192.0.2.1 drop; }; }'
	delivers '0/1 0/1 1/1 0/1' "${SOURCES[@]}"
	amqctl attach f --hook ingress --dev wan --drop
	delivers '0/1 0/1 0/1 0/1' "${SOURCES[@]}"

	amqctl create rough --kind block
	refused 'pass about 0 unlisted addresses in a million' amqctl attach rough --pass
	amqctl attach rough --pass --force
}

@test "one filter has attachments at several hooks, which go one by one or together" {
	amqctl batch <<-END
	create f
	attach f --dev wan --count
	attach f --hook ingress --dev wan --invert --log --count
	attach f --hook ingress --dev lan --match either --count
	attach f --hook output --count
	END
	same 'prerouting src output dst ingress src ingress either' \
		"$(amqctl list f --json | jq -r '[.[0].attachments[] | .hook, .match] | join(" ")')"
	same 4 "$(amqctl metrics | grep ^amq_attachment_packets | cut -d ' ' -f 1 | sort -u | wc -l)"
	[[ $(amqctl list f) == *'ingress, wan, unlisted src, count, log: 0 of 0'* ]]
	amqctl detach f --hook ingress --dev lan
	refused 'not attached like that' amqctl detach f --hook ingress --dev lan
	amqctl detach f --hook output
	counted f '0/0/0 0/0/0'
	amqctl detach f
	counted f ''
}

@test "a mark from ingress lasts through a VLAN and prerouting, beside others of its bit" {
	add_vlans
	amqctl batch <<-END
	create f
	create other
	add f 192.0.2.1
	add other 2001:db8::1
	attach f --hook ingress --dev wan --mark 1/1
	attach other --hook ingress --dev wan.10 --mark 1/1
	attach other --mark 1/1
	END
	drop_marked inet 'input priority 0'
	delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
}

# bats test_tags=short
@test "ingress follows a name as devices come, go, and change name or namespace" {
	amqctl load f - <<<"$LISTED"
	amqctl attach f --hook ingress --dev wan.10 --drop --force
	for _ in 1 2; do
		ip link del wan.10 2>/dev/null || :
		add_vlans
		delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
	done
	ip -batch - <<<$'link set wan.10 down\nlink set wan.10 name other up'
	delivers '1/1 1/1 1/1 1/1' -t 10 "${SOURCES[@]}"
	ip -batch - <<<$'link set other down\nlink set other name wan.10 up'
	delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
	ip link set wan.10 netns inside up
	delivers '1/1 1/1 1/1 1/1' -t 10 -i "${FORWARDED[@]}"
	ip -n inside link set wan.10 netns 1 up
	delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
}

# bats test_tags=short
@test "frames that tc redirects to an ifb meet ingress once, bridged or not" {
	amqctl load f - <<<"$LISTED"
	amqctl attach f --hook ingress --dev wan --drop --log
	modprobe ifb numifbs=0
	ip link add shaper up type ifb
	tc -batch - <<-END
	qdisc add dev wan ingress
	filter add dev wan ingress protocol ip matchall action mirred egress redirect dev shaper
	filter add dev wan ingress protocol ipv6 matchall action mirred egress redirect dev shaper
	END
	dmesg -C
	traffic "${SOURCES[@]}" >got
	bridge_them
	traffic -i "${FORWARDED[@]}" >>got
	tc qdisc del dev wan ingress
	ip link del shaper
	same '0/1 1/1 0/1 1/1 0/1 1/1 0/1 1/1' "$(xargs <got)"
	counted f 12/4/4
	[[ $(dmesg) == *'amq f: '*'SRC=192.0.2.1 DST=198.51.100.1 '* ]]
}

@test "ingress and xdp look inside PPPoE, also where its protocol is shortened" {
	local hook

	amqctl load f - <<<"$LISTED"
	for hook in ingress xdp; do
		amqctl attach f --hook $hook --dev wan --drop --port udp/9
		traffic -s pppoe -t 7 "${SOURCES[@]}"
		traffic -s short-pppoe "${SOURCES[@]}"
		counted f 12/4/4
		amqctl detach f
	done
}

@test "an attachment whose device goes, or joins a bridge, is not running" {
	add_vlans
	amqctl batch <<<$'create f\ncreate g\nattach f --dev wan --drop\nattach g --dev wan.10 --drop'
	has f running=true
	bridge_them
	ip link del wan.10
	has f running=false
	has g running=false
	[[ $(amqctl list f) == *'NOT RUNNING'* && $(amqctl metrics g) == *running*'} 0' ]]
}

@test "the log has a bounded rate, and tcpdump shows both families" {
	local tcpdump

	amqctl load f - <<<"$LISTED"
	amqctl attach f --drop --log
	timeout 60 tcpdump -Z root -i nflog -n -c 2 >seen 2>said 3>&- &
	tcpdump=$!
	eventually eventually grep -q listening said
	dmesg -C
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	wait $tcpdump
	[[ $(<seen) == *' 192.0.2.1.1000 > '*' 2001:db8::1.1000 > '* ]]

	# A second of the kernel's own clock lies between any line and the twentieth after it.
	delivers 0/2000 -n 2000 "${SOURCES[0]}"
	dmesg | tr -d '[]' | awk '{ at[NR] = $1 } NR > 20 && $1 - at[NR - 20] < 0.9 { exit 1 }
				  !/amq f: / { exit 1 } END { exit NR < 10 }'
}

@test "what a hook cannot do is refused by name" {
	local option

	amqctl create f --lifetime 1h
	for option in '--mark 1' '--log --count' '--first-seen --count'; do
		# shellcheck disable=SC2086 # a list of words
		refused "${option%% *} does not work" amqctl attach f --hook xdp --dev wan $option
	done
	refused 'needs --dev' amqctl attach f --hook ingress --count
	refused 'not both' amqctl attach f --add --invert
	refused 'either gives two' amqctl attach f --first-seen --match either --count
	refused 'needs --hook prerouting' amqctl attach f --hook output --add --if-mark 1
	refused 'is for attach' amqctl add f --pcap /dev/null --match either
	counted f ''
}
