#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The released amqctl on this module, and this amqctl on the released module,
# which an upgrade leaves loaded. tools/testing/run builds the tree $RELEASED.

load ../helpers

setup()
{
	[[ ${RELEASED-} ]] || skip 'there is no history to take the release from'
	common_setup
	export STATE_DIRECTORY=$PWD/state
}

teardown()
{
	[[ ${RELEASED-} ]] || return 0
	common_teardown
	use_module
}

# use_module [FILE]: load that in place of the present one.
use_module()
{
	unload_dependents
	eventually rmmod amq
	if (($#)); then insmod "$1"; else modprobe xt_amq; fi
}

use_released_module()
{
	use_module "$RELEASED/build/modules/host/amq.ko"
}

# released CMD...: run it with the released amqctl.
released()
{
	PATH=$RELEASED/build:$PATH "$@"
}

# The inner bats must not take this one's helpers for its own.
released_tests()
{
	env -i PATH="${PATH//"$BATS_LIBEXEC:"/}" AMQ_GUEST="$AMQ_GUEST" \
		bats --tap "$RELEASED"/tools/testing/cli >out || { cat out; return 1; }
	[[ $(grep -c '^ok' out) == 23 ]]
}

make_filters()
{
	amqctl load bad - <<<$'192.0.2.0/24\n2001:db8::1'
	amqctl exempt bad - <<<192.0.2.7
	amqctl attach bad --dev wan --mark 0x10/0xf0
	amqctl create seen --key flow --lifetime 1h
	amqctl attach seen --first-seen --count
	amqctl attach bad --drop
}

described()
{
	released amqctl list --json | jq 'sort_by(.name) | del(.[].loaded, .[].bytes)'
}

@test "the released amqctl passes its tests on this module" {
	released released_tests
}

@test "the released amqctl is shown no later kind or attachment" {
	amqctl create bans --timeout 1h
	amqctl create seen --lifetime 1h
	amqctl attach seen --add
	amqctl attach seen --count
	amqctl attach seen --hook output --count
	amqctl attach seen --dev a --invert --count
	amqctl attach seen --dev b --match either --count
	amqctl attach seen --dev c --pass --force
	same '[["seen","count"]]' "$(described | jq -c 'map([.name, .attachments[].action])')"
}

@test "this amqctl passes them on the released module" {
	use_released_module
	released_tests
}

@test "the released module is asked for no other hook than its own" {
	use_released_module
	amqctl create f
	amqctl attach f --hook prerouting --count
	for option in '--hook output' --invert --log '--match either'; do
		# shellcheck disable=SC2086 # a list of words
		refused 'too old' amqctl attach f $option --count
	done
	refused 'too old' amqctl attach f --pass
	refused 'too old' amqctl detach f --hook output
	amqctl detach f --hook prerouting
}

@test "this amq-state saves from the released module, and restores to either" {
	use_released_module
	make_filters
	before=$(described)
	"$TOP/tools/packaging/amq-state" save
	use_released_module
	"$TOP/tools/packaging/amq-state" restore
	[[ $(described) == "$before" ]]
	use_module
	"$TOP/tools/packaging/amq-state" restore
	[[ $(described) == "$before" ]]
	answers bad 'yes no yes' 192.0.2.1 192.0.2.7 2001:db8::1
}

@test "what the released amq-state saved comes back whole" {
	use_released_module
	released make_filters
	before=$(described)
	released "$RELEASED/tools/packaging/amq-state" save
	use_module
	"$TOP/tools/packaging/amq-state" restore
	[[ $(described) == "$before" ]]
	answers bad 'yes no yes' 192.0.2.1 192.0.2.7 2001:db8::1
}
