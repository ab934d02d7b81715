#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The xdp hook on a veth, and the kfuncs through the sample.
# shellcheck disable=SC2034,SC2030,SC2031,SC2153 # for hooks.bash

load ../helpers
load ../network
load ../hooks

setup()
{
	common_setup
	send=(-i "${FORWARDED[@]}") listed=(192.0.2.1 2001:db8::1)
}

teardown()
{
	clear_network
}

has_program()
{
	[[ $(ip link show wan) == *" $1 "* ]]
}

# in_both_modes CMD: the command lays the path out. It comes after the program, whose
# arrival would take flows out of a flowtable.
in_both_modes()
{
	local mode

	for mode in '' generic; do
		clear_network
		where="--hook xdp --dev wan ${mode:+--generic}"
		amqctl batch <<<"create idle"$'\n'"attach idle $where --count"
		"$1"
		drops_and_passes
		has_program xdp$mode
	done
}

# bats test_tags=short
@test "routed packets get each action, and the last detach takes the program away" {
	in_both_modes true
	amqctl batch <<<$'detach idle\ndetach f'
	has_program xdpgeneric
	amqctl detach good
	run ! has_program xdpgeneric
}

@test "bridged frames get each action" {
	in_both_modes bridge_them
}

@test "frames with two VLAN tags get each action" {
	send=(-t 10 -t 20 "${SOURCES[@]}")
	in_both_modes add_vlans
}

@test "flows in a flowtable get each action" {
	in_both_modes offload_flows
}

@test "an attachment takes flows, shows like any other, and goes on without its program" {
	amqctl create flows "${FLOW_SHAPE[@]}"
	amqctl add flows "${FLOWS[0]}" "${FLOWS[2]}"
	amqctl attach flows --hook xdp --dev wan --drop --force
	delivers '0/1 1/1 0/1 1/1' -s options "${FLOWS[@]}"
	counted flows 6/2/2

	amqctl load f - <<<"$LISTED"
	amqctl attach f --hook xdp --dev wan --drop
	[[ $(amqctl why 192.0.2.1) == *'native xdp, wan, src, drop: 0 of 0'* ]]
	[[ $(amqctl metrics f) == *'running{filter="f",hook="xdp",dev="wan",action="drop",match="src",ports=""} 1'* ]]
	refused 'runs amq natively' amqctl attach f --hook xdp --dev wan --drop --generic
	ip link set wan xdp off
	[[ $(amqctl list f) == *'running at ingress'* ]]
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	amqctl attach f --hook xdp --dev wan --drop
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	refused 'no device absent' amqctl attach f --hook xdp --dev absent --drop
}

@test "a device that is made again goes on dropping" {
	add_vlans
	amqctl load f - <<<"$LISTED"
	amqctl attach f --hook xdp --dev wan.10 --drop
	ip link del wan.10
	add_vlans
	delivers '0/1 1/1 0/1 1/1' -t 10 "${SOURCES[@]}"
	counted f 4/2/0
}

@test "a frame whose header is not in the first buffer is dropped" {
	amqctl load f - <<<"$LISTED"
	ethtool -K wan gro on
	ip link set wan mtu 9000
	ip -n outside link set outside mtu 9000
	amqctl attach f --hook xdp --dev wan --drop
	traffic -s deep "${SOURCES[@]}"
	amqctl list f >listing
	amqctl detach f
	ip link set wan mtu 1500
	ip -n outside link set outside mtu 1500
	ethtool -K wan gro off
	# XDP finds no key in the four frames, and ingress takes them again.
	[[ $(<listing) == *'native xdp'*' 2 of 10 packets matched, 6 had no key'* ]]
}

@test "a bond's attachment sees the frames of its ports" {
	ip -batch - <<-END
	netns add bonded
	link add port netns bonded type veth peer wire
	$(link_up wire 192.0.2.1/24)
	END
	ip -n bonded -batch - <<-END
	link add bond type bond mode active-backup
	link set port master bond
	$(link_up bond 192.0.2.9/24)
	END
	run ip netns exec bonded amqctl batch <<<$'create f\nadd f 192.0.2.1\nattach f --hook xdp --dev bond --count'
	ping -q -c 1 -W 0.1 -I wire 192.0.2.9 || :
	run ip netns exec bonded amqctl list f
	ip -batch - <<<$'link del wire\nnetns del bonded'
	[[ $output == *'native xdp, bond, src, count: 1 of '* ]]
}

@test "without the module's BTF the command says so, and nothing is attached" {
	local module=/run/vm/modules/extra/amq_bpf.ko

	amqctl create f
	eventually modprobe -r amq_bpf
	modprobe amq
	mv $module kept
	LC_ALL=C sed 's/\.BTF\x00/.btf\x00/' kept >$module
	run refused 'needs the module amq_bpf with its BTF' amqctl attach f --hook xdp --dev wan --drop
	rmmod amq_bpf || :
	mv kept $module
	((status == 0))
	counted f ''
}

# bats test_tags=short
@test "the sample drops in XDP and tc, is never replaced, and outlives its filter" {
	[[ -e $TOP/build/amq_sample.bpf.o ]] || skip 'tools/testing/run compiles the sample'
	amqctl load f - <<<"$LISTED"
	make_sample "$(amqctl id f)"

	tc -batch - <<<$'qdisc add dev wan clsact\nfilter add dev wan ingress bpf da obj sample.o sec tc'
	run traffic "${SOURCES[@]}"
	tc qdisc del dev wan clsact
	same '0/1 1/1 0/1 1/1' "$output"

	ip link set wan xdp object sample.o section xdp
	amqctl load f - <<<$'192.0.2.2\n2001:db8::1'
	delivers '1/1 0/1 0/1 1/1' "${SOURCES[@]}"
	refused 'never replaces' amqctl attach f --hook xdp --dev wan --drop --generic
	counted f ''

	# Neither another namespace nor a later filter answers to the number.
	ip -n inside link set inside xdp object sample.o section xdp
	amqctl load f - <<<"$LISTED"
	ip link set wan xdp off
	run traffic -i "${FORWARDED[@]}"
	ip -n inside link set inside xdp off
	same '1/1 1/1 1/1 1/1' "$output"
	ip link set wan xdp object sample.o section xdp
	amqctl destroy f
	amqctl load f - <<<"$LISTED"
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
}
