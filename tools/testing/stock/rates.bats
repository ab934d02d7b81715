#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Bans by rate, on live packets. debug/rates.bats has a flood on two CPUs at once.

load ../helpers
load ../network
load ../hooks
load ../router

teardown()
{
	clear_network
}

# bats test_tags=short
@test "a source is banned at its first packet past the rate, and logged, at each hook" {
	local hook

	for hook in prerouting ingress xdp; do
		amqctl batch <<-END
		create bans --timeout 1h
		exempt bans --add 192.0.2.2
		attach bans --hook $hook --dev wan --add --over 5/h --port udp/9 --log
		attach bans --hook $hook --dev wan --drop
		END
		dmesg -C
		delivers '5/5 5/5 5/5' -n 5 "${SOURCES[@]::3}"
		traffic -n 9 'udp 192.0.2.3:1 198.51.100.1:10'
		has bans count=0
		delivers '0/2 2/2 0/2 2/2' -n 2 "${SOURCES[@]}"
		same '192.0.2.1 2001:db8::1' "$(amqctl keys bans | xargs)"
		run -0 dmesg
		[[ ${#lines[@]} == 2 && $output == *'amq bans: '*'SRC=192.0.2.1 '*SRC=2001:0db8:* ]]
		same 'bans 192.0.2.1 7 bans 2001:db8::1 7 bans 2001:db8::2 2' \
			"$(amqctl top --json | jq -r 'map(.name, .source, .packets) | join(" ")')"
		common_teardown
	done
}

@test "sources are counted by the filter's prefix, and anew in each period" {
	amqctl create bans --timeout 1h --prefix 24,64
	amqctl attach bans --add --over 5/h --memory 64Ki
	traffic -n 3 "${SOURCES[@]}"
	same '192.0.2.0/24 2001:db8::/64' "$(amqctl keys bans | xargs)"
	[[ $(amqctl top bans) == *' 6  192.0.2.0/24 '*' 6  2001:db8::/64 '* ]]
	has bans over=5 period=3600 memory=65536

	amqctl batch <<<$'attach bans --add --over 6/s\nflush bans'
	for _ in 1 2; do
		traffic -n 3 "${SOURCES[@]}"
		sleep 1
	done
	sleep 1
	has bans count=0
	same '[]' "$(amqctl top --json)"
}

@test "a server that the host downloads from is not counted" {
	make_router
	amqctl create bans --timeout 1h
	amqctl attach bans --add --over 1/h --spare-replies
	talks 'both both' from_host tcp 80
	has bans count=0
	talks 'both both' to_host tcp 80
	has bans count=4
}

@test "a rate that cannot work is refused by name" {
	amqctl create bans --timeout 1h
	refused '--over needs --add' amqctl attach bans --drop --over 30/m
	refused 'works only at prerouting' amqctl attach bans --hook output --add --over 30/m
	refused 'such as 30/m' amqctl attach bans --add --over 30
	refused 'the period' amqctl attach bans --add --over 30/x
	refused '--memory of 4 KiB' amqctl attach bans --add --over 30/m --memory 100
	refused '--over goes with' amqctl attach bans --add --memory 1M
	refused 'no attachment with --over' amqctl top bans
}
