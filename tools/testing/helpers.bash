# SPDX-License-Identifier: GPL-2.0
# What every bats file starts from:
#
#	load ../helpers
#
# A test runs in an empty folder of its own and names its filters "${S}name",
# which is a snapshot file on the host and a kernel filter in a guest. A file
# with its own setup or teardown calls common_setup or common_teardown there.

bats_require_minimum_version 1.5.0

# shellcheck disable=SC2034 # for the tests
TOP=${BASH_SOURCE[0]%/*}/../..

# tools/vm/run sets AMQ_GUEST to the kernel's name, and has its own PATH.
# shellcheck disable=SC2034
if [[ ${AMQ_GUEST-} ]]; then
	S=
else
	S=./
	PATH=${AMQ_PROGRAMS:-$TOP/build:$TOP/build/testing}:$PATH
fi

# bats traces each command of each function, for its reports. In a guest that takes
# longer than the tests, so there a report names only the test's own line.
common_setup()
{
	[[ ! ${AMQ_GUEST-} ]] || set +o functrace
	cd "$BATS_TEST_TMPDIR" || return
}

# Forks are slow in a guest, so the names are picked out without jq, and only
# a filter that will not go is detached.
common_teardown()
{
	local json name pattern='"name": *"([^"]+)"(.*)'

	[[ ${AMQ_GUEST-} && -d /sys/module/amq ]] || return 0
	json=$(amqctl list --json) || return
	while [[ $json =~ $pattern ]]; do
		name=${BASH_REMATCH[1]} json=${BASH_REMATCH[2]}
		amqctl destroy "$name" 2>/dev/null && continue
		amqctl detach "$name" || :
		eventually amqctl destroy "$name" || return
	done
}

setup()
{
	common_setup
}

teardown()
{
	common_teardown
}

# eventually CMD...: CMD succeeds within about five seconds.
eventually()
{
	local try

	for ((try = 0; try < 25; try++)); do
		"$@" 2>/dev/null && return 0
		sleep 0.2
	done
	"$@"
}

# Unload the modules that would keep amq loaded.
unload_dependents()
{
	local module

	for module in amq_bpf xt_amq; do
		[[ ! -d /sys/module/$module ]] || eventually rmmod $module || return
	done
}

# refused TEXT CMD...: CMD exits with 2 and says TEXT, in any case, on stderr.
refused()
{
	local text=$1 message code=0

	shift
	message=$("$@" 2>&1 >/dev/null) || code=$?
	[[ $code == 2 && ${message,,} == *"${text,,}"* ]] && return
	echo "wanted status 2 and '$text' from: $*"
	echo "got status $code and: $message"
	return 1
}

# same WANTED GOT
same()
{
	[[ $1 == "$2" ]] && return
	printf 'wanted: %s\ngot:    %s\n' "$1" "$2"
	return 1
}

# warns TEXT CMD...: CMD succeeds, and warns with TEXT, which may have a *.
warns()
{
	local text=$1 message

	shift
	message=$("$@" 2>&1 >/dev/null) && [[ $message == *warning:*$text* ]] && return
	echo "wanted success and the warning '$text' from: $*"
	echo "got: $message"
	return 1
}

# quietly CMD...: CMD succeeds, with nothing on stderr.
quietly()
{
	local message

	message=$("$@" 2>&1 >/dev/null) && [[ ! $message ]] && return
	echo "wanted success and silence from: $*"
	echo "got: $message"
	return 1
}

# answers NAME WANTED KEY...: test gives these answers, as in "yes no".
answers()
{
	local name=$1 wanted=$2 line got=

	shift 2
	while IFS= read -r line; do
		got+=${got:+ }${line##*$'\t'}
	done < <(amqctl test "$name" -- "$@")
	[[ $got == "$wanted" ]] && return
	echo "wanted '$wanted' and got '$got' from $name for: $*"
	return 1
}

# has NAME FIELD=VALUE...: list --json has these values.
has()
{
	local json pair

	json=$(amqctl list --json "$1")
	for pair in "${@:2}"; do
		[[ ${json//\"/} == *" ${pair%%=*}: ${pair#*=}"[,$'\n']* ]] && continue
		echo "wanted $pair in: $json"
		return 1
	done
}

# follow PAGE HEADING: run the sh blocks of that section of docs/PAGE.md.
follow()
{
	awk -v heading="$2" '
		/^```/ { fenced = !fenced; wanted = here && $0 == "```sh"; next }
		!fenced && sub(/^#+ /, "") { here = $0 == heading }
		wanted { print; found = 1 }
		END { exit !found }' "$TOP/docs/$1.md" >recipe &&
		bash -eo pipefail recipe
}

# addresses FIRST COUNT: consecutive addresses of the benchmarking range.
addresses()
{
	awk -v first="$1" -v count="$2" 'BEGIN {
		for (n = first; n < first + count; n++)
			printf "198.%d.%d.%d\n", 18 + n / 65536, n / 256 % 256, n % 256 }'
}
