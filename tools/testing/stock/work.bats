#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Work that must not be done under load. The kernel's function tracer shows who does what,
# so nothing here is timed. It patches the kernel's code: see docs/contributing.md.
# bats file_tags=traced

load ../helpers
load ../network

TRACER=/sys/kernel/tracing

teardown()
{
	echo nop >$TRACER/current_tracer
	umount $TRACER
	common_teardown
}

# trace FUNCTION...: from now on, $TRACER/trace has a line for each call, with its process.
trace()
{
	mount -t tracefs tracefs $TRACER
	echo "$@" >$TRACER/set_ftrace_filter
	echo function >$TRACER/current_tracer
	: >$TRACER/trace
}

@test "while bans expire every second, no add, test, list or metrics walks a large table" {
	local n

	amqctl create bans --timeout 1h --capacity 100k
	amqctl attach bans --drop
	trace timed_sweep amq_snapshot_encode
	for n in {1..9}; do
		echo "add bans 192.0.2.$n --timeout $n"
	done | amqctl batch
	for n in {11..14}; do
		sleep 1
		amqctl batch <<-END >/dev/null
		add bans 192.0.2.$n
		test bans 192.0.2.$n
		list
		metrics
		END
	done
	same 0 "$(grep -c amqctl- $TRACER/trace)"
	grep -q 'kworker.*timed_sweep' $TRACER/trace
}

# A packet calls timed_renew() whenever it has taken the lock.
@test "only the forged packets that a trap has room for take its lock" {
	amqctl create trap --key flow --timeout 1h --capacity 100
	amqctl attach trap --add
	trace timed_renew
	traffic -p -n 1000 "${FLOWS[0]}"
	same 100 "$(grep -c timed_renew $TRACER/trace)"
	has trap count=100 refused=900
}
