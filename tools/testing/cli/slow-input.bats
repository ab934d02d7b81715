# SPDX-License-Identifier: GPL-2.0
# A command acts on a filter as it is when the input ends, in either store.

load ../helpers

# slowly CMD...: start CMD, which reads ./pipe. It has looked at its filter by
# the time that the pipe opens.
slowly()
{
	mkfifo pipe
	"$@" >out 2>&1 3>&- &
	slow=$!
	exec {pipe}>pipe
}

# finish STATUS: give it standard input, and wait for it.
finish()
{
	local status=0

	cat >&"$pipe"
	exec {pipe}>&-
	wait "$slow" || status=$?
	cat out
	((status == $1))
}

meanwhile()
{
	timeout 20 amqctl "$@"
}

@test "del splits a range that came meanwhile" {
	amqctl load "${S}f" - <<<192.0.2.7
	slowly amqctl del "${S}f" --file pipe
	meanwhile load "${S}f" - <<<192.0.2.0/24
	finish 0 <<<192.0.2.7
	answers "${S}f" "no yes" 192.0.2.7 192.0.2.8
}

@test "add suits the kind that came meanwhile" {
	amqctl create "${S}f" --kind cuckoo
	slowly amqctl add "${S}f" --file pipe
	meanwhile load "${S}f" - --kind exact <<<192.0.2.1
	finish 0 <<<2001:db8::1
	answers "${S}f" yes 2001:db8::1
}

@test "add refuses a filter of another key type that came meanwhile" {
	amqctl create "${S}f"
	slowly amqctl add "${S}f" --file pipe
	meanwhile destroy "${S}f"
	meanwhile create "${S}f" --key bytes
	finish 2 <<<192.0.2.1
	has "${S}f" count=0
}

@test "load is guarded against the contents that came meanwhile" {
	amqctl load "${S}f" - <<<192.0.2.1
	slowly amqctl load "${S}f" pipe
	addresses 0 100 | meanwhile load "${S}f" -
	finish 2 <<<192.0.2.2
	grep 'from 100 entries to 1' out
}

@test "a first load keeps the shape and exemptions that came meanwhile" {
	slowly amqctl load "${S}f" pipe
	meanwhile create "${S}f" --seed 5
	meanwhile exempt "${S}f" - <<<192.0.2.7
	finish 0 <<<192.0.2.0/24
	answers "${S}f" "no yes" 192.0.2.7 192.0.2.8
	has "${S}f" seed=5
}
