#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the other tests need of tools/vm/run. With --parallel, QEMU fails this.

load ../helpers

@test "one CPU can patch a static key while the other runs through it" {
	local key=/proc/sys/kernel/sched_schedstats

	# Each byte wakes a process, and the scheduler then passes the key.
	taskset -c 1 bash -c 'until [[ -e over ]]; do echo; done | dd bs=1 of=bytes' &
	eventually test -s bytes
	taskset -c 0 bash -ec "for n in {1..200}; do echo 1 >$key; echo 0 >$key; done"
	: >over
	wait $!
}
