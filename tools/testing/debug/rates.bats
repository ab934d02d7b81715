#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Bans by rate, with both CPUs sending at once.

load ../helpers
load ../network

# The table has room for 750 sources, and meets 16,000.
@test "in a flood of forged sources the heavy senders are banned, and nobody else" {
	amqctl create bans --timeout 1h
	amqctl attach bans --hook ingress --dev wan --add --over 30/h --memory 32Ki
	flood 30 8000
	amqctl keys bans >banned
	echo "# banned: $(wc -l <banned) of 40" >&3
	run -1 grep -vE '^(198\.18\.2\.|2001:db8::c612:2)' banned
	(($(wc -l <banned) >= 39))
	amqctl top --json | jq -e 'length == 100 and all(.packets <= 60) and .[38].packets > 30'
	amqctl detach bans
}
