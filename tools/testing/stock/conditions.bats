#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Attachments that know ports and replies, on real connections.

load ../helpers
load ../network
load ../hooks
load ../router

setup()
{
	common_setup
	make_router
	amqctl load f - <<<"$LISTED"
}

teardown()
{
	clear_network
}

# bats test_tags=short
@test "the host's replies are spared with no firewall rule, and a new ban cuts a connection" {
	amqctl attach f --drop
	talks 'there both' from_host udp 53
	amqctl attach f --drop --spare-replies
	talks 'both both' from_host udp 53
	talks 'both both' from_host tcp 80
	talks 'none both' to_host tcp 22
	talks 'none both' to_host udp 53
	amqctl flush f
	talks 'back both' to_host tcp 22 -x 'amqctl add f 192.0.2.1 2001:db8::1'
}

@test "a NAT router spares the LAN's replies, and cuts a forwarded connection" {
	translate
	amqctl attach f --drop --spare-replies
	talks 'both both' from_lan tcp 80
	talks 'both both' from_lan udp 53
	talks 'none both' to_host tcp 2222
	amqctl flush f
	talks 'back both' to_host udp 2222 -x 'amqctl add f 192.0.2.1 2001:db8::1'
}

@test "on the way out, replies to those who called are spared" {
	translate
	amqctl attach f --hook output --drop --spare-replies
	talks 'none both' from_host tcp 80
	talks 'both both' to_host tcp 22
	talks 'both both' from_lan tcp 80
	amqctl batch <<<$'detach f\nattach f --hook postrouting --dev wan --drop --spare-replies'
	talks 'none both' from_host udp 53
	talks 'none both' from_lan tcp 80
	talks 'both both' to_host tcp 22
	talks 'both both' to_host tcp 2222
	amqctl attach f --hook postrouting --dev wan --drop
	talks 'there both' to_host udp 2222
}

@test "a listed router's ICMP error about another connection gets through" {
	local to

	ip -n outside -batch - <<-END
	link add narrow up mtu 1280 type dummy
	route add 192.0.2.77 dev narrow
	route add 2001:db8::77 dev narrow
	route add 192.0.2.78 dev narrow
	route add 2001:db8::78 dev narrow
	END
	ip netns exec outside sysctl -q net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
	translate
	amqctl attach f --drop
	for to in 192.0.2.77 2001:db8::77; do
		run ! ip netns exec inside ping -c 1 -W 0.2 -M 'do' -s 1400 $to
		[[ $output != *1280* ]]
	done
	matched f 2
	amqctl attach f --drop --spare-replies
	for to in 192.0.2.78 2001:db8::78; do
		run ! ip netns exec inside ping -c 1 -W 5 -M 'do' -s 1400 $to
		[[ $output == *mtu*1280* ]]
	done
	ip -n outside link del narrow
}

@test "a pass reaches the attachments that spare replies" {
	amqctl batch <<-END
	create good
	add good 192.0.2.1 2001:db8::1
	add f 192.0.2.2 2001:db8::2
	attach f --drop --spare-replies
	attach f --hook output --drop --spare-replies
	attach good --pass
	attach good --hook output --pass
	END
	talks 'both none' to_host tcp 22
	talks 'both none' from_host tcp 80
}

@test "only --spare-replies loads conntrack, and it lets go again" {
	run -0 modinfo -F depends amq
	[[ $output != *conntrack* ]]
	nft flush ruleset
	eventually modprobe -r nft_masq nft_nat nft_chain_nat nft_ct nft_flow_offload xt_conntrack \
		nf_flow_table_inet nf_flow_table nf_nat nf_conntrack
	amqctl attach f --drop --port tcp/22
	talks 'none both' to_host tcp 22
	[[ ! -d /sys/module/nf_conntrack ]]
	amqctl attach f --drop --spare-replies
	run ! rmmod nf_conntrack
	amqctl detach f
	rmmod nf_conntrack
}

@test "arriving packets are taken by their ports before DNAT, at each hook" {
	local where

	translate
	for where in '' --spare-replies '--hook ingress' '--hook xdp' '--hook xdp --generic'; do
		amqctl batch <<<"attach f --dev wan $where --drop --port tcp/ssh,8000-8099 --port udp/2222"
		talks 'none both' to_host tcp 22
		talks 'none both' to_host tcp 8099
		talks 'both both' to_host tcp 8100
		talks 'both both' to_host udp 22
		talks 'none both' to_host udp 2222
		talks 'both both' to_host tcp 2222
		amqctl detach f
	done
}

