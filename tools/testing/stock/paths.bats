#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2030,SC2031 # a test and its teardown share a shell
# The ways by which a packet can reach the hook: tunnels, VRFs and bridges.
#
#	peer [ 198.51.100.9, 2001:db8:1::9 ] ---- wan [ .1, ::1 ]
#
# Inside any tunnel, the peer is 192.0.2.9 and this end 192.0.2.1. There is no
# neighbour discovery, so only the tests' own packets arrive.

load ../helpers
load ../network

# The shared network is not wanted here.
setup_file()
{
	:
}

teardown_file()
{
	:
}

setup()
{
	common_setup
	devices=(wan)
	ip -batch - <<-END
	netns add peer
	link add wan type veth peer eth netns peer
	$(link_up wan 198.51.100.1/24 '2001:db8:1::1/64 nodad')
	END
	peer <<-END
	$(link_up eth 198.51.100.9/24 '2001:db8:1::9/64 nodad')
	link set lo up
	address add 192.0.2.9/32 dev lo
	END
}

teardown()
{
	{
		printf 'link del %s\n' "${devices[@]}"
		printf '%s\n' 'netns del peer' 'xfrm state flush' 'xfrm policy flush'
	} | ip -batch -
	nft flush ruleset
	common_teardown
}

peer()
{
	ip -n peer -batch -
}

# sends FROM TO: the peer sends one echo request, which nobody answers.
sends()
{
	ip netns exec peer ping -q -c 1 -W 0.1 -I "$1" "$2" >/dev/null || (($? == 1))
}

# The echo requests that have got past prerouting since the last call.
arrived()
{
	[[ $(nft reset counter inet t arrived) == *"packets $1 "* ]] && return
	echo "wanted $1 packets to arrive"
	return 1
}

# watch [RULE]: count the echo requests that get past RULE.
watch()
{
	nft "flush ruleset; table inet t { counter arrived {}; chain c {
		type filter hook input priority 0; ${1-}
		icmp type echo-request counter name arrived drop
		icmpv6 type echo-request counter name arrived drop; }; }"
}

