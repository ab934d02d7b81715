# SPDX-License-Identifier: GPL-2.0
#
#   make bench [PARTS="PART..."]     bench/run lists the parts

.PHONY: bench bench-programs
bench:
	@bench/run $(PARTS)

BENCH := $(BUILD)/bench
BOOST := $(wildcard $(BENCH)/boost/env/include)

# The table code gets what bears on speed among the flags of Debian's kernels.
BENCH_MODULE_FLAGS := -O2 -g -mno-sse -mno-mmx -mno-80387 -mno-red-zone \
	-fno-strict-overflow -fno-delete-null-pointer-checks -fconserve-stack \
	-fno-allow-store-data-races -fstack-protector-strong \
	-ftrivial-auto-var-init=zero -falign-jumps=1 -falign-loops=1 -fno-PIE
BENCH_BEST_FLAGS := -O3 -g -march=native -DNDEBUG

BENCH_TABLES := $(patsubst %.c,$(BENCH)/obj/%.o,$(filter kmod/%,$(TABLE_SOURCES)))
BENCH_OBJECTS := $(BENCH_TABLES) $(addprefix $(BENCH)/obj/, \
	$(patsubst %.c,%.o,bench/race.c $(wildcard bench/native/*.c)) \
	$(if $(BOOST),boost.o))

BENCH_FLAGS = $(BENCH_BEST_FLAGS) $(if $(BOOST),-DHAVE_BOOST)
$(BENCH_TABLES): BENCH_FLAGS = $(BENCH_MODULE_FLAGS)
$(BENCH)/obj/kmod/table/simd/avx2.o: BENCH_FLAGS += $(AVX2_FLAGS)
$(BENCH)/obj/kmod/table/simd/avx512.o: BENCH_FLAGS += $(AVX512_FLAGS)
$(BENCH)/obj/bench/native/lookups.o: $(BOOST)

$(BENCH)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(AMQ_CFLAGS) $(BENCH_FLAGS) -c -o $@ $<

$(BENCH)/obj/boost.o: bench/native/boost.cpp bench/race.h
	$(CXX) -std=gnu++20 $(BENCH_BEST_FLAGS) -I. -Itools/include \
		-isystem $(BOOST) -c -o $@ $<

$(BENCH)/native: $(BENCH_OBJECTS) $(LIBRARY)
	$(CXX) -no-pie -Wl,--wrap=calloc -o $@ $^ $(AMQ_LIBS)

$(BENCH)/edits: $(call objects,bench/uml/edits.c)
	$(LINK)

$(BENCH)/workload: $(call objects,bench/workload.c)
	$(LINK)

bench-programs: $(addprefix $(BENCH)/,native edits workload) $(BUILD)/amqctl

-include $(shell find $(BENCH)/obj -name '*.d' 2>/dev/null)
