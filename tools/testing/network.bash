# SPDX-License-Identifier: GPL-2.0
# The network of the packet tests. The guest's own namespace is the router:
#
#	outside ---- wan [ 198.51.100.1, .2 ] lan ---- inside [ 203.0.113.1, .2 ]
#	                 [ 2001:db8:1::1, ::2 ]               [ 2001:db8:2::1, ::2 ]
#
# All links have one MAC address and no neighbour discovery, so the only
# packets that arrive are those of programs/traffic.c.

# shellcheck disable=SC2034 # for the tests

# Four flows each: one to list and one to leave, in IPv4 and then in IPv6.
SOURCES=('udp 192.0.2.'{1,2}':1000 198.51.100.1:9'
	 'udp [2001:db8::'{1,2}']:1000 [2001:db8:1::1]:9')
DESTINATIONS=('udp 192.0.2.2:1000 198.51.100.'{2,1}':9'
	      'udp [2001:db8::2]:1000 [2001:db8:1::'{2,1}']:9')
FLOWS=('udp 192.0.2.2:'{2000,2001}' 198.51.100.1:9'
       'udp [2001:db8::2]:'{2000,2001}' [2001:db8:1::1]:9')
FORWARDED=('udp 192.0.2.'{1,2}':1000 203.0.113.1:9'
	   'udp [2001:db8::'{1,2}']:1000 [2001:db8:2::1]:9')
OUTBOUND=('udp 0.0.0.0:0 203.0.113.'{2,1}':9' 'udp [::]:0 [2001:db8:2::'{2,1}']:9')

# With these, none of the tests' flows is a false positive.
FLOW_SHAPE=(--key flow --capacity 20k --fpr 1e-4 --seed 1)

# link_up DEV ADDRESS...: print the commands for ip -batch.
link_up()
{
	local dev=$1 address

	shift
	echo "link set $dev address 02:00:00:00:00:01 arp off addrgenmode none"
	echo "link set $dev up"
	for address; do
		echo "address add $address dev $dev"
	done
}

forward()
{
	echo "$1" >/proc/sys/net/ipv4/ip_forward
	echo "$1" >/proc/sys/net/ipv6/conf/all/forwarding
}

setup_file()
{
	ip -batch - <<-END
	netns add outside
	netns add inside
	link add wan type veth peer outside netns outside
	link add lan type veth peer inside netns inside
	$(link_up wan 198.51.100.{1,2}/24 2001:db8:1::{1,2}/64)
	$(link_up lan 203.0.113.254/24 2001:db8:2::fe/64)
	END
	link_up outside | ip -n outside -batch -
	link_up inside 203.0.113.{1,2}/24 2001:db8:2::{1,2}/64 | ip -n inside -batch -
	forward 1
}

teardown_file()
{
	forward 0
	ip -batch - <<<$'link del wan\nnetns del outside'
	# A test may have deleted it.
	[[ ! -e /run/netns/inside ]] ||
		ip -batch - <<<$'link del lan\nnetns del inside'
}

# delivers WANTED ARGUMENT...: what traffic prints.
delivers()
{
	local got

	got=$(traffic "${@:2}") && same "$1" "$got"
}

# counted NAME WANTED: PACKETS/MATCHED/KEYLESS of each attachment.
counted()
{
	local json field got=() counts pattern

	json=$(amqctl list "$1" --json) || return
	json=${json#*\"attachments\"}
	while [[ $json == *\{* ]]; do
		json=${json#*\{} counts=
		for field in packets matched keyless; do
			pattern="\"$field\": *([0-9]+)"
			[[ $json =~ $pattern ]] && counts+=/${BASH_REMATCH[1]}
		done
		got+=("${counts#/}")
	done
	same "$2" "${got[*]}"
}

# rules BACKEND RULE...: these replace the filter table of both families.
rules()
{
	local backend=$1 text

	shift
	printf -v text '%s\n' '*filter' "$@" COMMIT
	"iptables-$backend-restore" <<<"$text" &&
		"ip6tables-$backend-restore" <<<"$text"
}