# into_vrf [DEV]
into_vrf()
{
	devices+=(red)
	ip -batch - <<-END
	link add red type vrf table 10
	link set red up
	address add 192.0.2.1/32 dev red
	END
	(($#)) || return 0
	ip -batch - <<-END
	link set $1 master red
	address replace 2001:db8:1::1/64 dev $1 nodad
	route add 192.0.2.9 via 198.51.100.9 vrf red
	END
}

# takes_once FROM TO PACKETS: an attachment sees so many packets for each one
# sent, FROM in just one of them; and can drop that.
takes_once()
{
	watch
	amqctl load f - <<<"$1"
	amqctl attach f --count
	amqctl create seen --lifetime 1h
	amqctl attach seen --first-seen --mark 1/1
	sends "$1" "$2"
	counted f "$3/1/0"
	counted seen "$3/$3/0"
	arrived 1
	amqctl attach f --drop
	sends "$1" "$2"
	arrived 0
	common_teardown
}

# ipsec MODE SOURCE DESTINATION: protect that, from the peer to here.
ipsec()
{
	local ends='src 198.51.100.9 dst 198.51.100.1 proto esp' state

	state="xfrm state add $ends spi 1 mode $1 enc ecb(cipher_null) \"\" auth hmac(sha256) 0x01"
	ip -batch - <<-END
	$state
	xfrm policy add src $2 dst $3 dir in tmpl $ends mode $1
	END
	peer <<-END
	$state
	xfrm policy add src $2 dst $3 dir out tmpl $ends mode $1
	route add 192.0.2.1 via 198.51.100.1
	END
}

gre()
{
	devices+=(tun)
	ip -batch - <<-END
	link add name tun up type gre local 198.51.100.1 remote 198.51.100.9
	address add 192.0.2.1/24 dev tun
	END
	peer <<-END
	link add name tun type gre local 198.51.100.9 remote 198.51.100.1
	link set tun addrgenmode none
	link set tun up
	route add 192.0.2.1 dev tun
	END
}

@test "the inner packet of a tunnel meets an attachment" {
	gre
	takes_once 192.0.2.9 192.0.2.1 2
}

@test "the inner packet of a tunnel loses the outer one's masked mark, and no other" {
	gre
	amqctl load allowed - <<<198.51.100.9
	amqctl create other
	amqctl attach allowed --dev wan --mark 1/1
	amqctl attach other --mark 1/1
	watch 'meta l4proto gre meta mark 0x11 accept; meta mark != 0x10 drop;'
	nft 'add chain inet t early { type filter hook prerouting priority -400; }
		add rule inet t early meta l4proto gre meta mark set 0x10'
	sends 192.0.2.9 192.0.2.1
	arrived 1
	amqctl add other 192.0.2.9
	sends 192.0.2.9 192.0.2.1
	arrived 0
}

@test "the inner packet of a tunnel loses the outer one's mark from ingress" {
	gre
	amqctl load allowed - <<<198.51.100.9
	amqctl attach allowed --hook ingress --dev wan --mark 1/1
	watch 'meta l4proto gre meta mark 1 accept; meta mark != 0 drop; meta l4proto gre drop;'
	sends 192.0.2.9 192.0.2.1
	arrived 1
}

@test "the inner packet loses a mark without a mask too, and keeps another's mark" {
	gre
	amqctl load allowed - <<<198.51.100.9
	amqctl attach allowed --dev wan --mark 1
	watch 'meta l4proto gre meta mark 1 accept; meta mark != 0 drop;'
	sends 192.0.2.9 192.0.2.1
	arrived 1
	watch 'meta l4proto gre meta mark set 3 accept; meta mark != 3 drop;'
	sends 192.0.2.9 192.0.2.1
	arrived 1
}

@test "the inner packet loses a mark that it would get only on another device" {
	gre
	devices+=(other)
	ip link add other up type dummy
	amqctl load allowed - <<<198.51.100.9
	amqctl load neighbours - <<<192.0.2.9
	amqctl attach allowed --hook ingress --dev wan --mark 1/1
	amqctl attach neighbours --hook ingress --dev other --mark 1/1
	watch 'meta l4proto gre meta mark 1 accept; meta mark != 0 drop;'
	sends 192.0.2.9 192.0.2.1
	arrived 1
}

# bats test_tags=short
@test "a packet in a VRF meets an attachment once, and keeps its mark" {
	into_vrf wan
	takes_once 198.51.100.9 198.51.100.1 1
	takes_once 2001:db8:1::9 2001:db8:1::1 1

	amqctl load f - <<<198.51.100.9
	amqctl attach f --dev wan --mark 1/1
	amqctl attach f --dev red --mark 2/2
	watch 'meta mark != 3 drop;'
	sends 198.51.100.9 198.51.100.1
	arrived 1
	counted f '1/1/0 1/1/0'
}

@test "in a VRF a pass holds for both devices, and what leaves is taken once" {
	into_vrf wan
	watch
	amqctl batch <<-END
	create f
	create good
	add f 198.51.100.9
	add good 198.51.100.9
	attach f --dev wan --drop
	attach f --dev red --drop
	END
	for dev in wan red; do
		amqctl attach good --dev $dev --pass
		sends 198.51.100.9 198.51.100.1
		arrived 1
		counted good 1/1/0
		amqctl detach good
	done

	amqctl batch <<<$'attach good --hook output --count\nattach good --hook output --dev red --count'
	ping -q -c 1 -W 0.1 -I red 198.51.100.9 || :
	counted good '1/1/0 1/1/0'
}

@test "a packet that IPsec decrypts in a VRF meets an attachment once" {
	into_vrf wan
	ipsec tunnel 192.0.2.9 192.0.2.1
	takes_once 192.0.2.9 192.0.2.1 2

	amqctl load f - <<<192.0.2.9
	amqctl attach f --dev red --count
	sends 192.0.2.9 192.0.2.1
	counted f 2/1/0
}

@test "a flow that IPsec decrypts in transport mode in a VRF meets an attachment" {
	into_vrf wan
	ipsec transport 198.51.100.9 198.51.100.1
	watch
	amqctl load f - "${FLOW_SHAPE[@]}" <<<'icmp 198.51.100.9 198.51.100.1'
	amqctl attach f --count
	sends 198.51.100.9 198.51.100.1
	counted f 2/1/0
}

@test "a packet that SRv6 hands to a VRF meets an attachment once" {
	into_vrf
	echo 1 >/proc/sys/net/vrf/strict_mode
	ip -batch - <<-END
	route add 2001:db8:5::1 encap seg6local action End.DT4 vrftable 10 dev red
	route add 192.0.2.9 dev red table 10
	END
	peer <<-END
	route add 2001:db8:5::1 via 2001:db8:1::1
	route add 192.0.2.1 encap seg6 mode encap segs 2001:db8:5::1 dev eth
	END
	takes_once 192.0.2.9 192.0.2.1 2
}

@test "a packet for a bridge meets an attachment once, with br_netfilter and in a VRF too" {
	devices+=(br0)
	ip -batch - <<-END
	address flush dev wan
	link add name br0 type bridge mcast_snooping 0
	link set wan master br0
	$(link_up br0 198.51.100.1/24)
	END
	takes_once 198.51.100.9 198.51.100.1 1
	modprobe br_netfilter
	takes_once 198.51.100.9 198.51.100.1 1
	into_vrf br0
	takes_once 198.51.100.9 198.51.100.1 1
	rmmod br_netfilter
}

@test "a packet that stands for many segments has their key" {
	amqctl create f "${FLOW_SHAPE[@]}"
	amqctl attach f --drop --force
	same '8 8' "$(segments 198.51.100.1) $(segments 2001:db8:1::1)"
	amqctl add f 'udp 198.51.100.9:1000 198.51.100.1:9' \
		'udp [2001:db8:1::9]:1000 [2001:db8:1::1]:9'
	same '0 0' "$(segments 198.51.100.1) $(segments 2001:db8:1::1)"
	counted f 4/2/0
}
