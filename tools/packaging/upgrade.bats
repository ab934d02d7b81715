#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The life of one host, in order: it is upgraded twice while it bans, boots, and
# has the packages removed. test-packages gives it the packages of three releases
# in $PACKAGES/{old,new,next}, and unpacks DKMS and fail2ban.

load ../testing/helpers
load ../testing/network

MODULES=/lib/modules/$(uname -r)
HOST=$BATS_FILE_TMPDIR

# Each test goes on from where the one before it ended.
teardown()
{
	:
}

# The database is the guest's own, and knows none of what the packages depend on.
dpkg()
{
	command dpkg --admindir "$HOST/dpkg" --log /dev/null --force-depends "$@" 3>&-
}

release()
{
	dpkg-deb -f "$PACKAGES/$1"/amqctl_*.deb Version
}

fail2ban()
{
	PYTHONPATH=$FAIL2BAN/usr/lib/python3/dist-packages \
		python3 "$FAIL2BAN/usr/bin/fail2ban-client" -c /etc/fail2ban "$@" 3>&-
}

unload()
{
	unload_dependents
	eventually rmmod amq
}

# The guest's root is an overlay in its own memory. An emulated compiler would
# take an hour, so DKMS's build copies what it built on the host, and depmod sees
# none of the kernel's own modules, which are loaded beforehand.
prepare_host()
{
	[[ $AMQ_GUEST ]]
	mount -o remount,bind,rw /
	rules nft '-A INPUT -m comment --comment loads-nft_compat'
	rules nft
	unload
	rm -r /run/vm/bin/amq{ctl,-state} "$MODULES"/{extra,kernel}
	ln -s "$HEADERS" "$MODULES/build"
	cp -r "$DKMS"/{etc,usr} /
	mkdir -p /var/lib/dkms /etc/fail2ban "$HOST"/dpkg/{info,updates}
	cat >/etc/dkms/amq.conf <<-END
	MAKE[0]="cp $PACKAGES/built/\$PACKAGE_VERSION/\$kernelver/*/module/* ."
	CLEAN=true
	END

	# Without an owner, the link /lib would go with the last package that has it.
	printf '%s\n' 'Package: base' 'Status: install ok installed' 'Version: 1' \
		'Architecture: all' 'Maintainer: none' 'Description: none' >"$HOST/dpkg/status"
	printf '%s\n' /. /lib /etc /usr >"$HOST/dpkg/info/base.list"

	cat >/etc/fail2ban/fail2ban.conf <<-END
	[Definition]
	socket = $HOST/socket
	pidfile = $HOST/pid
	logtarget = $HOST/log
	dbfile = None
	allowipv6 = yes
	END
	printf '%s\n' '[web]' 'enabled = true' 'filter =' 'backend = polling' \
		'bantime = 1d' 'action = amq' >/etc/fail2ban/jail.conf
}

# Until it is told to stop, ban an address after another and see that all is dropped.
keep_watch()
{
	local n=0

	until [[ -e stop ]]; do
		amqctl add f2b-web 198.18.0.$((++n)) && echo 198.18.0.$n >>"$HOST/banned"
		delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
		sleep 3
	done
}

@test "the old release installs" {
	prepare_host
	dpkg -i "$PACKAGES"/old/*.deb
	amqctl load bad - <<<2001:db8::1
	same "$(release old)" "$(</sys/module/amq/version)"
}

@test "amq-dkms waits for amqctl, which loads the old module's companions" {
	run -1 dpkg -i "$PACKAGES"/new/amq-dkms_*.deb
	[[ $output == *'breaks amqctl'* && ! -d /sys/module/xt_amq && ! -d /sys/module/amq_bpf ]]
	dpkg -i "$PACKAGES"/new/amqctl_*.deb
	[[ -d /sys/module/xt_amq && -d /sys/module/amq_bpf ]]
}

@test "a boot before amq-dkms is upgraded restores to the old module" {
	amq-state save
	unload
	amq-state restore
	answers bad yes 2001:db8::1

	dpkg -i "$PACKAGES"/old/amqctl_*.deb
	rm -r /usr/lib/amq
}

@test "an upgrade leaves no gap in the drops or in the bans" {
	rules nft '-A INPUT -m amq --match-filter bad src -j DROP'
	fail2ban start
	fail2ban set web banip 192.0.2.1
	eventually delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	amq-state save

	keep_watch &>gaps 3>&- &
	dpkg -i "$PACKAGES"/new/{amqctl,amq-dkms}_*.deb
	touch stop
	wait $!
	same '' "$(<gaps)"
	(($(wc -l <"$HOST/banned") > 2))
	same "$(release new)" "$(modinfo -F version amq)"
	same "$(release old)" "$(</sys/module/amq/version)"
}

@test "without the kept tools, nothing is changed and nothing saved is lost" {
	before=$(cksum /var/lib/amq/*)
	mv /usr/lib/amq{,.away}
	refused 'module is older' amqctl flush f2b-web
	refused 'NO FILTER IS SAVED' amq-state save
	refused 'NO FILTER IS RESTORED' amq-state restore
	mv /usr/lib/amq{.away,}
	same "$before" "$(cksum /var/lib/amq/*)"
	[[ $before == *f2b-web.amq* ]]
}

@test "after a second upgrade, fail2ban, ipset, iptables and XDP still work" {
	rm /usr/bin/jq /usr/lib/*/lib{jq,onig}.so*
	dpkg -i "$PACKAGES"/next/amqctl_*.deb
	fail2ban set web banip 192.0.2.2
	eventually delivers '0/1 0/1 0/1 1/1' "${SOURCES[@]}"
	run -1 grep ERROR "$HOST/log"

	ln -s /usr/bin/amqctl ipset
	./ipset create late hash:ip family inet6
	./ipset add late 2001:db8::2
	rules nft '-A INPUT -m amq --match-filter '{bad,late}' src -j DROP'
	delivers '0/1 0/1 0/1 0/1' "${SOURCES[@]}"
	rules nft
	amqctl attach late --hook xdp --dev wan --drop
	delivers '0/1 0/1 1/1 0/1' "${SOURCES[@]}"
}

# fail2ban is killed, since it would lift its bans if it were stopped.
@test "the save at shutdown brings every ban to the new module" {
	kill -KILL "$(<"$HOST/pid")"
	amq-state save
	amqctl batch <<<$'detach late\ndetach f2b-web'
	unload
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"

	amq-state restore
	same "$(release new)" "$(</sys/module/amq/version)"
	rules nft '-A INPUT -m amq --match-filter bad src -j DROP'
	delivers '0/1 0/1 0/1 0/1' "${SOURCES[@]}"
	amqctl test f2b-web --file "$HOST/banned"
	same "amqctl $(release new)" "$(amqctl --version)"
}

@test "the next upgrade drops the tools of a module that has gone" {
	dpkg -i "$PACKAGES"/next/amqctl_*.deb
	same "$(release new) $(release next)" "$(cd /usr/lib/amq && echo *)"
}

@test "removal leaves no module or tool, even if the kernel's headers went first" {
	rm "$MODULES/build"
	same 3 "$(find "$MODULES/" -name '*amq*.ko*' | wc -l)"
	dpkg -r amq-dkms amqctl
	same '' "$(find "$MODULES/" /var/lib/dkms -name '*amq*')"
	[[ ! -e /usr/lib/amq && ! -L /usr/bin/amq-state && -e /var/lib/amq/bad.amq ]]
}
