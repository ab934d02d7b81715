#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What make install leaves: the unit, the manual and the completion.

load ../helpers

ROOT=$BATS_FILE_TMPDIR/prefix

# The tools are built already, and other suites are using them.
make_install()
{
	MAKEFLAGS='' make -s -C "$TOP" -o tools install "$@"
}

setup_file()
{
	make_install PREFIX="$ROOT"
}

commands()
{
	amqctl --help | awk '/^  [a-z]/ { print $1 }'
}

options()
{
	amqctl "$1" --help | awk '/^  --/ { print $1 }'
}

# completions WORD...: what the tab key offers after "amqctl WORD...".
completions()
{
	# shellcheck source=tools/packaging/completion.bash
	. "$ROOT/share/bash-completion/completions/amqctl"
	COMP_WORDS=(amqctl "$@") COMP_CWORD=$#
	_amqctl amqctl "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || :
	printf '%s\n' "${COMPREPLY[@]}"
}

@test "DESTDIR holds the whole installation, and is named nowhere in it" {
	make_install DESTDIR="$PWD/a b" PREFIX=/usr
	[[ $(echo 'a b'/*) == 'a b/etc a b/usr' ]]
	[[ -e "a b$(pkg-config --variable=xtlibdir xtables)/libxt_AMQ.so" ]]
	grep -x 'ExecStart=/usr/bin/amq-state restore' \
		'a b/usr/lib/systemd/system/amq.service'
	run -1 grep -rlF "$PWD" 'a b'
	'a b/usr/bin/amqctl' load ./f - <<<192.0.2.1
	refused 'usage: amq-state save|restore' 'a b/usr/bin/amq-state' save now
}

@test "systemd finds no fault with the units" {
	type -P systemd-analyze || skip 'systemd is not installed'
	run -0 systemd-analyze verify --man=no "$ROOT"/lib/systemd/system/*
	[[ $output != *amq* ]]
}

@test "the man pages are well formed" {
	mandoc -T lint -W warning "$ROOT"/share/man/man?/*
}

@test "amqctl(8) has an entry for each command and option of --help, and no other" {
	local command

	sed 's/\\-/-/g' "$ROOT/share/man/man8/amqctl.8" >page
	diff <(commands) <(sed -n '/^.Sh COMMANDS/,/^.El/s/^.It Cm \([a-z]*\).*/\1/p' page)
	for command in $(commands); do
		options "$command"
	done | sort -u - <(echo --version) >wanted
	grep '^.It Fl' page | grep -o 'Fl -[a-z-]*' | sed 's/Fl /-/' | sort | diff wanted -
}

@test "iptables-amq(8) has an entry for each option of the extensions" {
	diff <(grep -ho '{ "[a-z-]*", required' "$TOP"/tools/xtables/*.c | cut -d '"' -f 2) \
		<(sed -n 's/\\-/-/g; s/^.It Fl -//p' "$ROOT/share/man/man8/iptables-amq.8")
}

@test "completion offers each command, and each command's options" {
	local command

	[[ $(completions de) == $'del\ndestroy\ndetach' ]]
	diff <(commands) <(completions '' | grep -v ^-)
	for command in $(commands); do
		diff <(options "$command") <(completions "$command" f --)
	done
}

@test "completion offers the values that amqctl takes" {
	local option

	for option in --key --kind --hash --match; do
		run -2 amqctl load ./f "$option" '?'
		diff <(tr -s ', ' '\n' <<<"${output##*choose from }" | sort) \
			<(completions load f "$option" '' | sort)
	done
	[[ $(completions load f --kind = s) == semisort ]]
}

# shellcheck disable=SC2016
@test "completion takes names as text" {
	touch '$(touch ran) x'
	[[ $(completions test --quiet '$') == '$(touch ran) x' && ! -e ran ]]
}
