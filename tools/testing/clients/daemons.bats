#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Debian's sshguard and CrowdSec bouncer, unpacked in $DAEMONS, and fail2ban, in $FAIL2BAN.

load ../helpers
load ../network

setup()
{
	[[ ${DAEMONS-} ]] || skip 'DAEMONS does not name the unpacked packages'
	common_setup
	ln -s "$(type -P amqctl)" ipset
	PATH=$PWD:$PATH
	started=()
}

teardown()
{
	[[ ${DAEMONS-} ]] || return 0
	kill -9 "${started[@]}" 2>/dev/null || :
	cat log || :
	common_teardown
}

# start CMD...: run it until the test ends.
start()
{
	"$@" >>log 2>&1 3>&- &
	started+=($!)
}

# A daemon takes many seconds to start in a guest.
patiently()
{
	local end=$((SECONDS + 90))

	until "$@" >/dev/null 2>&1; do
		((SECONDS < end)) || { "$@"; return; }
		sleep 0.3
	done
}

# ends_at NAME ENTRY LEAST MOST: it expires within these Unix times, and not before.
ends_at()
{
	local expires

	expires=$(amqctl keys "$1" --json | jq ".[] | select(.entry == \"$2\").expires")
	((expires >= $3 && expires <= $4 + 1))
	while ((EPOCHSECONDS < expires - 2)); do sleep 0.2; done
	amqctl test "$1" "$2" || ((EPOCHSECONDS >= expires - 1))
	while ((EPOCHSECONDS <= expires)); do sleep 0.2; done
}

@test "sshguard's bans drop packets, and end when it releases them" {
	local sshguard=$DAEMONS/usr/libexec/sshguard attacks since

	mkfifo attacks orders
	start sh -c "exec '$sshguard/sshg-fw-ipset' <orders"
	start sh -c "exec '$sshguard/sshg-blocker' -a 10 -p 6 -N 126 <attacks >orders"
	exec {attacks}>attacks
	patiently amqctl attach sshguard6 --drop
	amqctl attach sshguard4 --drop
	delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"

	since=$EPOCHSECONDS
	printf '100 %s 10\n' '192.0.2.1 4' '2001:db8::1 6' >&"$attacks"
	patiently delivers '0/1 1/1 0/1 0/1' "${SOURCES[@]}"
	patiently delivers '1/1 1/1 1/1 1/1' "${SOURCES[@]}"
	((EPOCHSECONDS - since >= 6))
}

# decide new|deleted VALUE DURATION...: the API's next answer.
decide()
{
	local list

	printf -v list '{"value": "%s", "duration": "%s", "type": "ban", "scope": "Ip",
		"origin": "cscli", "scenario": "test"},' "${@:2}"
	echo "{\"$1\": [${list%,}]}" >next
	mv next decisions
}

@test "CrowdSec's bans drop packets, and end on time or when they are deleted" {
	local since

	ipset create crowdsec-blacklists nethash timeout 300
	ipset create crowdsec6-blacklists nethash timeout 300 family inet6
	amqctl attach crowdsec-blacklists --drop
	amqctl attach crowdsec6-blacklists --drop
	cat >bouncer.yaml <<-END
	mode: ipset
	update_frequency: 1s
	log_mode: stdout
	api_url: http://127.0.0.1:8080/
	api_key: test
	END
	decide new 192.0.2.0/31 4h 2001:db8::2 4h
	start python3 "$BATS_TEST_DIRNAME/crowdsec-api.py"
	patiently test -e listening
	start "$DAEMONS/usr/bin/crowdsec-firewall-bouncer" -c bouncer.yaml
	patiently delivers '0/1 1/1 1/1 0/1' "${SOURCES[@]}"
	decide deleted 2001:db8::2 0s
	patiently delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"

	since=$EPOCHSECONDS
	decide new 2001:db8::1 8s
	patiently delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	ends_at crowdsec6-blacklists 2001:db8::1 $((since + 8)) $((EPOCHSECONDS + 8))
	delivers '0/1 1/1 1/1 1/1' "${SOURCES[@]}"
	run -1 grep -E 'level=(error|fatal)' log
}

@test "fail2ban's bans have its ban time, and end though it is killed" {
	local since

	export PYTHONPATH=$FAIL2BAN/usr/lib/python3/dist-packages
	install -D "$TOP/tools/packaging/fail2ban.conf" etc/action.d/amq.conf
	cp "$TOP/tools/packaging/fail2ban-multiport.conf" etc/action.d/amq-multiport.conf
	cat >etc/fail2ban.conf <<-END
	[Definition]
	socket = $PWD/socket
	pidfile = $PWD/pid
	logtarget = STDERR
	dbfile = None
	allowipv6 = yes
	END
	cat >etc/jail.conf <<-END
	[DEFAULT]
	enabled = true
	filter =
	backend = polling
	action = amq
	maxretry = 1
	datepattern = {NONE}
	failregex = ^%(__name__)s <ADDR>$
	logpath = $PWD/failures
	[short]
	bantime = 8
	[ever]
	bantime = -1
	[ports]
	action = amq-multiport[port="ssh, 9:11", protocol=all]
	[every]
	action = amq-multiport[port="0:65535"]
	END
	touch failures
	amqctl load f2b-ever - <<<192.0.2.2
	start python3 "$FAIL2BAN/usr/bin/fail2ban-server" -f -c "$PWD/etc" start
	patiently has f2b-ever kind=timed
	echo 'ever 2001:db8::1' >>failures
	patiently delivers '1/1 1/1 0/1 1/1' "${SOURCES[@]}"

	printf '%s\n' 'ports 192.0.2.8' 'every 192.0.2.9' >>failures
	patiently delivers 0/1 'udp 192.0.2.8:1 198.51.100.1:9'
	patiently answers f2b-every yes 192.0.2.9
	delivers 1/1 'udp 192.0.2.9:1 198.51.100.1:9'
	[[ $(amqctl list f2b-ports f2b-every) == *tcp/9-11,22*udp/9-11,22*tcp/0-65535* ]]

	since=$EPOCHSECONDS
	echo 'short 192.0.2.1' >>failures
	patiently delivers '0/1 1/1 0/1 1/1' "${SOURCES[@]}"
	kill -9 "${started[@]}"
	ends_at f2b-short 192.0.2.1 $((since + 8)) $((EPOCHSECONDS + 8))
	delivers '1/1 1/1 0/1 1/1' "${SOURCES[@]}"
	amqctl keys f2b-ever --json | jq -e 'map(.expires) == [null]'
	run -1 grep ERROR log
}
