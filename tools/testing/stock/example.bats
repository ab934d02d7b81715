#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The example module, which calls amq as any other module would.

load ../helpers

teardown()
{
	[[ ! -d /sys/module/amq_example ]] || rmmod amq_example
	common_teardown
}

# bats test_tags=short
@test "a module shares its filters with amqctl, and holds them until it goes" {
	amqctl load blocked - <<<198.51.100.0/24
	modprobe amq_example

	run -0 amqctl keys admitted
	[[ $output == $'192.0.2.1\n192.0.2.2' ]]
	run -0 amqctl list blocked --json
	[[ $output == *'"lookups": 10,'* && $output == *'"hits": 2,'* ]]
	run -0 dmesg
	[[ $output == *'198.51.100.7 is the first to be blocked'* ]]
	[[ $output == *'192.0.2.3 is new'*'2 visitors stay'* ]]

	refused "module holds" amqctl destroy blocked
	rmmod amq_example
	amqctl destroy blocked
	amqctl test admitted 192.0.2.2
}
