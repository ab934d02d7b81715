# SPDX-License-Identifier: GPL-2.0
# What the tests of the hooks share, on top of network.bash.

LISTED=$'192.0.2.1\n2001:db8::1'

# A test makes its own bridge, VLANs and rules, and these are their names.
clear_network()
{
	nft flush ruleset
	common_teardown
	ip -force -batch - 2>/dev/null <<-END || :
	link del br0
	link del wan.10
	link set wan xdpdrv off
	link set wan xdpgeneric off
	$(link_up wan)
	$(link_up lan)
	END
}

# The hosts keep one address, so the bridge must not learn it, or have it.
bridge_them()
{
	ip -batch - <<-END
	link add br0 up type bridge mcast_snooping 0
	link set wan address 02:00:00:00:00:02 master br0
	link set lan address 02:00:00:00:00:03 master br0
	link set wan type bridge_slave learning off
	END
}

# Frames with the tags 10 and 20 are for the host, as are those with 10 alone.
add_vlans()
{
	ip -batch - <<-END
	link add wan.10 link wan type vlan id 10
	$(link_up wan.10)
	link add wan.20 link wan.10 type vlan id 20
	$(link_up wan.20)
	END
}

# After this, the flows of FORWARDED skip every hook after ingress.
offload_flows()
{
	ip route replace 192.0.2.0/24 dev wan
	ip route replace 2001:db8::/64 dev wan
	nft 'table inet fast {
		flowtable f { hook ingress priority -500; devices = { wan, lan }; }
		chain c { type filter hook forward priority 0; udp dport 9 flow add @f; }; }'
	delivers '3/3 3/3 3/3 3/3' -n 3 -i "${FORWARDED[@]}"

	amqctl load late - <<<"$LISTED"
	amqctl attach late --drop
	delivers '1/1 1/1 1/1 1/1' -i "${FORWARDED[@]}"
}

# drop_marked FAMILY HOOK: a chain that drops the packets with bit 1.
drop_marked()
{
	nft "table $1 t { chain c { type filter hook $2; meta mark & 1 == 1 drop; }; }"
}

matched()
{
	[[ $(amqctl list "$1") == *": $2 of "* ]] && return
	echo "wanted $2 matches in: $(amqctl list "$1")"
	return 1
}

# These take "where", the options of attach; "send", the arguments of traffic, for four
# flows of which the first and third are listed; and "listed", those two addresses.
# shellcheck disable=SC2154
drops_and_passes()
{
	amqctl batch <<-END
	create f
	create good
	add f ${listed[*]}
	add good ${listed[0]}
	attach f $where --count
	END
	delivers '1/1 1/1 1/1 1/1' "${send[@]}"
	matched f 2
	amqctl batch <<<"attach f $where --invert --drop --force"
	delivers '1/1 0/1 1/1 0/1' "${send[@]}"
	amqctl batch <<<"detach f"$'\n'"attach f $where --match either --drop"
	delivers '0/1 1/1 0/1 1/1' "${send[@]}"
	amqctl batch <<-END
	detach f
	attach f $where --drop
	attach good $where --pass
	END
	delivers '1/1 1/1 0/1 1/1' "${send[@]}"
	matched good 1
	matched f 1
}

# It also needs a rule that drops what is marked.
# shellcheck disable=SC2154
marks_logs_and_adds()
{
	amqctl batch <<-END
	detach good
	create added --timeout 1h
	create seen --lifetime 1h
	attach f $where --mark 1/1 --log
	attach added $where --add
	attach seen $where --first-seen --count
	END
	dmesg -C
	delivers '0/2 2/2 0/2 2/2' -n 2 "${send[@]}"
	run -0 dmesg
	[[ ${#lines[@]} == 4 && $output == *"amq f: "*"=${listed[0]} "*"amq f: "*=2001:0db8:* ]]
	answers added 'yes yes' "${listed[@]}"
	matched seen 4
}

# make_sample ID: write sample.o, the sample as compiled for that filter. A compiler
# is slow in a guest, so the number takes the place of one that the host compiled in.
make_sample()
{
	local bytes

	printf -v bytes '\\x%02x' $(($1 & 255)) $(($1 >> 8 & 255)) $(($1 >> 16)) 0
	LC_ALL=C sed "s/ZYXW/$bytes/g" "$TOP/build/amq_sample.bpf.o" >sample.o
	modprobe amq_bpf
}
