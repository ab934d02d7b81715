#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# --pcap, on captures that are spelled here in hex, big-endian.

load ../helpers

FLOW4='tcp 192.0.2.1:40000 198.51.100.7:443'
FLOW6='udp [2001:db8::1]:53 [2001:db8::2]:5353'
SRC6=20010db8000000000000000000000001
IP4=450000280000400040060000c0000201c63364079c4001bb
IP6=6000000000081140${SRC6}20010db8000000000000000000000002003514e9
REPLY4=450000280000400040060000c6336407c000020101bb9c40
MACS=020000000001020000000002

# shellcheck disable=SC2001 # a pair at a time
unhex()
{
	printf %b "$(sed 's/../\\x&/g' <<<"${1// /}")"
}

# pcap LINKTYPE FRAME...: each frame was cut from one of 1,000 bytes.
pcap()
{
	local frame

	unhex "$(printf 'a1b2c3d4 00020004 %016x 0000ffff %08x' 0 "$1")"
	for frame in "${@:2}"; do
		unhex "$(printf '%016x %08x 000003e8' 0 $((${#frame} / 2)))$frame"
	done
}

# block TYPE BODY: of pcapng. The body is whole words.
block()
{
	local length=$((${#2} / 2 + 12))

	unhex "$(printf '%08x %08x %s %08x' "$1" $length "$2" $length)"
}

# pcapng LINKTYPE...: an interface of each type, each followed by $IP4.
pcapng()
{
	local type

	block 0x0a0d0d0a 1a2b3c4d00010000ffffffffffffffff
	for type; do
		block 1 "$(printf %04x00000000ffff "$type")"
		block 6 "$(printf %024x%08x%08x 0 24 24)$IP4"
	done
}

# holds CAPTURE FLOW...: it has those flows and no others.
holds()
{
	amqctl load ./f --key flow --seed 1 --allow-shrink --pcap "$1"
	amqctl test ./f "${@:2}"
	[[ $(amqctl list ./f --json | jq '.[0].count') == $(($# - 1)) ]]
}

@test "each link type gives the flows that the text form does" {
	local cooked=0000000100060200000000010000
	local cooked2=000000000001000100060200000000010000

	pcap 1 ${MACS}0800$IP4 ${MACS}86dd$IP6 >ethernet
	pcap 1 ${MACS}810000010800$IP4 ${MACS}88a800018100000286dd$IP6 >vlan
	pcap 101 $IP4 $IP6 >raw
	pcap 113 ${cooked}0800$IP4 ${cooked}86dd$IP6 >sll
	pcap 276 0800$cooked2$IP4 86dd$cooked2$IP6 >sll2
	pcap 0 00000002$IP4 0000001c$IP6 >loopback
	for capture in ethernet vlan raw sll sll2 loopback; do
		holds $capture "$FLOW4" "$FLOW6"
	done
}

@test "pcapng, gzip and standard input are read" {
	pcapng 228 228 >two.pcapng
	holds two.pcapng "$FLOW4"
	pcap 101 $IP6 | gzip | holds - "$FLOW6"
}

@test "--match picks the address, and a mapped one is no key" {
	pcap 101 $IP4 $IP6 "${IP6/$SRC6/00000000000000000000ffffc0000209}" >c
	run -0 amqctl load ./src --pcap c --match src
	[[ $output == *'2 entries, 1 packet without a key'* ]]
	amqctl load ./dst --pcap c --match dst
	[[ $(amqctl keys ./src | xargs) == '192.0.2.1 2001:db8::1' ]]
	[[ $(amqctl keys ./dst | xargs) == '198.51.100.7 2001:db8::2' ]]
}

@test "a reply is the same key only in a symmetric filter" {
	pcap 101 $IP4 $REPLY4 >both
	holds both "$FLOW4" 'tcp 198.51.100.7:443 192.0.2.1:40000'
	amqctl load ./g --key flow --symmetric --pcap both
	[[ $(amqctl list ./g --json | jq '.[0].count') == 1 ]]
}

@test "packets without a key are counted and reported" {
	local ip=${MACS}0800

	# ARP's type, a later fragment, and cuts in the ports, a tag and the MACs.
	pcap 1 ${MACS}0806$REPLY4 "$ip${REPLY4/4000/0001}" "$ip${REPLY4%??}" \
		${MACS}810000 0200 $ip$IP4 >c
	run -0 holds c "$FLOW4"
	[[ $output == *'1 entry, 5 packets without a key'* ]]
}

@test "a capture in which no packet has a key is refused by every command" {
	pcap 1 ${MACS}0806$REPLY4 >c
	amqctl create ./f
	refused 'no entries' amqctl add ./f --pcap c
	refused 'no entries' amqctl test ./f --pcap c
	refused 'no entries' amqctl exempt ./f --pcap c
}

@test "a capture that cannot be read to its end is refused, and loads nothing" {
	local load=(amqctl load ./f --pcap)

	amqctl load ./f - <<<203.0.113.1
	pcap 101 $IP4 $IP6 | head -c -1 >short
	refused 'cut off or damaged after 1 packet' "${load[@]}" short
	pcap 101 $IP4 $IP6 | gzip | head -c -4 >short.gz
	refused 'gzip stream is cut off' "${load[@]}" short.gz
	pcapng 228 1 >mixed
	refused 'mixes link types' "${load[@]}" mixed
	pcap 105 $IP4 >wireless
	refused '802.11' "${load[@]}" wireless
	refused 'as a pcap or pcapng capture' "${load[@]}" - <<<192.0.2.1
	refused 'No such file' "${load[@]}" absent
	refused 'Is a directory' "${load[@]}" .
	[[ $(amqctl keys ./f) == 203.0.113.1 ]]
}
