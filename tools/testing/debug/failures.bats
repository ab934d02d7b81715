#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The paths that give up half way. A leak or a bad access on one of them fails
# the whole run, when tools/vm/run has unloaded the module and scanned.

load ../helpers

# The programs work in namespaces of their own.
teardown()
{
	:
}

@test "each allocation of each command can fail, and the contents stay" {
	run -0 starve
	echo "# ${lines[-1]}" >&3
}

@test "refused requests, uploads and snapshots leave nothing behind" {
	requests missized unknown impossible
	uploads disorder incomplete abandoned foreign
	damage fields
	limits names keys shapes ranges staged memory
}

@test "a filter is saved when no 64 KiB of memory lie together" {
	local fail=/sys/kernel/debug/fail_page_alloc

	addresses 0 1000 | amqctl load f - --capacity 100k
	amqctl save f whole
	echo 4 >$fail/min-order
	echo N >$fail/ignore-gfp-wait
	echo Y >$fail/task-filter
	echo 1000 >$fail/times
	echo 100 >$fail/probability
	run bash -c 'echo 1 >/proc/self/make-it-fail && exec amqctl save f pieces'
	echo 0 >$fail/probability
	# Each failure takes one off.
	(($(<$fail/times) < 1000))
	amqctl destroy f
	cmp whole pieces
}

@test "killing amqctl in an upload frees it, and keeps the old contents" {
	uploads killed
}

@test "a namespace goes with its filters and attachments" {
	uploads namespace-exit
}

@test "the module unloads with filters and a staged upload, once nothing is attached" {
	uploads unload
}
