#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Packets and holders under KASAN, lockdep and kmemleak, which tools/vm/run
# listens to.

load ../helpers
load ../network

@test "replacing an attachment and its filter under traffic leaves no gap" {
	printf '%s\n' 192.0.2.1 2001:db8::1 >list
	amqctl load f list
	amqctl create seen "${FLOW_SHAPE[@]}" --lifetime 1s
	amqctl attach seen --first-seen --count
	amqctl attach f --drop
	run -0 traffic -p -s options -x 'exec >/dev/null 2>&1
		amqctl detach seen; amqctl destroy seen
		for i in 1 2 3; do amqctl attach f --drop; amqctl load f list; done' \
		"${SOURCES[0]}" "${SOURCES[2]}"
	[[ $output =~ ^0/[1-9][0-9]+\ 0/[0-9]+$ ]]
}

@test "1,000 replacements of the list let no listed packet through, and drop no other" {
	amqctl load bad - <<<$'192.0.2.1\n2001:db8::1'
	amqctl load good - <<<$'192.0.2.2\n2001:db8::2'
	amqctl load all - <<<$'192.0.2.0/24\n2001:db8::/64'
	replace 1
	run -0 traffic -i -x 'replace 1000' "${FORWARDED[@]}"
	echo "# packets delivered: $output" >&3
	[[ $output =~ ^0/[0-9]{3,}\ ([0-9]+)/([0-9]+)\ 0/[0-9]+\ ([0-9]+)/([0-9]+)$ ]]
	((BASH_REMATCH[1] == BASH_REMATCH[2] && BASH_REMATCH[3] == BASH_REMATCH[4]))
	[[ $(amqctl list good) == *"count: $((BASH_REMATCH[1] + BASH_REMATCH[3])) of "* ]]
}

# awaits_readers PID
awaits_readers()
{
	[[ $(<"/proc/$1/stack") == *synchronize_rcu* ]]
}

# A pass and a drop have different places, so the second change moves the attachment.
@test "a device can be added while a change of attachments waits for a grace period" {
	local command reader change

	modprobe amq_stress
	amqctl batch <<<$'create f\nattach f --drop'
	for command in 'attach f --count' 'attach f --pass' 'detach f'; do
		timeout 40 cat /dev/amq_stress 3>&- &
		reader=$!
		eventually grep -q Y /sys/module/amq_stress/parameters/stalls
		amqctl batch <<<"$command" 3>&- &
		change=$!
		eventually awaits_readers $change
		ip link add spare type bridge
		same "$command: Y" "$command: $(</sys/module/amq_stress/parameters/stalls)"
		awaits_readers $change
		kill $reader
		wait $change
		ip link del spare
	done
}

no_rules()
{
	[[ $(</sys/module/xt_amq/refcnt) == 0 ]]
}

@test "a namespace goes with its live rules and attachments" {
	ip netns exec inside sh -ec '
		amqctl create f --lifetime 1s
		amqctl attach f --dev inside --first-seen --mark 1
		amqctl attach f --hook postrouting --spare-replies --count
		iptables-legacy -A INPUT -m amq --match-filter f src -j DROP
		ip6tables-nft -A INPUT -m amq --first-seen f dst -j AMQ --add-filter f src'
	delivers '0/1 1/1' -i "${FORWARDED[0]}" "${FORWARDED[2]}"
	run -1 no_rules
	ip netns del inside
	eventually no_rules
}
