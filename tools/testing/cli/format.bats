# SPDX-License-Identifier: GPL-2.0
# Snapshots of every released format still open, whole.

load ../helpers

@test "each kept snapshot gives the answers that it always has, and saves unchanged" {
	local dir=$TOP/tools/testing/snapshots name keys wanted got size count=0

	while read -r name keys wanted; do
		amqctl restore "$S$name" "$dir/$name.amq"
		got=$(amqctl test "$S$name" --file "$dir/$keys.keys" |
			awk -F '\t' '{ printf "%.1s", $2 }')
		[[ $got == "$wanted" ]] || { echo "$name: $got"; false; }
		amqctl save "$S$name" saved
		# A timed filter gains optional sections, before the checksum.
		size=$(stat -c %s "$dir/$name.amq")
		[[ $name != timed* ]] || ((size -= 4))
		cmp -n "$size" saved "$dir/$name.amq"
		((++count))
	done <"$dir/answers"
	((count == 19))
}

@test "the entries of an old timed snapshot have ended, but for one that never does" {
	warns '2 bans had expired' amqctl restore "${S}f" "$TOP/tools/testing/snapshots/expired.amq"
	answers "${S}f" 'no yes no' 192.0.2.1 192.0.2.2 2001:db8::1
}
