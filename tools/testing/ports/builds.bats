# SPDX-License-Identifier: GPL-2.0
# The modules build without a warning, even with the kernel's extra ones.

load ../helpers

# builds KERNEL MACHINE: MACHINE is readelf's name for the processor.
builds()
{
	local kernel

	kernel=$("$TOP/tools/vm/kernel" "$1")
	run -0 make -s -j"$(nproc)" -C "$TOP" modules KDIR="$kernel/build" \
		MODDIR="$PWD" AMQ_TESTING=y W=1
	# Headers without a vmlinux say so, for any module.
	run -1 grep -v -e '^Skipping BTF generation' -e '^$' <<<"$output"
	readelf -h amq.ko | grep "Machine: .*$2"
}

@test "Linux 5.10" {
	builds 5.10 X86-64
}

@test "the newest kernel, with PREEMPT_RT" {
	builds newest-rt X86-64
}

@test "Linux 6.1 for arm64" {
	builds 6.1-arm64 AArch64
}

@test "the newest kernel for arm64" {
	builds newest-arm64 AArch64
}

@test "Linux 6.1 for 32-bit ARM" {
	builds 6.1-armhf ARM
}

@test "Linux 6.1 for 32-bit x86" {
	builds 6.1-i386 80386
}
