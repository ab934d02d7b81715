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

@test "the status of del says whether the key is gone" {
	local status=0

	awk 'BEGIN { print "192.0.2.1"; for (i = 0; i < 300000; i++)
		printf "2001:db8:%x:%x::1\n", i / 65536, i % 65536 }' | amqctl load f -
	short_of_memory amqctl del f 192.0.2.1 || status=$?
	answers f "$( ((status)) && echo yes || echo no)" 192.0.2.1
}
