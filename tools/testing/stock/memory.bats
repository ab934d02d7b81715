# SPDX-License-Identifier: GPL-2.0
# What must work, or change nothing, when memory is short.

load ../helpers

GROUP=/sys/fs/cgroup/amq-short

setup_file()
{
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $GROUP
	echo 8M >$GROUP/memory.max
}

teardown_file()
{
	rmdir $GROUP
}

short_of_memory()
(
	echo $BASHPID >$GROUP/cgroup.procs
	exec "$@"
)

@test "flush needs no memory for a second table" {
	local kind

	for kind in exact block; do
		amqctl create $kind --kind $kind --capacity 12M
		amqctl add $kind 192.0.2.1 198.51.100.0/24 203.0.113.1
		amqctl exempt $kind - <<<192.0.2.7
		short_of_memory amqctl flush $kind
		answers $kind 'no no no' 192.0.2.1 198.51.100.1 203.0.113.1
		has $kind count=0 ranges=0 exemptions=1 capacity=12000000
	done
}

@test "a timed filter that is flushed in place takes bans again, and saves them" {
	amqctl create f --kind timed --capacity 1M
	amqctl add f 192.0.2.1 198.51.100.0/24 2001:db8::1
	short_of_memory amqctl flush f
	amqctl add f 203.0.113.1
	amqctl save f saved
	answers ./saved 'no no no yes' 192.0.2.1 198.51.100.1 2001:db8::1 203.0.113.1
	has f count=1
}

@test "one edit needs little memory, however large the filter" {
	awk 'BEGIN { print "192.0.2.1"; for (i = 0; i < 300000; i++)
		printf "2001:db8:%x:%x::1\n", i / 65536, i % 65536 }' | amqctl load f -
	amqctl exempt f --add 10.0.0.0/9
	amqctl attach f --drop
	short_of_memory amqctl del f 192.0.2.1 2001:db8::1
	short_of_memory amqctl add f 2001:db8::2 10.0.0.0/8
	short_of_memory amqctl test f 10.128.0.0/9
	same 10.0.0.0/9 "$(short_of_memory amqctl exempt f)"
	answers f 'no no yes' 192.0.2.1 2001:db8::1 2001:db8::2
}
