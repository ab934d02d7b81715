# SPDX-License-Identifier: GPL-2.0
#
#   make install [DESTDIR=DIR] [PREFIX=DIR]  install-tools and install-source
#   make install-tools    amqctl, the iptables extensions, the unit, the manual
#   make install-source   the modules' source for DKMS, and the exported headers
#   make install-modules  the modules, built for KDIR, for those without DKMS
#   make deb              amqctl and amq-dkms, in build/
#   make test-packages [KERNEL=6.1]
#                         build the packages from a clone, and try them in a VM
#   make test-tree        build in a kernel tree

PACKAGING := tools/packaging
AMQ_VERSION := $(shell sed -n 's/.*AMQ_VERSION "\(.*\)"/\1/p' kmod/version.h)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
DKMSDIR ?= $(PREFIX)/src/amq-$(AMQ_VERSION)

# iptables and fail2ban each look in one place. Only an installation for the
# whole system may write there.
ifneq ($(filter /usr /usr/local,$(PREFIX:/=)),)
XTLIBDIR ?= $(shell pkg-config --variable=xtlibdir xtables)
SYSCONFDIR ?= /etc
else
XTLIBDIR ?= $(PREFIX)/lib/xtables
SYSCONFDIR ?= $(PREFIX)/etc
endif

# $(call put,MODE,FILES,FOLDER) and $(call fill,TEMPLATE,FILE)
put = install -D -m $(1) -t "$(DESTDIR)$(strip $(3))" $(2)
fill = sed 's|@BINDIR@|$(BINDIR)|; s|@VERSION@|$(AMQ_VERSION)|' $(PACKAGING)/$(1) | \
	install -D -m 644 /dev/stdin "$(DESTDIR)$(strip $(2))"

.PHONY: install install-tools install-source install-modules deb
.PHONY: test-packages test-tree

install: install-tools install-source

install-tools: tools
	$(call put,755,$(BUILD)/amqctl,$(BINDIR))
	ln -sf amqctl "$(DESTDIR)$(BINDIR)/amq-state"
	$(call put,644,$(EXTENSIONS),$(XTLIBDIR))
	$(call put,644,$(PACKAGING)/man/*.8,$(DATADIR)/man/man8)
	$(call put,644,docs/*.md docs/*.svg $(wildcard CHANGELOG.md),$(DATADIR)/doc/amqctl)
	$(call put,644,$(PACKAGING)/man/*.5,$(DATADIR)/man/man5)
	$(call put,644,$(PACKAGING)/amq.conf,$(DATADIR)/doc/amqctl/examples)
	test -e "$(DESTDIR)$(SYSCONFDIR)/amq.conf" || $(call put,644,$(PACKAGING)/amq.conf,$(SYSCONFDIR))
	$(call fill,amq.service.in,$(UNITDIR)/amq.service)
	$(call fill,amq-save.service.in,$(UNITDIR)/amq-save.service)
	$(call fill,amq-refresh.service.in,$(UNITDIR)/amq-refresh.service)
	$(call put,644,$(PACKAGING)/*.timer,$(UNITDIR))
	$(call fill,completion.bash,$(DATADIR)/bash-completion/completions/amqctl)
	$(call fill,fail2ban.conf,$(SYSCONFDIR)/fail2ban/action.d/amq.conf)
	$(call fill,fail2ban-multiport.conf,$(SYSCONFDIR)/fail2ban/action.d/amq-multiport.conf)

install-source:
	find Kbuild kmod uapi -type f \( -name Kbuild -o -name '*.[ch]' \) -print0 | \
		xargs -0 -I{} install -D -m 644 {} "$(DESTDIR)$(DKMSDIR)/{}"
	$(call put,755,$(PACKAGING)/keep-symvers,$(DKMSDIR))
	$(call fill,dkms.conf.in,$(DKMSDIR)/dkms.conf)
	$(call put,644,kmod/include/*.h,$(INCLUDEDIR)/amq)
	$(call put,644,uapi/*.h uapi/amq.yaml,$(INCLUDEDIR)/amq/uapi)

install-modules: modules
	$(MAKE) -C $(KDIR) M=$(abspath $(MODDIR)) \
		INSTALL_MOD_PATH="$(abspath $(DESTDIR))" modules_install

deb:
	@$(PACKAGING)/deb $(AMQ_VERSION)

test-packages:
	@$(PACKAGING)/$@ $(KERNEL)

test-tree:
	@$(PACKAGING)/$@
