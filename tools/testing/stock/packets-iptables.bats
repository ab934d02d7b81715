#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The match and the target, on live traffic.

load ../helpers
load ../network

# A test sets $backend before it makes a rule.
teardown()
{
	[[ ! ${backend-} ]] || rules "$backend"
	common_teardown
}

# The packets that each rule matched, for IPv4 and then for IPv6.
matched()
{
	local line got=()

	while read -r line; do
		[[ $line =~ ^\[([0-9]+):.*-A ]] && got+=("${BASH_REMATCH[1]}")
	done < <("iptables-$backend-save" -c; "ip6tables-$backend-save" -c)
	same "$1" "${got[*]}"
}

drops_what_is_listed()
{
	amqctl load src - <<<$'192.0.2.1\n2001:db8::1'
	amqctl load dst - <<<$'198.51.100.2\n2001:db8:1::2'
	printf '%s\n' "${FLOWS[0]}" "${FLOWS[2]}" | amqctl load flow - "${FLOW_SHAPE[@]}"
	rules "$backend" \
		'-A INPUT -m amq --match-filter src src -j DROP' \
		'-A INPUT -m amq --match-filter dst dst -j DROP' \
		'-A INPUT -m amq --match-filter flow flow -j DROP' \
		'-A FORWARD -m amq --match-filter src src -j DROP'
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	delivers '0/2 2/2 0/2 2/2' -n 2 "${DESTINATIONS[@]}"
	delivers '0/3 3/3 0/3 3/3' -n 3 -s options "${FLOWS[@]}"
	delivers '0/4 4/4 0/4 4/4' -n 4 -i "${FORWARDED[@]}"
	matched '1 2 3 4 1 2 3 4'
}

survives_save_and_restore()
{
	local name=$'-t#\'"\\$%s' quoted=$'"-t#\\\'\\"\\\\$%s"' wanted

	wanted=("-A INPUT -m amq --match-filter $quoted src"
		"-A INPUT -m amq ! --match-filter $quoted dst -j ACCEPT"
		"-A INPUT -m amq --first-seen $quoted src -j AMQ --add-filter $quoted dst")
	amqctl create --kind block -- "$name"
	rules "$backend" "${wanted[@]}"
	"iptables-$backend-save" >saved
	same "$(printf '%s\n' "${wanted[@]}")" "$(grep ^-A saved)"
	"iptables-$backend-restore" saved
	run -1 "iptables-$backend" -C INPUT -m amq --match-filter "$name" dst
	"iptables-$backend" -C INPUT -m amq --match-filter "$name" src
	"ip6tables-$backend" -D INPUT -m amq --first-seen "$name" src \
		-j AMQ --add-filter "$name" dst
	rules "$backend"
	amqctl destroy -- "$name"
}

# bats test_tags=short
@test "iptables-nft drops a listed source, destination, flow and forwarded source" {
	backend=nft
	drops_what_is_listed
}

@test "iptables-legacy drops a listed source, destination, flow and forwarded source" {
	backend=legacy
	drops_what_is_listed
}

@test "iptables-nft saves, restores, checks and deletes rules with an odd name" {
	backend=nft
	survives_save_and_restore
}

@test "iptables-legacy saves, restores, checks and deletes rules with an odd name" {
	backend=legacy
	survives_save_and_restore
}

@test "a packet without a key matches no rule, and gets past no inverted one" {
	local match='-A FORWARD -m amq --match-filter f flow'

	backend=nft
	printf '%s\n' "${FORWARDED[0]}" "${FORWARDED[2]}" | amqctl load f - "${FLOW_SHAPE[@]}"
	rules nft "$match -j DROP"
	delivers '0/1 1/1 0/1 1/1' -i -s split "${FORWARDED[@]}"
	delivers 0/1 -i -s hidden "${FORWARDED[2]}"
	rules nft "${match/--match/! --match} -j DROP"
	delivers '1/1 0/1 1/1 0/1' -i "${FORWARDED[@]}"
	delivers '0/1 0/1' -i -s split "${FORWARDED[0]}" "${FORWARDED[2]}"
	matched '1 1'
}

@test "the target adds a source, and goes on to the next rule" {
	backend=nft
	amqctl create f --lifetime 1h --seed 1
	rules nft '-A INPUT -j AMQ --add-filter f src' '-A INPUT -j DROP'
	delivers '0/1 0/1' "${SOURCES[0]}" "${SOURCES[2]}"
	run -1 amqctl test f 192.0.2.{1,2} 2001:db8::{1,2}
	same $'192.0.2.1\tmaybe 192.0.2.2\tno 2001:db8::1\tmaybe 2001:db8::2\tno' "${lines[*]}"
}

@test "--first-seen matches one packet of each of 1,000 flows, and again once they lapse" {
	local thousand=(-p -n 500 "${FLOWS[0]}" "${FLOWS[2]}")

	backend=nft
	amqctl create long "${FLOW_SHAPE[@]}" --lifetime 1h
	amqctl create short "${FLOW_SHAPE[@]}" --lifetime 1s
	rules nft '-A INPUT -m amq --first-seen short flow' \
		'-A INPUT -m amq --first-seen long flow -j DROP'
	delivers '0/500 0/500' "${thousand[@]}"
	sleep 2.5
	delivers '500/500 500/500' "${thousand[@]}"
	matched '1000 500 1000 500'
}

@test "a rule keeps its filter, which can go at once after it, 100 times in a row" {
	backend=nft
	amqctl create f
	iptables-nft -A INPUT -m amq --match-filter f src
	refused 'iptables rule holds' amqctl destroy f
	# bats traces each command of its own shell, which is slow.
	bash -ec 'for i in {1..100}; do
		iptables-nft -D INPUT 1
		amqctl destroy f
		amqctl create f
		iptables-nft -A INPUT -m amq --match-filter f src
	done'
}

@test "a rule that could not work is refused with the cause" {
	local rule=(iptables-nft -A INPUT -m amq)

	amqctl create f
	run -1 "${rule[@]}" --match-filter g src
	[[ $output == *'no such filter: g'* ]]
	run -1 "${rule[@]}" --match-filter f flow
	[[ $output == *'needs a filter of flow keys'* ]]
	run -1 "${rule[@]}" --first-seen f src
	[[ $output == *'only to a window, block or bloom'* ]]
	refused 'src, dst or flow' "${rule[@]}" --match-filter f
	refused 'cannot be inverted' "${rule[@]}" ! --first-seen f src
	refused 'limit of 63' "${rule[@]}" --match-filter "$(printf %064d 0)" src
}
