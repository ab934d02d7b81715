# SPDX-License-Identifier: GPL-2.0
#
# Userspace: the table code on its shim, amqctl, and the test programs.

BUILD ?= build
CFLAGS ?= -O2 -g

# NO_XDP=1 builds without libbpf, and so without "attach --hook xdp".
PACKAGES := libnl-genl-3.0 jansson libsodium zlib libmd libpcap $(if $(NO_XDP),,libbpf)
AMQ_CFLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -fno-strict-aliasing -MMD -MP \
	-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	$(if $(WERROR),-Werror) -I. -Ikmod -Iuapi -Itools/include -Itools/amqctl \
	$(PACKAGE_CFLAGS)
PACKAGE_CFLAGS := $(shell pkg-config --cflags $(PACKAGES) 2>/dev/null)
# inih is small, and as a shared library would add to the start of every command.
AMQ_LIBS = $(shell pkg-config --libs $(PACKAGES)) -lcsv -l:libinih.a -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
SIMD_x86_64 := $(addprefix kmod/table/simd/,simd.c avx2.c avx512.c)
SIMD_aarch64 := $(addprefix kmod/table/simd/,simd.c neon.c)
CONFIG_x86_64 := -DCONFIG_AMQ_X86_SIMD
CONFIG_aarch64 := -DCONFIG_AMQ_NEON
AMQ_CFLAGS += $(CONFIG_$(CPU))
TABLE_SOURCES := $(wildcard kmod/set/*.c kmod/table/*.c) $(SIMD_$(CPU)) tools/include/shim.c
AVX2_FLAGS := -mavx2
AVX512_FLAGS := -mavx512f -mavx512dq -mavx512vl
$(BUILD)/obj/kmod/table/simd/avx2.o: AMQ_CFLAGS += $(AVX2_FLAGS)
$(BUILD)/obj/kmod/table/simd/avx512.o: AMQ_CFLAGS += $(AVX512_FLAGS)

# All of amqctl but main(), for it and for tests, fuzzers and benchmarks.
LIBRARY := $(BUILD)/libamq.a
LIBRARY_SOURCES := $(TABLE_SOURCES) kmod/packet/attachment.c kmod/packet/key.c \
	$(filter-out tools/amqctl/main.c tools/amqctl/store/$(if $(NO_XDP),,no_)xdp.c, \
	$(wildcard tools/amqctl/*.c tools/amqctl/*/*.c))

# iptables looks for a match and a target in files named after each.
EXTENSIONS := $(BUILD)/libxt_amq.so $(BUILD)/libxt_AMQ.so

NATIVE_TESTS := $(patsubst tools/testing/%.c,$(BUILD)/%,$(wildcard tools/testing/native/*.c))
TEST_PROGRAMS := $(patsubst tools/testing/programs/%.c,$(BUILD)/testing/%, \
	$(wildcard tools/testing/programs/*.c))

LINK = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(AMQ_LIBS)

.PHONY: tools native-tests test-programs
tools: $(BUILD)/amqctl $(EXTENSIONS)
native-tests: $(NATIVE_TESTS)
test-programs: native-tests $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(AMQ_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/amqctl: $(call objects,tools/amqctl/main.c) $(LIBRARY)
	$(LINK)

$(BUILD)/obj/tools/xtables/%.o: AMQ_CFLAGS += -fPIC -fvisibility=hidden
$(BUILD)/libxt_amq.so: $(call objects,tools/xtables/match.c)
$(BUILD)/libxt_AMQ.so: $(call objects,tools/xtables/target.c)
$(EXTENSIONS): $(call objects,tools/xtables/rule.c tools/xtables/filter.c)
	$(LINK) -shared $(shell pkg-config --libs xtables)

$(NATIVE_TESTS): $(BUILD)/native/%: $(BUILD)/obj/tools/testing/native/%.o $(LIBRARY)
	$(LINK) -lcmocka

$(TEST_PROGRAMS): $(BUILD)/testing/%: $(BUILD)/obj/tools/testing/programs/%.o $(LIBRARY)
	$(LINK) -pthread

# The tests put a filter's id in place of these letters.
$(BUILD)/amq_sample.bpf.o: samples/amq_sample.bpf.c kmod/include/amq_bpf.h
	clang -O2 -g -Wall -Werror -target bpf -I/usr/include/$(shell $(CC) -dumpmachine) \
		-Ikmod/include -DFILTER="('W' << 24 | 'X' << 16 | 'Y' << 8 | 'Z')" -c -o $@ $<

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
