#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# For a longer run, or another seed:
#
#	tools/vm/run --kernel debug -- env STRESS_SECONDS=120 STRESS_SEED=2 \
#		bats tools/testing/debug/stress.bats

load ../helpers
load ../network

# repeat COMMAND...: run amqctl with each in turn, until the race is over.
repeat()
{
	local command

	until [[ -e over ]]; do
		for command; do
			# shellcheck disable=SC2086 # a list of words
			amqctl $command >/dev/null || return
			echo "$command" >>commands
		done
	done
}

everything()
{
	local jobs=() job status=0

	repeat 'load live held --allow-shrink' 'swap spare live' \
		'add live 198.51.100.99' 'del live 198.51.100.99' &
	jobs+=($!)
	repeat 'save cuckoo ./saved' 'test ./saved --quiet --file held' \
		'test live --quiet --file held' &
	jobs+=($!)
	repeat 'attach live --drop' 'attach seen --first-seen --count' \
		'detach seen' &
	jobs+=($!)
	race "$@" >counts || status=$?
	: >over
	for job in "${jobs[@]}"; do
		wait "$job" || status=$?
	done
	return "$status"
}

@test "no held key is missed while everything changes at once" {
	local seconds=${STRESS_SECONDS:-10} seed=${STRESS_SEED:-1} commands

	modprobe amq_stress
	race prepare >held
	amqctl create seen --key flow --lifetime 1s
	amqctl attach live --drop

	# The first source is not held, and the second is.
	export -f repeat everything
	run -0 --separate-stderr traffic -p -x "everything $seconds $seed" \
		"${SOURCES[@]:0:2}"
	mapfile commands <commands
	echo "# seed $seed: $(<counts), ${#commands[@]} runs of amqctl," \
		"packets delivered: $output" >&3
	[[ $output =~ ^([1-9][0-9]*)/([0-9]+)\ 0/[1-9][0-9]*$ ]]
	((BASH_REMATCH[1] == BASH_REMATCH[2]))
}
