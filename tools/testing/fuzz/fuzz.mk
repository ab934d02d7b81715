# SPDX-License-Identifier: GPL-2.0
#
#   make fuzz [FUZZ_SECONDS=N] [FUZZ_TARGETS=...]  run each fuzzer for that long

FUZZ_SECONDS ?= 45
FUZZERS := $(basename $(notdir $(wildcard tools/testing/fuzz/*.c)))
FUZZ_TARGETS ?= $(FUZZERS)
FUZZ_BUILD := build/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all

# The sanitizer would take longer over a line buffer of the real size than the
# reader takes over a hundred inputs.
FUZZ_CFLAGS += -DLINES_MAX_MIB=1

.PHONY: fuzz
fuzz:
	@tools/deps build fuzz
	@$(MAKE) -s BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_CFLAGS)' \
		$(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz-%)
	@tools/testing/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ_TARGETS)

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/obj/tools/testing/fuzz/%.o $(LIBRARY)
	$(LINK) -fsanitize=fuzzer
