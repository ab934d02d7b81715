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

# weigh_ipset NAME TYPE KEYS
weigh_ipset()
{
	local bytes

	bytes=$(ipset list -terse "$1" | sed -n 's/^Size in memory: //p')
	echo "figure: $1|$2|bits/key|$((8000 * bytes / $3))e-3"
}
