#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What keeps a change from cutting the host off. Its gateways are 198.51.100.9 and fe80::9,
# and its resolver is 192.0.2.53.

load ../helpers
load ../network
load ../hooks

SSH='192.0.2.9 50000 198.51.100.1 22'
LAN=203.0.113.0/24

setup()
{
	common_setup
	ip -batch - <<<$'route replace default via 198.51.100.9\nroute replace ::/0 via fe80::9 dev wan'
	echo 'nameserver 192.0.2.53' >resolv.conf
	mount --bind resolv.conf /etc/resolv.conf
}

teardown()
{
	umount /etc/resolv.conf
	clear_network
}

# bats test_tags=short
@test "attach refuses to cut off each thing that the host needs, and names the entry" {
	printf '%s\n' 192.0.2.0/25 198.51.100.8/30 fe80::/10 203.0.0.0/16 10.0.0.0/8 ::/127 >list
	amqctl load f list
	SSH_CONNECTION=$SSH run -2 amqctl attach f --drop
	same 5 ${#lines[@]}
	[[ $output == *'192.0.2.0/25 would cut off your SSH client 192.0.2.9 '* ]]
	[[ $output == *'198.51.100.8/30 would cut off the default gateway 198.51.100.9 on wan'* ]]
	[[ $output == *'fe80::/10 would cut off the default gateway fe80::9 on wan'* ]]
	[[ $output == *'192.0.2.0/25 would cut off the resolver 192.0.2.53 '* ]]
	[[ $output == *"203.0.0.0/16 would cut off the subnet $LAN on lan"* ]]
	counted f ''
	refused 'the resolver' amqctl attach f --hook output --drop
	refused "$LAN" amqctl attach f --hook ingress --dev lan --drop

	# These leave the host's needs alone.
	quietly amqctl batch <<-END
	attach f --count
	attach f --dev wan --drop --spare-replies
	attach f --drop --port tcp/25
	exempt f --add 192.0.2.53 198.51.100.9 fe80::9 $LAN
	attach f --drop
	END
	delivers '0/1 0/1' "${SOURCES[@]::2}"
}

@test "the SSH client is found under sudo, and only its own port matters" {
	amqctl load f - <<<192.0.2.9
	# shellcheck disable=SC2016 # for the inner shell
	SSH_CONNECTION=$SSH refused 'SSH client' bash -c 'env -i "$(type -P amqctl)" attach f --drop; exit'
	export SSH_CONNECTION=$SSH
	refused 'SSH client' amqctl attach f --drop --port 22 --spare-replies
	refused 'SSH client' amqctl attach f --hook postrouting --drop
	quietly amqctl attach f --drop --port tcp/23
	quietly amqctl attach f --hook output --drop --spare-replies
	warns 'marks your SSH client' amqctl attach f --mark 1
}

@test "each command that would bring in the LAN is refused, and the LAN still gets through" {
	local command from_lan='udp 203.0.113.1:1000 198.51.100.1:9'

	printf '%s\n' 192.0.2.1 $LAN >list
	amqctl batch <<-END
	load ./snapshot list
	load spare list
	create f
	add f 192.0.2.1
	attach f --drop
	END
	for command in 'load f list' 'load f list --dry-run' "add f $LAN" 'restore f snapshot' \
		'copy spare f' 'swap spare f' 'add f 203.0.113.1-203.0.113.253'; do
		refused 'would cut off the subnet' amqctl batch <<<"$command"
	done
	quietly amqctl add f 203.0.113.7 203.0.113.128/26
	delivers '0/1 1/1' "${SOURCES[0]}" "$from_lan"

	amqctl batch <<<"exempt f --add $LAN"$'\nload f list\nrestore f snapshot'
	refused 'cut off' amqctl exempt f --del $LAN
	refused 'cut off' amqctl exempt f - <<<192.0.2.200
	refused 'cut off' amqctl exempt f /dev/null --allow-shrink
	delivers 1/1 "$from_lan"

	# What was forced once is not refused again.
	quietly amqctl batch <<<$'exempt f /dev/null --allow-shrink --force\nload f list'
	delivers 0/1 "$from_lan"
}

@test "what a pass lets through is not cut off, until the pass loses it" {
	amqctl batch <<-END
	create f
	create good
	add good $LAN
	attach good --pass
	attach f --drop
	add f $LAN
	END
	refused 'f: the entry' amqctl del good $LAN
	refused 'cut off' amqctl flush good
	refused 'cut off' amqctl detach good
	amqctl detach good --force
}

@test "an allowlist must have what the host needs, and each family that it uses" {
	amqctl load f - <<<$'192.0.2.0/24\n198.51.100.0/24'
	refused 'all of IPv6 on wan' amqctl attach f --invert --drop --port tcp/22
	amqctl add f 2001:db8::/32
	quietly amqctl attach f --invert --drop --port tcp/22
	run -2 amqctl attach f --invert --drop
	[[ ${#lines[@]} == 2 && $output == *'gateway fe80::9'*"subnet $LAN"* ]]
	quietly amqctl batch <<<"exempt f --add fe80::/10 203.0.113.1"$'\nattach f --invert --drop'
	refused 'the resolver' amqctl del f 192.0.2.53
	refused 'all of IPv6' amqctl del f 2001:db8::/32
	refused 'the default gateway' amqctl load f - <<<$'192.0.2.0/23\n2001:db8::/32'
	refused 'cut off' amqctl flush f
	quietly amqctl del f 192.0.2.1
	refused 'let all of its packets through' amqctl attach f --match either --invert --drop
	amqctl create flows --key flow --timeout 1h
	refused 'cut off' amqctl attach flows --invert --drop
}

@test "a device carries the networks of what is built on it" {
	add_vlans
	ip address add 10.1.2.3/24 dev wan.20
	amqctl load f - <<<10.0.0.0/8
	refused '10.1.2.0/24 on wan.20' amqctl attach f --hook ingress --dev wan --drop
	quietly amqctl attach f --hook ingress --dev lan --drop
	quietly amqctl attach f --dev wan --drop
}

@test "in a stream of adds, one that is refused holds up no later one" {
	amqctl ipset create bans hash:net timeout 0
	amqctl attach bans --drop
	printf 'add bans %s\n' 192.0.2.1 198.51.100.9 2.2.2.2 $LAN 192.0.2.2 >adds
	run -2 amqctl ipset restore < <(cat adds)
	[[ $output == *'gateway 198.51.100.9'*"subnet $LAN"* ]]
	same '2.2.2.2 192.0.2.1 192.0.2.2' "$(amqctl keys bans | xargs)"
	refused 'gateway' amqctl ipset add bans 198.51.100.9
	amqctl ipset restore <<<$'create new hash:net timeout 0\nadd new '$LAN
	refused 'subnet' amqctl ipset swap new bans
	amqctl flush bans
	run -2 amqctl batch --keep-going adds
	[[ $output == *'line 2 failed'*'line 4 failed'* ]]
	has bans count=3
	amqctl ipset add bans 198.51.100.9 --force
}

@test "a trap exempts the gateways and resolvers, and says so" {
	amqctl create trap --timeout 1h
	run -0 amqctl attach trap --add
	[[ $output == *'gateway 198.51.100.9 is now exempt'*fe80::9*'resolver 192.0.2.53'* ]]
	traffic 'udp '{198.51.100.9,192.0.2.53,192.0.2.1}':1 198.51.100.1:9'
	same 192.0.2.1 "$(amqctl keys trap)"
}

@test "restoring at boot never refuses" {
	export STATE_DIRECTORY=$PWD/state
	amqctl batch <<<"create f"$'\n'"add f $LAN"$'\nattach f --drop --force\nattach f --dev late --count --force'
	amq-state save
	common_teardown
	quietly amq-state restore
	counted f '0/0/0 0/0/0'
}

@test "of two changes that together would cut the LAN off, one is refused" {
	local load

	amqctl create f
	addresses 0 100000 >list
	echo $LAN >>list
	amqctl load ./snapshot list
	for _ in 1 2 3; do
		amqctl restore f snapshot 2>>said &
		load=$!
		amqctl attach f --drop 2>>said && ! wait $load || wait $load
		amqctl batch --keep-going <<<$'detach f\nflush f' 2>/dev/null || :
	done
	same 3 "$(grep -c 'would cut off' said)"
}

# With no router between them, the neighbour's packets have a hop limit of 255.
@test "neighbour discovery, MLD and DHCP pass whatever is listed" {
	local hook

	ip -batch - <<-END
	link add near type veth peer far netns inside
	address add 2001:db8:7::1/64 dev near nodad
	link set near up
	END
	ip -n inside -batch - <<<$'link set far up\naddress add 2001:db8:7::2/64 dev far nodad'
	nft 'table inet t { counter mld {}; counter dhcp {}; chain c { type filter hook prerouting priority 0
		icmpv6 type mld2-listener-report counter name mld
		udp dport { 67, 547 } counter name dhcp; }; }'
	amqctl load f - <<<$'0.0.0.0/0\n::/0'
	for hook in prerouting ingress xdp; do
		amqctl batch <<<"attach f --hook $hook --dev near --drop --force
			attach f --hook $hook --dev wan --drop --force"
		ip neighbour flush dev near
		nft reset counters >/dev/null
		ip -n inside address add "2001:db8:7::${#hook}:1/64" dev far nodad
		run ! ping -c 1 -W 0.5 2001:db8:7::2
		[[ $(ip neighbour show 2001:db8:7::2) == *lladdr* ]]
		traffic 'udp 0.0.0.0:68 198.51.100.1:67' 'udp 192.0.2.1:68 255.255.255.255:67' \
			'udp [fe80::1]:546 [2001:db8:1::1]:547' 'udp 192.0.2.1:68 198.51.100.1:67' \
			'udp [2001:db8::1]:546 [2001:db8:1::1]:547'
		[[ $(nft list counter inet t dhcp) == *'packets 3 '* ]]
		[[ $(nft list counter inet t mld) != *'packets 0 '* ]]
		delivers '0/1 0/1' 'udp 0.0.0.0:68 198.51.100.1:9' 'udp [fe80::1]:546 [2001:db8:1::1]:9'
		amqctl detach f
	done
	ip link del near
}
