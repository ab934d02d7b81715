# SPDX-License-Identifier: GPL-2.0
# What is particular to snapshot files.

load ../helpers

@test "writers of one file lose nothing" {
	local n pids=()

	for n in {0..15}; do
		{
			amqctl create ./f --exist
			addresses $((n * 100)) 100 | amqctl add ./f --file -
		} &
		pids+=($!)
	done
	for n in "${pids[@]}"; do wait "$n"; done
	amqctl keys ./f | cmp - <(addresses 0 1600)
}

@test "a write that runs out of room leaves the old file whole, and no litter" {
	mkdir dir
	amqctl load dir/f - <<<192.0.2.1
	cp dir/f before
	amqctl create ./large --capacity 1M
	refused unchanged prlimit --fsize=65536 amqctl save ./large dir/f
	cmp dir/f before
	[[ $(ls -A dir) == f ]]
}

@test "a kill in the middle of a save leaves the old file whole" {
	local call

	amqctl load ./f - <<<192.0.2.1
	cp f before
	amqctl create ./large --capacity 1M
	for call in write:when=2 fsync rename; do
		run -137 strace -o /dev/null -e inject="$call":signal=KILL amqctl save ./large f
		cmp f before
	done
}

@test "an interrupt leaves no litter, and the next write removes that of a kill" {
	mkdir dir
	amqctl create dir/f
	run -143 strace -o /dev/null -e inject=fsync:signal=TERM:when=1 amqctl add dir/f 192.0.2.1
	[[ $(ls -A dir) == f ]]
	run -137 strace -o /dev/null -e inject=fsync:signal=KILL amqctl add dir/f 192.0.2.2
	[[ $(ls -A dir) == *.amq-* ]]
	echo notes >dir/.amq-readme
	amqctl add dir/f 192.0.2.3
	[[ $(LC_ALL=C ls -A dir) == $'.amq-readme\nf' ]]
}

@test "a first load keeps the exemptions of a file that appears as it writes" {
	strace -o /dev/null -e inject=link,linkat:delay_enter=2000000:when=1 \
		amqctl load ./f - <<<192.0.2.0/24 &
	eventually compgen -G '.amq-*'
	amqctl create ./f --exist
	amqctl exempt ./f - <<<192.0.2.7
	wait $!
	answers ./f "no yes" 192.0.2.7 192.0.2.8
}

@test "a file that is no snapshot is neither overwritten nor removed" {
	echo 192.0.2.1 | tee list >before
	amqctl create ./f
	refused "not an amq snapshot" amqctl load ./list list
	refused "not an amq snapshot" amqctl save ./f list
	refused "not an amq snapshot" amqctl destroy ./list
	refused directory amqctl list ./
	cmp list before
}

@test "a damaged snapshot is refused, and can be replaced" {
	amqctl load ./f - <<<192.0.2.1
	head -c -1 f >short
	cat f - <<<'' >long
	{ head -c 630 f; printf x; tail -c +632 f; } >changed
	for name in short long changed; do
		refused damaged amqctl test ./$name 192.0.2.1
		refused damaged amqctl restore ./new $name
	done
	[[ ! -e new ]]
	amqctl save ./f changed
	cmp f changed
}

@test "a replaced file keeps its mode, and a link to it stays a link" {
	amqctl create ./f
	chmod 640 f
	ln -s f link
	amqctl add ./link 192.0.2.1
	[[ -L link && $(stat -c %a f) == 640 ]]
	answers ./f yes 192.0.2.1
}
