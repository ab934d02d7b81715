# SPDX-License-Identifier: GPL-2.0
# What amqctl says before a filter in use cuts the host off.

load ../helpers

NEEDED='private*link-local*127.0.0.0/8*::1*0.0.0.0*DHCP*duplicate address*SSH client, 192.0.2.9'

setup()
{
	common_setup
	export SSH_CONNECTION='192.0.2.9 50000 192.0.2.1 22'
	printf '%s\n' 10.1.2.3 fe80::/64 127.0.0.0/8 0.0.0.0/8 ::/127 192.0.2.0/24 >bogons
}

@test "attach warns of the addresses that the host needs, unless it only counts" {
	amqctl load f bogons
	quietly amqctl attach f --count
	warns "drops $NEEDED" amqctl attach f --drop
	warns "marks $NEEDED" amqctl attach f --mark 1/1
	quietly amqctl exempt f bogons
	quietly amqctl attach f --drop
	quietly amqctl load f bogons
	warns "$NEEDED" amqctl exempt f - <<<198.51.100.1
}

@test "each change of a filter that a rule holds warns alike" {
	amqctl load ./bogons.amq bogons
	amqctl restore spare bogons.amq
	amqctl create f
	iptables-legacy -A FORWARD -m amq --match-filter f src -j DROP
	warns "$NEEDED" amqctl add f --file bogons
	warns "$NEEDED" amqctl load f bogons
	warns "$NEEDED" amqctl restore f bogons.amq
	warns "$NEEDED" amqctl copy spare f
	warns "$NEEDED" amqctl swap spare f
	iptables-legacy -F
	quietly amqctl load f bogons
}

@test "each replacement that makes a dropping filter approximate warns alike" {
	local command

	amqctl load ./exact - <<<198.51.100.1
	amqctl load spare - --kind block --bits 64 <<<198.51.100.1
	amqctl save spare block
	amqctl restore f exact
	amqctl attach f --drop
	for command in 'load f - --kind block' 'restore f block' 'copy spare f' 'swap f spare'; do
		quietly amqctl restore f exact
		# shellcheck disable=SC2086 # a list of words
		warns 'no longer exact' amqctl $command <<<198.51.100.1
	done
}

@test "an attachment that replaces one with another match says so" {
	amqctl create f
	amqctl attach f --drop
	quietly amqctl attach f --count
	warns 'replaces the attachment of f with --match src' amqctl attach f --match dst --drop
}

@test "a filter that packets add to keeps its capacity, or says that it falls" {
	amqctl create f --kind block --capacity 100k
	iptables-legacy -A FORWARD -j AMQ --add-filter f src
	amqctl load f - <<<192.0.2.1
	has f capacity=100000
	amqctl load small - --kind block <<<192.0.2.1
	warns 'capacity falls from 100000 to 1' amqctl copy small f
	iptables-legacy -F
	warns 'at its capacity' amqctl attach small --first-seen --count
}

@test "an allowlist warns of what it cuts off, at attach and at each change" {
	ip -batch - <<<$'link add near up type veth\naddress add 10.1.2.3/24 dev near'
	printf '%s\n' 192.0.2.0/24 10.1.2.0/24 >allowed
	amqctl load f - <<<198.51.100.0/24
	warns 'drops link-local*neighbour discovery*0.0.0.0*DHCP*duplicate*10.1.2.0/24 on near*SSH' \
		amqctl attach f --invert --drop
	warns 'marks*255.255.255.255*DHCP*ff02::/16' amqctl attach f --match dst --invert --mark 1/1
	amqctl detach f
	amqctl exempt f --add fe80::/10 0.0.0.0 ::
	amqctl load f allowed
	quietly amqctl attach f --invert --drop
	quietly amqctl add f 172.16.0.1
	quietly amqctl del f 172.16.0.1
	warns 'SSH client' amqctl del f 192.0.2.9
	warns '10.1.2.0/24' amqctl load f - <<<$'192.0.2.0/24\n198.51.100.0/24'
	quietly amqctl load f allowed
	warns 'DHCP' amqctl exempt f --del 0.0.0.0
	warns '10.1.2.0/24*SSH client' amqctl flush f
	run -1 amqctl why 192.0.2.9
	[[ $output == *'f does not list that address, and an inverted'* ]]

	# A port has only its link-local address.
	ip -batch - <<<$'link add port up type veth\naddress add fe80::1/64 dev port'
	warns '10.1.2.0/24 on near' amqctl attach f --hook ingress --dev port --invert --drop
	amqctl load f allowed
	warns "host's address 10.1.2.3" amqctl attach f --match either --invert --drop
	amqctl create flows --key flow
	warns 'every flow*DHCP' amqctl attach flows --invert --mark 1/1
	ip -batch - <<<$'link del near\nlink del port'
}

@test "a blocklist of destinations warns of broadcast and multicast" {
	amqctl load f - <<<$'224.0.0.0/3\nff00::/8'
	quietly amqctl attach f --drop
	warns '255.255.255.255*ff02::/16' amqctl attach f --hook output --drop
}
