#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The units under Debian's systemd, from the root $SYSTEMD. It is process 1 of a namespace,
# with its own targets and no service but ours.

load ../helpers
load ../network

setup()
{
	local file libraries

	[[ ${SYSTEMD-} ]] || skip 'tools/testing/run fetches systemd'
	common_setup
	libraries=$SYSTEMD/usr/lib/x86_64-linux-gnu
	loader=("$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$libraries/systemd")
	export STATE_DIRECTORY=$PWD/lib/amq
	mkdir -p lib units/sysinit.target.wants
	cp "$SYSTEMD"/usr/lib/systemd/system/*.target units
	printf '[Unit]\nDefaultDependencies=no\nRequires=shutdown.target\nAfter=shutdown.target\n' \
		>units/halt.target
	for file in "$TOP"/tools/packaging/*.{service.in,timer}; do
		sed "s|@BINDIR@|$(dirname "$(type -P amqctl)")|" "$file" \
			>"units/$(basename "$file" .in)"
	done
	ln -s ../amq.service units/sysinit.target.wants
}

teardown()
{
	[[ ! ${SYSTEMD-} ]] || cut_power
}

reaches()
{
	local try

	for ((try = 0; try < 60; try++)); do
		sleep 1
		init=$(pgrep -P "$holder") &&
			nsenter -t "$init" -m -p "${loader[@]}" "$SYSTEMD/usr/bin/systemctl" \
				is-active "$1" && return
	done
}

# No device comes up before that target.
boot()
{
	unshare --fork --pid --mount-proc --kill-child \
		sh -c 'mount --bind lib /var/lib && exec "$@"' - \
		env -i container=test SYSTEMD_UNIT_PATH="$PWD/units" \
		"${loader[@]}" "$SYSTEMD/usr/lib/systemd/systemd" --unit=multi-user.target 3>&- &
	holder=$!
	reaches network-pre.target
}

cut_power()
{
	kill -KILL "$init"
	wait "$holder" || :
	rm -rf /run/systemd
	common_teardown
	unload_dependents
	eventually rmmod amq
	modprobe xt_amq
}

@test "a power cut loses no ban that is a minute old, and a shutdown loses none" {
	boot
	amqctl batch <<<$'create bans --timeout 1h\nattach bans --drop\nadd bans 192.0.2.1'
	sleep 60
	cut_power
	boot
	delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"
	amqctl add bans 192.0.2.77
	kill -RTMIN+3 "$init"
	reaches halt.target
	cut_power
	boot
	answers bans 'yes yes' 192.0.2.1 192.0.2.77
}

@test "the timer takes in a list that has changed, and the boot puts the file in force" {
	boot
	echo 192.0.2.77 >list
	printf '[block bad]\nlist = list\n' >amq.conf
	amqctl apply amq.conf
	echo 192.0.2.1 >>list
	sleep 30
	delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"
	cut_power
	boot
	delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"
}
