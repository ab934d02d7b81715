#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The folders that earlier releases' amq-state wrote.

load ../helpers

STATES=$TOP/tools/testing/states

setup()
{
	common_setup
	export STATE_DIRECTORY=$PWD/state
	ip -batch - <<<$'link add one type veth\nlink add two type veth'
}

# A new module has restored nothing, whatever the test before it did.
teardown()
{
	ip -batch - <<<$'link del one\nlink del two'
	common_teardown
	unload_dependents
	eventually rmmod amq
	modprobe xt_amq
}

# described RELEASE MEMBERS: the filters have all that the release said of them,
# but for those members. Memory and speed are no part of what is saved.
described()
{
	# A later jq keeps 64.0 apart from 64, until it has done a sum with it.
	local kept="del(.bytes, .backend, $2) | (.. | numbers) += 0"

	diff <(jq -cS "$kept" "$STATES/$1/filters") \
		<(amqctl list --json | jq -cS --slurpfile old "$STATES/$1/filters" '
		def like($old): if type == "object" then
			with_entries(.key as $key | select($old // {} | has($key)) |
				.value |= like($old[$key]))
		elif type == "array" then [range(length) as $i | .[$i] | like($old[$i])]
		else . end;
		sort_by(.name) | like($old)[] | '"$kept")
}

@test "the folder of 51b4baf restores whole, with its files' times as load times" {
	cp -r "$STATES/51b4baf/state" .
	touch -d @1000000000 state/*.amq
	amq-state restore
	described 51b4baf .loaded
	same '[1000000000]' "$(amqctl list --json | jq -c 'map(.loaded) | unique')"
	"$STATES/contents" | diff "$STATES/51b4baf/contents" -
}

@test "the folder of 1d87de7 restores whole, and is saved with the same commands" {
	cp -r "$STATES/1d87de7/state" .
	amq-state restore
	described 1d87de7 .bits_per_key
	"$STATES/contents" | diff "$STATES/1d87de7/contents" -
	amqctl ipset save ipset | diff "$STATES/1d87de7/ipset" -
	same '[null]' "$(amqctl keys timed --json | jq -c 'map(.expires) | unique')"

	STATE_DIRECTORY=again amq-state save
	diff <(cd "$STATES/1d87de7/state" && grep '' -- *.conf) \
		<(cd again && grep '' -- *.conf | sed -E 's/(:loaded [0-9]+) [0-9]+$/\1/')
}

@test "without their snapshots, filters of each kind come back empty and attached" {
	mkdir state
	cp "$STATES"/1d87de7/state/*.conf state
	run -1 amq-state restore
	described 1d87de7 '.loaded, .count, .ranges, .exemptions, .bits_per_key, .load_factor, .fpr,
		.fpr_at_capacity'
	same '[0]' "$(amqctl list --json | jq -c 'map(.count) | unique')"
}
