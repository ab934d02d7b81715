#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guest's part of test-packages, which unpacks the packages and installs
# their modules under $ROOT, and unpacks fail2ban under $FAIL2BAN.

load ../testing/helpers
load ../testing/network

# What the guest was given from the checkout makes way for what was packaged.
setup()
{
	common_setup
	PATH=$ROOT/usr/bin:$PATH
	eventually modprobe -r amq_bpf xt_amq amq
	rm /run/vm/modules/extra/*
	cp "$ROOT"/lib/modules/"$(uname -r)"/updates/dkms/*.ko /run/vm/modules/extra
	XTABLES_LIBDIR=$(echo "$ROOT"/usr/lib/*/xtables /usr/lib/*/xtables)
	export XTABLES_LIBDIR=${XTABLES_LIBDIR/ /:}
}

@test "amqctl loads the module, whose hook drops a listed source" {
	[[ ! -d /sys/module/amq ]]
	amqctl load bad - <<<$'192.0.2.1\n2001:db8::1'
	amqctl attach bad --drop
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
}

@test "amqctl loads amq_bpf, whose XDP program drops a listed source" {
	amqctl load bad - <<<$'192.0.2.1\n2001:db8::1'
	amqctl attach bad --hook xdp --dev wan --drop
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
}

@test "iptables loads xt_amq, whose match drops a listed source" {
	amqctl load bad - <<<$'192.0.2.1\n2001:db8::1'
	rules nft '-A INPUT -m amq --match-filter bad src -j DROP'
	run traffic "${SOURCES[@]}"
	rules nft
	same '0/1 1/1 0/1 1/1' "$output"
}

@test "fail2ban bans and unbans with the action" {
	local client=(python3 "$FAIL2BAN/usr/bin/fail2ban-client" -c "$PWD/etc")

	export PYTHONPATH=$FAIL2BAN/usr/lib/python3/dist-packages
	cp -r "$ROOT/etc/fail2ban" etc
	cat >etc/fail2ban.conf <<-END
	[Definition]
	socket = $PWD/socket
	pidfile = $PWD/pid
	logtarget = $PWD/log
	dbfile = None
	allowipv6 = yes
	END
	printf '%s\n' '[web]' 'enabled = true' 'filter =' 'backend = polling' \
		'action = amq' >etc/jail.conf
	"${client[@]}" start 3>&-
	"${client[@]}" set web banip 192.0.2.1 2001:db8::1
	eventually delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	"${client[@]}" set web unbanip 192.0.2.1
	eventually delivers '1/1 1/1 0/1 1/1' "${SOURCES[@]}"
	"${client[@]}" stop
	same '[]' "$(amqctl list --json)"
	run -1 grep ERROR log
}

@test "the example, built against the installed header, asks a filter" {
	amqctl load blocked - <<<192.0.2.1
	insmod "$ROOT/samples-$AMQ_GUEST/amq_example.ko"
	rmmod amq_example
	same $'192.0.2.2\n198.51.100.7' "$(amqctl keys admitted)"
}
