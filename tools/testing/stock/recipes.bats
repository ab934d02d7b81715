#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The recipes of the docs, run as they are written.

load ../helpers
load ../network
load ../hooks
load ../router

setup()
{
	common_setup
	printf '%s\n' 192.0.2.1 127.0.0.0/8 192.168.0.0/24 | tee feed1.txt >bad.txt
	echo 2001:db8::1 | tee -a bad.txt | gzip | tee feed2.csv.gz >feed2.txt.gz
}

teardown()
{
	clear_network
}

drops_the_listed()
{
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	delivers '0/1 1/1 0/1 1/1' -i "${FORWARDED[@]}"
	ping -c 1 -W 10 127.0.0.1
}

@test "the man page's examples" {
	echo 198.51.100.7 >>bad.txt
	sed -n '/^.Sh EXAMPLES/,/^.Sh/{/^.Bd/,/^.Ed/{/^\./d; s/\\-/-/g; p}}' \
		"$TOP/tools/packaging/man/amqctl.8" >recipe
	bash -eo pipefail recipe
	delivers '1/1 1/1 0/1 1/1' "${SOURCES[@]}"
	answers small maybe 198.51.100.7
}

@test "a blocklist is loaded, edited and shipped" {
	follow operating 'A blocklist'
	drops_the_listed
	answers bad no 192.168.0.1
	follow operating 'Asking and editing'
	answers bad 'no yes' 192.0.2.177 192.0.2.178
	follow operating 'Files and fleets'
	answers bad 'yes no' 192.0.2.1 2001:db8::1
}

@test "an attachment drops" {
	follow packets attach
	drops_the_listed
}

@test "listed addresses cannot connect, and the host can connect to them" {
	amqctl load bad bad.txt
	make_router
	follow packets 'Blocking connections from a list'
	talks 'none both' to_host tcp 80
	talks 'both both' from_host tcp 80
}

@test "nftables and iptables reject the listed addresses' web requests" {
	amqctl load bad bad.txt
	make_router
	follow packets nftables
	talks 'none both' to_host tcp 80
	nft flush ruleset
	follow packets iptables
	talks 'none both' to_host tcp 80
}

@test "a router drops a list on its way in, past a flowtable, and spares its partners" {
	echo 2001:db8::1 >partners.txt
	amqctl load bad bad.txt
	offload_flows
	follow packets 'A router'
	delivers '0/1 1/1 1/1 1/1' -i "${FORWARDED[@]}"
	[[ $(dmesg | tail -n 1) == *'amq bad: IN=wan '*'SRC=192.0.2.1 '* ]]

	# Of two packets on their way out, that to the partner is passed, and the other dropped.
	ip -n inside -batch - <<<$'route replace default dev inside\nroute replace ::/0 dev inside'
	ip netns exec inside bash -c 'echo >/dev/udp/192.0.2.1/7; echo >/dev/udp/2001:db8::1/7'
	[[ $(amqctl list partners bad) == *'lan, dst, pass: 1 of '*'lan, dst, drop: 1 of '* ]]
}

@test "a bridge drops a list both ways" {
	amqctl load bad bad.txt
	amqctl add bad 2001:db8:2::2
	bridge_them
	follow packets 'A bridge'
	delivers '0/1 1/1 0/1 1/1 0/1' -i "${FORWARDED[@]}" 'udp [2001:db8::2]:1 [2001:db8:2::2]:9'
}

@test "outbound packets are blocked" {
	amqctl load bad bad.txt
	amqctl add bad 203.0.113.2 2001:db8:2::2
	follow packets 'Blocking outbound too'
	drops_the_listed
	delivers '0/1 1/1 0/1 1/1' -o -i "${OUTBOUND[@]}"
}

@test "SSH is open to one country alone, and other ports to all" {
	cp bad.txt country.txt
	follow packets 'SSH from one country'
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
	make_router
	talks 'both none' to_host tcp 22
}

@test "a flood is dropped in XDP" {
	amqctl load bad bad.txt
	follow packets 'A flood'
	drops_the_listed
	delivers 0/1 'udp 203.0.113.77:1 198.51.100.1:9'
}

@test "first-seen logs and counts each conversation once" {
	follow packets 'First seen'
	dmesg -C
	delivers '3/3 3/3' -n 3 "${SOURCES[@]::2}"
	same 2 "$(dmesg | grep -c 'amq seen: ')"
	counted seen 6/2/0
}

@test "one capture is held against another" {
	traffic -w monday.pcap "${SOURCES[@]}"
	traffic -w tuesday.pcap "${SOURCES[@]::3}"
	same 3 "$(follow packets Captures | tail -n 1)"
}

@test "kinds are sized and combined" {
	[[ $(follow kinds 'Size and rate') == *'0.1% asked for'* ]]
	follow kinds 'Set algebra and compression'
	answers ./a 'maybe maybe' 192.0.2.1 2001:db8::1
}

@test "a set comes over from ipset" {
	ipset restore <<<$'create bad hash:net timeout 600\nadd bad 192.0.2.0/24'
	follow ipset 'Coming from ipset'
	ipset destroy bad
	delivers '0/1 1/1' "${SOURCES[@]:1:2}"
	[[ $(amqctl ipset save) == *'add bad 192.0.2.0/24 timeout 5'?? ]]
}

@test "sshguard's bans are flushed when it starts, if there are any" {
	amqctl ipset restore <<<$'create sshguard6 hash:net family inet6\nadd sshguard6 2001:db8::1'
	follow ipset 'sshguard after a crash'
	has sshguard6 count=0
}

# All of the tests' networks are bogons, so a recipe that works must leave the LAN alone.
@test "given bogons on a router, each recipe is refused, or leaves the LAN and DHCP working" {
	local recipe works=

	printf '%s\n' {0,10,127}.0.0.0/8 192.168.0.0/16 192.0.2.0/24 203.0.113.0/24 224.0.0.0/3 \
		::/8 2001:db8:2::/48 fc00::/7 fe80::/10 ff00::/8 | tee feed1.txt country.txt >bad.txt
	echo 198.18.0.1 | tee partners.txt | gzip >feed2.txt.gz
	nft 'table inet dhcp { counter seen {}; chain c { type filter hook input priority 10
		udp dport 67 counter name seen; }; }'
	for recipe in 'operating:A blocklist' packets:{attach,'Blocking connections from a list'} \
		packets:{'Blocking outbound too','SSH from one country','A router','A bridge'} \
		packets:{'A flood',nftables,iptables} bans:{Banning,'A trap','Banning by rate'}; do
		amqctl load bad bad.txt
		run follow "${recipe%%:*}" "${recipe#*:}"
		[[ $status == 0 ]] || [[ $status == 2 && $output == *'cut off'* ]]
		((status)) || works+="${recipe#*:}, "
		nft reset counters >/dev/null
		ip -n inside route replace default dev inside
		ip netns exec inside bash -c 'echo >/dev/udp/203.0.113.254/67'
		traffic 'udp 0.0.0.0:68 255.255.255.255:67'
		[[ $(nft list counter inet dhcp seen) == *'packets 2 '* ]]
		iptables -F
		ip6tables -F
		common_teardown
	done
	same 'SSH from one country, A flood, nftables, iptables, Banning, A trap, Banning by rate, ' "$works"
}
