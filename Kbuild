# SPDX-License-Identifier: GPL-2.0

# $(src) is relative to the source tree in some kernels and absolute in others.
amq-root := $(dir $(lastword $(MAKEFILE_LIST)))
ccflags-y := -I$(amq-root) -I$(amq-root)kmod

# Outside a kernel tree Kconfig does not run, so its defaults are repeated here.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_AMQ := m
CONFIG_AMQ_X86_SIMD := $(if $(CONFIG_UML),,$(CONFIG_X86_64))
CONFIG_AMQ_NEON := $(if $(CONFIG_CPU_BIG_ENDIAN),,$(and $(CONFIG_ARM64),$(CONFIG_KERNEL_MODE_NEON)))
CONFIG_AMQ_EXTRA_HASHES ?= $(if $(CONFIG_CRYPTO_HASH2),y)
CONFIG_AMQ_XTABLES ?= $(if $(CONFIG_NETFILTER_XTABLES),m)
CONFIG_AMQ_BPF ?= $(if $(CONFIG_DEBUG_INFO_BTF_MODULES),m)
ccflags-$(CONFIG_AMQ_X86_SIMD) += -DCONFIG_AMQ_X86_SIMD=1
ccflags-$(CONFIG_AMQ_NEON) += -DCONFIG_AMQ_NEON=1
ccflags-$(CONFIG_AMQ_EXTRA_HASHES) += -DCONFIG_AMQ_EXTRA_HASHES=1
endif

# An earlier build leaves a NAME.mod.c beside each module.
amq-objects = $(filter-out %.mod.o, \
	$(patsubst $(amq-root)%.c,%.o,$(sort $(wildcard $(amq-root)$(1)/*.c))))

obj-$(CONFIG_AMQ) += amq.o

amq-y := kmod/main.o
amq-y += $(addprefix kmod/table/, algebra.o block.o bloom.o buckets.o cuckoo.o \
	exact.o fuse.o hash.o rate.o semisort.o table.o timed.o timed_clock.o \
	timed_lookup.o window.o)
amq-y += $(addprefix kmod/set/, edit.o map.o ranges.o ranges_edit.o set.o snapshot.o)
amq-y += $(addprefix kmod/core/, api.o filter.o hold.o names.o)
amq-y += $(addprefix kmod/netlink/, attach.o describe.o family.o keys.o \
	manage.o request.o staging.o top.o)
amq-y += $(addprefix kmod/packet/, attachment.o devices.o frame.o key.o list.o \
	log.o packet.o routed.o rule.o ruleset.o skb.o)
amq-$(CONFIG_AMQ_EXTRA_HASHES) += kmod/table/hash_extra.o
amq-$(CONFIG_AMQ_X86_SIMD) += $(addprefix kmod/table/simd/, simd.o avx2.o avx512.o)
amq-$(CONFIG_AMQ_NEON) += $(addprefix kmod/table/simd/, simd.o neon.o)
amq-$(CONFIG_AMQ_KUNIT_TEST) += $(call amq-objects,kunit)

obj-$(CONFIG_AMQ_XTABLES) += xt_amq.o
xt_amq-y := kmod/packet/xtables.o

obj-$(CONFIG_AMQ_BPF) += amq_bpf.o
amq_bpf-y := kmod/bpf/kfuncs.o kmod/bpf/main.o

CFLAGS_kmod/table/simd/avx2.o := -mavx2
CFLAGS_kmod/table/simd/avx512.o := -mavx512f -mavx512dq -mavx512vl
CFLAGS_REMOVE_kmod/table/simd/neon.o := -mgeneral-regs-only

# Distributions turn UBSAN on. Each of its calls spills the wide registers, which
# takes a frame past the limit. Some kernels want the path here, and some not.
ifndef CONFIG_KASAN
$(foreach o,avx2.o avx512.o,$(eval UBSAN_SANITIZE_$o := n) \
	$(eval UBSAN_SANITIZE_kmod/table/simd/$o := n))
endif

# The example, and the modules that tests load.
ifeq ($(AMQ_TESTING),y)
obj-m += samples/amq_example.o $(call amq-objects,tools/testing/modules)
CFLAGS_samples/amq_example.o := -I$(amq-root)kmod/include
fail-percpu-$(CONFIG_FAILSLAB) := -include $(amq-root)tools/testing/modules/fail_percpu.h
CFLAGS_kmod/core/filter.o := $(fail-percpu-y)
CFLAGS_kmod/packet/rule.o := $(fail-percpu-y)
endif
