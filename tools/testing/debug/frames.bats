#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The ingress and xdp hooks and the kfuncs, under KASAN, lockdep and kmemleak.

load ../helpers
load ../network
load ../hooks

teardown()
{
	clear_network
}

@test "runts and malformed frames are taken at ingress and in both modes of XDP" {
	local mode

	amqctl batch <<-END
	create f
	add f 192.0.2.1 2001:db8::1
	create flows ${FLOW_SHAPE[*]}
	attach f --hook ingress --dev wan --match either --invert --log --mark 1/1
	attach flows --hook ingress --dev wan --log --invert --count
	END
	for mode in '' --generic; do
		amqctl batch <<-END
		attach f --hook xdp --dev wan $mode --count
		attach flows --hook xdp --dev wan $mode --count
		END
		traffic -s broken -n 300 "${SOURCES[@]}"
		traffic -s broken -n 300 -t 0 -t 10 -t 20 "${SOURCES[@]}"
		# Each attachment has met frames with a key, and over 300 without.
		amqctl list --json | jq -e '[.[].attachments[] |
			.keyless > 300 and .packets - .keyless > 300] | length == 4 and all'
		amqctl batch <<<$'detach f --hook xdp\ndetach flows --hook xdp'
	done
}

@test "a filter is destroyed under a running program" {
	[[ -e $TOP/build/amq_sample.bpf.o ]] || skip 'tools/testing/run compiles the sample'
	amqctl load f - <<<"$LISTED"
	make_sample "$(amqctl id f)"
	ip link set wan xdp object sample.o section xdp
	run -0 traffic -x 'sleep 0.5; amqctl destroy f; sleep 0.5' "${SOURCES[0]}"
	[[ $output =~ ^([1-9][0-9]*)/([0-9]+)$ ]] && ((BASH_REMATCH[1] < BASH_REMATCH[2]))
}

# The frames go to a VLAN and on into a veth, so that traffic's own link stays.
# The veth comes up last: attaching patches the kernel's XDP dispatcher, which
# QEMU can get wrong while the other CPU runs it (see docs/contributing.md).
@test "devices and namespaces go under traffic, with their attachments and programs" {
	cat >churn <<-END
	for last in 'link del near' 'netns del far'; do
		ip netns add far
		ip -batch - <<<'link add wan.10 link wan up type vlan id 10
			link add near up type veth peer there netns far
			link add br0 up type bridge
			link set wan.10 master br0
			link set near master br0
			link set wan.10 type bridge_slave learning off
			link set wan.10 address 02:00:00:00:00:02'
		ip netns exec far amqctl batch <<<'create f
			attach f --hook ingress --dev there --invert --log --mark 1/1
			attach f --hook ingress --dev wan.10 --count --force
			attach f --hook xdp --dev there --count
			attach f --hook output --count' 2>/dev/null
		ip -n far link set there up
		until ip netns exec far amqctl list f | grep -q 'xdp.* of [1-9][0-9]'; do :; done
		ip link set wan.10 netns far up
		ip link del br0
		ip \$last
		ip netns del far 2>/dev/null || :
		while ip link show near &>/dev/null; do :; done
		sleep 1
	done
	END
	amqctl create f
	amqctl attach f --hook ingress --dev wan.10 --count --force
	amqctl attach f --hook ingress --dev near --count --force
	traffic -t 10 -x 'timeout 200 bash -e churn' "${SOURCES[@]}"
	[[ $(amqctl list f) == *'wan.10, src, count: 0 of '[1-9]* ]]
}
