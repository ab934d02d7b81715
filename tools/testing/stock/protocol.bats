#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The netlink protocol, spoken directly by the programs in ../programs. They
# check the error number and the extended ack of each refusal.

load ../helpers

# The programs work in namespaces of their own.
teardown()
{
	:
}

# bats test_tags=short
@test "a missing, repeated, missized, misplaced or unknown attribute is refused" {
	requests missing repeated missized misplaced unknown
}

@test "a request that cannot be met gets its error number and a reason" {
	requests impossible
}

@test "one socket has the turn, until it gives it up or is closed" {
	requests turns
}

@test "every command needs CAP_NET_ADMIN in the initial user namespace" {
	requests unprivileged user-namespace
}

# bats test_tags=short
@test "an upload goes in order, to its end, and belongs to its socket" {
	uploads disorder incomplete abandoned foreign
}

@test "a dump shows each filter once while others go" {
	limits dump
}

@test "what is past a limit is refused by the limit's name" {
	limits names keys shapes ranges staged attachments filters
}

@test "a table too large for the caller's cgroup is refused, and nobody is killed" {
	limits memory
}

@test "a snapshot cut short, extended or with any bit changed is refused" {
	damage lengths bits
}

@test "impossible fields under a correct checksum are refused" {
	damage fields
}
