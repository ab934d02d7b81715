# SPDX-License-Identifier: GPL-2.0
#
#   make demo [LIST=FILE] [KERNEL=6.12]
#                          load a list into the module in a VM, and query it
#   make test              run the tests that a change must pass
#   make test-ports        other processors, C libraries and kernels
#   make [KDIR=DIR]        build/amqctl and the modules
#   make tools             build/amqctl alone; needs no kernel headers
#   make lint              checkpatch, shellcheck, sparse and -Werror

KDIR ?= /lib/modules/$(shell uname -r)/build
MODDIR ?= build/modules/host

.PHONY: all modules demo test test-ports lint clean
all: tools modules

include tools/tools.mk
-include bench/bench.mk tools/packaging/packaging.mk tools/testing/fuzz/fuzz.mk

# kbuild writes beside the sources, so each kernel gets a tree of links to them.
MODULE_SOURCES := Kbuild uapi kmod $(wildcard kunit samples tools/testing/modules)

modules:
	@test -e $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; \
		exit 2; }
	@mkdir -p $(MODDIR)
	@find $(MODDIR) -type l -delete
	@for path in $(MODULE_SOURCES); do \
		mkdir -p "$(MODDIR)/$$(dirname $$path)" && \
		cp -rs "$(CURDIR)/$$path" "$(MODDIR)/$$(dirname $$path)" || exit; \
	done
	$(MAKE) -C $(KDIR) M=$(abspath $(MODDIR)) modules

demo:
	@tools/demo/run "$(or $(KERNEL),6.1)" "$(LIST)"

test:
	@tools/testing/run

test-ports:
	@tools/testing/run ports

lint:
	@tools/testing/lint

clean:
	rm -rf build
