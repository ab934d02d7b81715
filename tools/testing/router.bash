# SPDX-License-Identifier: GPL-2.0
# The network of network.bash as a NAT router, for programs/talk.c. The outside has the
# addresses 192.0.2.1 and .2, and 2001:db8::1 and ::2. Port 2222 of the router leads to
# port 22 inside.
# shellcheck disable=SC2034 # for the tests

make_router()
{
	ip -batch - <<-END
	route replace 192.0.2.0/24 dev wan
	route replace 2001:db8::/64 dev wan
	END
	ip -n outside -batch - <<-END
	$(printf 'address replace %s dev outside\n' 192.0.2.{1,2} '2001:db8::'{2,1}' nodad')
	route replace default dev outside src 192.0.2.1
	route replace ::/0 dev outside src 2001:db8::1
	END
	ip -n inside -batch - <<<$'route replace default dev inside\nroute replace ::/0 dev inside'
}

translate()
{
	nft 'table inet nat {
		chain in { type nat hook prerouting priority dstnat
			iifname wan meta l4proto { tcp, udp } th dport 2222 dnat ip to 203.0.113.1:22
			iifname wan meta l4proto { tcp, udp } th dport 2222 dnat ip6 to [2001:db8:2::1]:22; }
		chain out { type nat hook postrouting priority srcnat; oifname wan masquerade; }; }'
}

# Each of these prints flows, to or from the first outside address and then the second,
# in IPv4 and then in IPv6. They take a protocol and a port.
to_host()
{
	printf "$1 %s:$2\n" 192.0.2.{1,2}':0 198.51.100.1' '[2001:db8::'{1,2}']:0 [2001:db8:1::1]'
}

from_host()
{
	printf "$1 %s:$2\n" '198.51.100.1:0 192.0.2.'{1,2} '[2001:db8:1::1]:0 [2001:db8::'{1,2}']'
}

from_lan()
{
	printf "$1 %s:$2\n" '203.0.113.1:0 192.0.2.'{1,2} '[2001:db8:2::1]:0 [2001:db8::'{1,2}']'
}

# talks 'FIRST SECOND' WAY PROTOCOL PORT [-x COMMAND]: talk says so, in both families.
talks()
{
	local flows got

	mapfile -t flows < <("$2" "$3" "$4")
	got=$(talk "${@:5}" "${flows[@]}") && [[ $got == "$1 $1" ]] && return
	echo "wanted '$1' twice and got '$got' for: ${*:2}"
	return 1
}
