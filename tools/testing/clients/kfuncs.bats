#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The one recipe that runs a compiler, which is too slow to do in every guest.

load ../helpers
load ../network
load ../hooks

teardown()
{
	clear_network
	eventually rmmod amq_bpf
}

@test "the sample is compiled and loaded as the docs say" {
	ln -s "$TOP"/{kmod,samples} .
	amqctl load bad - <<<"$LISTED"
	follow kernel-api 'From BPF programs'
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
}