# bats test_tags=short
@test "leaving packets are taken by their ports, and at postrouting as before DNAT and SNAT" {
	translate
	amqctl attach f --hook output --drop --port 80
	talks 'none both' from_host tcp 80
	talks 'none both' from_host udp 80
	talks 'both both' from_host tcp 81
	amqctl batch <<-END
	detach f
	attach f --hook postrouting --drop --port tcp/80
	attach f --hook postrouting --dev lan --match src --drop --port tcp/2222,udp/22
	END
	talks 'none both' from_host tcp 80
	talks 'none both' from_lan tcp 80
	talks 'both both' from_lan udp 80
	talks 'none both' to_host tcp 2222
	talks 'both both' to_host udp 2222

	amqctl load lan - <<<$'203.0.113.1\n2001:db8:2::1'
	amqctl attach lan --hook postrouting --dev wan --match src --drop
	talks 'none none' from_lan udp 53
}

@test "neither extension headers nor fragments hide a port, and other ports keep theirs" {
	local where

	for where in prerouting ingress xdp; do
		amqctl attach f --hook $where --dev wan --drop --port udp/9
		delivers '0/1 1/1 0/1 1/1' -s options "${SOURCES[@]}"
		delivers '0/1 1/1 0/1 1/1' -s split "${SOURCES[@]}"
		delivers '0/1 1/1' -s hidden "${SOURCES[@]:2}"
		amqctl batch <<<"detach f"$'\n'"attach f --hook $where --dev wan --drop --port udp/8,10"
		delivers '1/1 1/1 1/1 1/1' -s split "${SOURCES[@]}"
		amqctl detach f
	done
}

@test "a trap takes attempts to connect, and no other TCP packet, at each hook" {
	local where

	amqctl create trap --timeout 1h
	for where in prerouting ingress xdp; do
		talks 'both both' to_host tcp 23 -x \
			"amqctl attach trap --hook $where --dev wan --add --port tcp/23"
		talks 'both both' to_host tcp 24
		has trap count=0
		talks 'both both' to_host tcp 23
		has trap count=4
		amqctl batch <<<$'detach trap\nflush trap'
	done
}

@test "a trap that waits for a mark adds the key from before DNAT" {
	translate
	nft 'table inet t { chain c { type filter hook prerouting priority 0; udp dport 22 meta mark set 1; }; }'
	amqctl batch <<-END
	create targets --timeout 1h
	create flows --key flow --timeout 1h
	attach targets --match dst --add --if-mark 1/1
	attach flows --add --if-mark 1/1
	END
	talks 'both both' to_host udp 2222
	same '198.51.100.1 2001:db8:1::1' "$(amqctl keys targets | xargs)"
	same 4 "$(amqctl keys flows | grep -cE ' (198.51.100.1|\[2001:db8:1::1\]):2222$')"
}

@test "attachments that differ in match or ports stand side by side, and keep their counters" {
	amqctl batch <<-END
	attach f --count
	attach f --match dst --count
	attach f --count --port udp/9
	attach f --count --port tcp/1:3,http,UDP/8-9,udp/10
	END
	traffic "${SOURCES[@]}"
	amqctl attach f --count --port udp/9
	amqctl attach f --match dst --drop
	same '[2,0,2,2]' "$(amqctl list f --json | jq -c '.[0].attachments | map(.matched)')"
	has f ports=tcp/1-3,80,udp/8-10 running=true
	same 4 "$(amqctl metrics | grep ^amq_attachment_packets | cut -d ' ' -f 1 | sort -u | wc -l)"
	refused 'not attached' amqctl detach f --port udp/10
	amqctl detach f --port udp/9
	amqctl detach f --match src
	same '["dst"]' "$(amqctl list f --json | jq -c '.[0].attachments | map(.match)')"
}

@test "conditions that cannot work are refused by name" {
	refused '--spare-replies does not work at ingress' \
		amqctl attach f --hook ingress --dev wan --drop --spare-replies
	refused '--spare-replies does not work at ingress or xdp' \
		amqctl attach f --hook xdp --dev wan --drop --spare-replies
	refused 'with --pass' amqctl attach f --pass --spare-replies
	refused "'icmp' has no ports" amqctl attach f --drop --port icmp/1
	refused "'65536' is not a port" amqctl attach f --drop --port 65536
	refused "'9-8' is not a port" amqctl attach f --drop --port 9-8
	refused 'no port is named' amqctl attach f --drop --port ,
	refused 'limit of 64 ranges' amqctl attach f --drop --port "$(seq -s , 2 2 66)"
	counted f ''
}
