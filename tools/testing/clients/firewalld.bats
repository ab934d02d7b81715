#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Debian's firewalld, with a bus and a polkit of its own, in the root $FIREWALLD.

load ../helpers
load ../network

ROOT=/run/firewalld-root/merged

# The packages are only unpacked, so this does what their scripts would.
setup()
{
	[[ ${FIREWALLD-} ]] || skip 'tools/testing/run fetches firewalld'
	common_setup
	mkdir -p ${ROOT%/*}/{upper,work,merged}
	mount -t overlay -o "lowerdir=$FIREWALLD,upperdir=${ROOT%/*}/upper,workdir=${ROOT%/*}/work" \
		firewalld $ROOT
	mkdir -p $ROOT/{dev,proc,run/dbus,tmp,var/log}
	ln -sfn ../run $ROOT/var/run
	mount --bind /dev $ROOT/dev
	mount --bind /proc $ROOT/proc
	printf '%s:x:%d:0::/:/bin/sh\n' root 0 messagebus 100 polkitd 101 >$ROOT/etc/passwd
	mv $ROOT/usr/share/polkit-1/actions/org.fedoraproject.FirewallD1.{server.policy.choice,policy}
	sed -i 's/^IPv6_rpfilter=.*/IPv6_rpfilter=no/' $ROOT/etc/firewalld/firewalld.conf
	echo '<zone><port port="9" protocol="udp"/></zone>' >$ROOT/etc/firewalld/zones/public.xml
	chroot $ROOT dbus-daemon --system --nofork --nopidfile 3>&- &
	daemons=($!)
	eventually test -e $ROOT/run/dbus/system_bus_socket
	chroot $ROOT /usr/lib/polkit-1/polkitd --no-debug 3>&- &
	daemons+=($!)
	chroot $ROOT firewalld --nofork --nopid 3>&- &
	daemons+=($!)
}

teardown()
{
	[[ ${FIREWALLD-} ]] || return 0
	kill -KILL "${daemons[@]}"
	wait "${daemons[@]}" || :
	umount -l $ROOT
	nft flush ruleset
	common_teardown
}

blocks_both_ways()
{
	delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	delivers '0/1 1/1 0/1 1/1' -o -i "${OUTBOUND[@]}"
}

@test "a feed is blocked both ways beside firewalld, before and after its reload" {
	local tries=200

	printf '%s\n' 192.0.2.1 2001:db8::1 203.0.113.2 2001:db8:2::2 >bad.txt
	amqctl load bad bad.txt
	follow packets 'Blocking outbound too'
	until nft list chain inet firewalld filter_IN_public_allow 2>&1 | grep -q 'dport 9'; do
		((tries--))
		kill -0 "${daemons[@]}"
		sleep 1
	done
	blocks_both_ways
	same success "$(chroot $ROOT firewall-cmd --reload)"
	blocks_both_ways

	# It is firewalld that stops what is forwarded, and amq that stopped the rest.
	amqctl detach bad
	delivers '0/1 0/1 0/1 0/1' -i "${FORWARDED[@]}"
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
	delivers '1/1 1/1 1/1 1/1' -o -i "${OUTBOUND[@]}"
}
