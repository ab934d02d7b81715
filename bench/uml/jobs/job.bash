# SPDX-License-Identifier: GPL-2.0
# What the jobs share. They run in User Mode Linux, from build/bench.

set -euo pipefail
shopt -s inherit_errexit

# On a real host, they would change the firewall.
if ! grep -qs 'User Mode Linux' /proc/cpuinfo; then
	echo "$0: start this through bench/uml/run" >&2
	exit 2
fi

# timed TABLE ROW CMD...
timed()
{
	local start=${EPOCHREALTIME/[.,]/}

	"${@:3}"
	echo "figure: $1|$2|seconds|$((${EPOCHREALTIME/[.,]/} - start))e-6"
}

names=() namespaces=()

# enter NAME: makes a contender's namespace, in which "inside" then runs commands.
enter()
{
	local fd

	name=$1
	ip netns add "$name"
	ip -n "$name" link add name in type veth
	exec {fd}<"/run/netns/$name"
	names+=("$name")
	namespaces+=("$fd")
}

inside()
{
	nsenter "--net=/run/netns/$name" "$@"
}

# The KiB of the kernel's allocators, once late frees are done.
held()
{
	sleep 1
	awk '/^(SUnreclaim|VmallocUsed):/ { sum += $2 } END { print sum }' /proc/meminfo
}

# weigh TABLE CMD...: what the command adds to those.
weigh()
{
	local before

	before=$(held)
	inside "${@:2}"
	echo "figure: $1|$name|KiB|$(($(held) - before))"
}

# elements SET FILE...: an nft command that puts the files' lines in a set.
elements()
{
	echo "add element $1 {"
	sed 's/$/,/' "${@:2}"
	echo "}"
}

# race TABLE PARAMETER...: among all that have entered.
race()
{
	local IFS=,

	insmod race/amq_bench.ko name="$1" contenders="${names[*]}" \
		namespaces="${namespaces[*]}" "${@:2}"
	rmmod amq_bench
}
