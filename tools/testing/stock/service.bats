#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The commands of amq.service and of the fail2ban action.

load ../helpers

PACKAGING=$TOP/tools/packaging

setup()
{
	common_setup
	export STATE_DIRECTORY=$PWD/state
}

# Unloading is the quickest way to be rid of filters, whatever their names.
teardown()
{
	reload
}

# unit Start|Stop
unit()
{
	local text

	text=$(<"$PACKAGING/amq.service.in")
	[[ $text =~ Exec$1=@BINDIR@/([^ ]+)\ ([a-z]+) ]] &&
		"${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
}

unload()
{
	local name

	[[ ! -d /sys/module/amq ]] || while read -r name; do
		amqctl detach -- "$name"
	done < <(amqctl list --json | jq -r '.[] | select(.attachments[0]).name')
	unload_dependents
	[[ ! -d /sys/module/amq ]] || eventually rmmod amq
}

reload()
{
	unload && modprobe xt_amq
}

# What a reboot should keep.
filters()
{
	amqctl list --json | jq 'sort_by(.name)'
}

# action ACTION JAIL [IP [SECONDS]]: run it as fail2ban does.
action()
{
	local text script pattern=' = ([^'$'\n'']*('$'\n'' [^'$'\n'']*)*)'

	text=$(<"$PACKAGING/fail2ban.conf")
	[[ $text =~ action$1$pattern ]] || return
	script=${BASH_REMATCH[1]}
	while [[ $script =~ \<(amq_[a-z]+)\> ]]; do
		[[ $text =~ (${BASH_REMATCH[1]})$pattern ]] || return
		script=${script//"<${BASH_REMATCH[1]}>"/"${BASH_REMATCH[2]}"}
	done
	script=${script//<name>/$2}
	script=${script//<bantime>/${4--1}}
	sh -c "${script//<ip>/${3-}}"
}

# shellcheck disable=SC2016
@test "start brings back what stop saved: keys, exemptions, and attachments in order" {
	amqctl load -- -a - <<<$'192.0.2.0/24\n2001:db8::1'
	amqctl exempt -- -a - <<<192.0.2.7
	amqctl attach --dev '$(x)' --match dst --mark 0x10/0xf0 --force -- -a
	amqctl create '*' --key flow --lifetime 1h
	amqctl attach '*' --first-seen --drop --force
	amqctl attach --count -- -a
	amqctl attach --hook postrouting --port tcp/22,53 --spare-replies --count -- -a
	amqctl create bans --timeout 1h
	amqctl attach bans --add --over 30/m --memory 8Ki --port 22
	amqctl create ./empty
	amqctl restore .. empty --loaded 1000000000
	before=$(filters)
	unit Stop
	unload
	unit Start
	[[ $(filters) == "$before" ]]
	run amqctl test -- -a 192.0.2.1 192.0.2.7 2001:db8::1
	[[ $output == *.1$'\t'yes*.7$'\t'no*::1$'\t'yes ]]
}

@test "a save after a restore that was stopped loses no attachment" {
	local name

	for name in a b c; do
		amqctl load $name - <<<192.0.2.1
		amqctl attach $name --drop
	done
	before=$(filters)
	unit Stop
	unload

	# Opening a pipe holds the restore at the second filter.
	mv state/b.conf .
	mkfifo state/b.conf
	amq-state restore 3>&- &
	{ kill -KILL $!; wait $! || :; } 4>state/b.conf
	mv b.conf state
	[[ $(filters | jq length) == 1 ]]
	run -0 unit Stop
	[[ $output == *'stays saved: ''attach --match src --drop'* ]]
	unload
	unit Start
	[[ $(filters) == "$before" ]]
}

@test "a folder without load times gives each filter that of its file" {
	amqctl create f
	unit Stop
	sed -i /^loaded/d state/f.conf
	touch -d @1000000000 state/f.amq
	unit Start
	has f loaded=1000000000
}

@test "only a filter that was destroyed is forgotten, not one lost with the module" {
	amqctl load kept - <<<192.0.2.1
	amqctl create gone
	unit Stop
	amqctl destroy gone
	unit Stop
	unload
	unit Stop
	[[ ! -d /sys/module/amq ]]
	amqctl create kept
	unit Stop
	[[ $(echo state/*) == 'state/kept.amq state/kept.conf' ]]
	amqctl test state/kept.amq 192.0.2.1
}

@test "a bad snapshot is reported and kept, and holds up no filter or rule" {
	amqctl load good - <<<192.0.2.1
	amqctl copy good cut
	amqctl create missing --key flow --lifetime 1h
	unit Stop
	truncate -s -1 state/cut.amq
	damaged=$(cksum <state/cut.amq)
	rm state/missing.amq
	unload

	run -1 unit Start
	[[ $output == *'cut is NOT RESTORED'* ]]
	[[ $output == *'missing is NOT RESTORED'* ]]
	amqctl test good 192.0.2.1
	iptables-legacy-restore <<-END
	*filter
	-A INPUT -m amq --match-filter cut src -j DROP
	-A INPUT -m amq --first-seen missing flow
	COMMIT
	END
	iptables-legacy -F

	unit Stop
	[[ $(cksum <state/cut.amq) == "$damaged" && ! -e state/missing.amq ]]
	amqctl add cut 192.0.2.2
	unit Stop
	[[ $(cksum <state/unrestored/cut.amq) == "$damaged" ]]
	amqctl test state/cut.amq 192.0.2.2
}

@test "a save writes only what has changed, and a damaged snapshot falls back on the one before" {
	amqctl batch <<<$'create f\ncreate bans --timeout 1h\nadd bans 192.0.2.1\nadd f 192.0.2.1'
	unit Stop
	reload
	unit Start
	before=$(stat -c '%n %i %z' state/*.*)
	amqctl add f 192.0.2.1
	unit Stop
	same "$before" "$(stat -c '%n %i %z' state/*.*)"
	amqctl batch <<<$'add bans 192.0.2.2\nexempt f --add 192.0.2.9'
	unit Stop
	same 192.0.2.9 "$(amqctl exempt state/f.amq)"
	answers state/bans.amq 'yes yes' 192.0.2.1 192.0.2.2

	truncate -s -1 state/bans.amq
	reload
	run -1 unit Start
	[[ $output == *'bans is restored from its PREVIOUS copy'* ]]
	answers bans 'yes no' 192.0.2.1 192.0.2.2
	unit Stop
	answers state/previous/bans.amq yes 192.0.2.1
}

@test "what is set aside replaces nothing there, and a destroyed stand-in is set aside too" {
	local round

	for round in first second; do
		amqctl create f --exist
		amqctl add f 192.0.2.1
		unit Stop
		echo $round >state/f.amq
		run -1 unit Start
		[[ $output == *'f is NOT RESTORED, and stays as it was'* ]]
	done
	amqctl destroy f
	unit Stop
	same state/unrestored "$(echo state/*)"
	same $'first\nsecond' "$(cat state/unrestored/f.amq{,.~1~})"
}

@test "lines that are no attachment are reported and not run, and the others are" {
	amqctl load f - <<<192.0.2.1
	amqctl attach f --drop
	unit Stop
	printf '2 flush\n\n3 attach --hook nowhere\n4 attach --dev cut --count' >>state/f.conf
	cp state/f.conf damaged
	reload
	run -1 unit Start
	[[ $output == *'f may LACK ATTACHMENTS'* ]]
	same '[1,["drop"]]' "$(filters | jq -c '.[] | [.count, [.attachments[].action]]')"
	unit Stop
	cmp damaged state/unrestored/f.conf
	same '1 attach --match src --drop --force' "$(grep attach state/f.conf)"
}

@test "a save that fails forgets no filter, since it may have been renamed" {
	amqctl load old - <<<192.0.2.1
	unit Stop
	amqctl rename old new
	said=$(prlimit --fsize=0 amq-state save 2>&1) || said+=" status $?"
	[[ $said == *'new is NOT SAVED status 1' ]]
	same 'state/old.amq state/old.conf' "$(echo state/*)"
}

@test "fail2ban's jails ban and unban apart, and outlive their filters" {
	action start ssh
	action start web
	action ban ssh 192.0.2.1
	action ban web 192.0.2.1
	action ban web 2001:db8::1
	action unban web 192.0.2.1
	action unban web 192.0.2.1
	[[ $(amqctl keys f2b-web) == 2001:db8::1 ]]
	action stop web
	run ! action check web
	action unban web 2001:db8::1
	action stop web
	answers f2b-ssh yes 192.0.2.1
	[[ $(amqctl list) == f2b-ssh*'all devices, src, drop'* ]]
}

@test "fail2ban's action takes over an exact filter, and gives each ban its time" {
	amqctl load f2b-ssh - <<<192.0.2.9
	amqctl exempt f2b-ssh - <<<198.51.100.1
	amqctl attach f2b-ssh --drop
	run ! action check ssh
	action start ssh
	action check ssh
	action ban ssh 192.0.2.1 2592000
	action ban ssh 192.0.2.2 2592001
	action ban ssh 192.0.2.3 -1
	amqctl keys f2b-ssh --json | jq -e 'map(.expires) |
		(.[0] - now - 2592000 | fabs) < 100 and .[1:] == [null, null]'
	[[ $(amqctl exempt f2b-ssh) == 198.51.100.1 ]]
}

@test "attachments at every hook come back, and XDP waits for its device" {
	local before

	ip -batch - <<<$'link add one type veth\nlink add two type veth'
	amqctl batch <<-END 2>/dev/null
	create f
	create rough --kind block
	attach f --hook output --match either --log --mark 1/1
	attach f --hook ingress --dev one --invert --drop
	attach rough --hook ingress --dev one --pass --force
	attach f --hook xdp --dev one --drop
	attach f --hook xdp --dev two --generic --count
	END
	before=$(filters)
	unit Stop
	reload
	ip link set two name late
	(sleep 3; ip link set late name two) 3>&- &
	unit Start
	[[ $(filters) == "$before" && $before == *'"native"'*'"generic"'* ]]

	# One that is refused is reported, and stays saved without setting anything aside.
	reload
	ip -batch - <<<$'link del two\nlink add two type gre remote 192.0.2.1'
	run -1 unit Start
	[[ $output == *'f is NOT ATTACHED to two'* ]]
	amqctl detach f --hook output
	unit Stop
	ip -batch - <<<$'link del one\nlink del two'
	[[ $(<state/f.conf) == *'--dev two'* && $(<state/f.conf) != *output* && ! -e state/unrestored ]]
}
