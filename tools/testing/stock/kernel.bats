# SPDX-License-Identifier: GPL-2.0
# What is particular to amqctl on the kernel.

load ../helpers

# bats test_tags=short
@test "a filter built in the kernel and one built in a file are the same bytes" {
	local kind

	addresses 0 20000 >list
	for kind in block bloom cuckoo semisort exact; do
		for name in $kind ./$kind; do
			amqctl create "$name" --kind $kind --capacity 20k --seed 7
			amqctl add "$name" --file list
		done
		amqctl save $kind saved
		cmp saved $kind
	done
}

# bats test_tags=short
@test "a restored filter answers as its file does, through the vector path" {
	local backend=scalar

	grep -qw asimd /proc/cpuinfo && backend=neon
	grep -qw avx2 /proc/cpuinfo && backend=avx2
	grep -qw avx512vl /proc/cpuinfo && backend=avx512
	[[ $backend != scalar ]] || skip "this processor has no vector back end"
	addresses 0 10000 | amqctl load ./f - --kind block --fpr 5%
	addresses 5000 20480 >asked
	amqctl restore f f
	run -1 amqctl test ./f --file asked --count
	has f lookups=0
	cmp <(amqctl test f --file asked) <(amqctl test ./f --file asked)
	has f backend=$backend lookups=20480 vector_lookups=20480 hits="$output"
}

@test "an approximate filter drops only with --force" {
	amqctl create f --kind block --fpr 0.1%
	refused "in a million now, and 99" amqctl attach f --drop
	has f 'attachments=[]'
	amqctl attach f --drop --force
	amqctl metrics >out
	grep -qxF 'amq_attachment_packets_total{filter="f",hook="prerouting",dev="",action="drop",match="src",ports=""} 0' out
}

@test "a name that is not plain text is refused" {
	refused "printable ASCII" amqctl create $'a\nb'
	refused "printable ASCII" amqctl create ''
}

@test "a full disk leaves the old snapshot whole" {
	mkdir small
	mount -t tmpfs -o size=64k none small
	amqctl load small/f - <<<192.0.2.1
	amqctl create f --capacity 100k
	refused "no space" amqctl save f small/f
	answers small/f yes 192.0.2.1
	umount small
}

# A real-time caller gets to its next page fault before any worker runs.
# bats test_tags=short
@test "a caller past its cgroup's limit lives, even if it outruns the kernel's workers" {
	chrt --fifo 1 limits memory
}

@test "a caller without the right is told what to do" {
	refused "run amqctl as root" setpriv --bounding-set -net_admin amqctl list
}

# bats test_tags=short
@test "the module loads on first use, and its absence is explained" {
	local loader

	unload_dependents
	eventually rmmod amq
	read -r loader </proc/sys/kernel/modprobe
	echo /bin/false >/proc/sys/kernel/modprobe
	# Under Secure Boot it reads Y. To set it for real would last until the next boot.
	echo Y >signed
	mount --bind signed /sys/module/module/parameters/sig_enforce
	amqctl list 2>advice || :
	umount /sys/module/module/parameters/sig_enforce
	run -2 amqctl list
	echo "$loader" >/proc/sys/kernel/modprobe
	grep 'only signed modules.*mokutil --import /var/lib/dkms/mok.pub' advice
	[[ $output == *"not loaded"*"modprobe amq"* ]]
	amqctl create f
	modprobe xt_amq
}
