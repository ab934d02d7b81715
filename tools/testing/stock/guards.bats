#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guards of a filter that is in use, and the time of its last change.

load ../helpers

@test "each replacement that would make a dropping or passing filter approximate is refused" {
	local command

	echo 198.51.100.1 >list
	amqctl batch <<-END
	load spare list --kind block --bits 64
	save spare block
	load f list
	attach f --drop
	END
	for command in 'load f list --kind block' 'restore f block' 'copy spare f' 'swap f spare'; do
		refused 'no longer exact' amqctl batch <<<"$command"
	done
	amqctl attach f --pass
	refused 'no longer exact' amqctl copy spare f
	has f kind=exact
	amqctl copy spare f --force
}

@test "a feed in use that gains a wide prefix is refused as that, and no shrink" {
	addresses 0 300 >feed
	amqctl batch <<<$'load f feed\nattach f --drop\ncreate empty\nattach empty --drop'
	for stray in 0.0.0.0/0 198.0.0.0/8 2001::/16; do
		refused 'would grow from' amqctl load f feed - --allow-shrink <<<$stray
	done
	refused 'stray prefix? --force' amqctl load f feed - <<<0.0.0.0/0
	refused 'would grow' amqctl load empty - <<<0.0.0.0/0
	has f count=300 ranges=0
	quietly amqctl load empty - <<<10.0.0.0/8
	quietly amqctl load f feed - <<<10.0.0.0/9
	amqctl load f feed - --force <<<12.0.0.0/6
}

@test "a filter that packets add to keeps its capacity" {
	amqctl create f --kind block --capacity 100k
	iptables-legacy -A FORWARD -j AMQ --add-filter f src
	amqctl load f - <<<192.0.2.1
	has f capacity=100000
	amqctl load small - --kind block <<<192.0.2.1
	refused 'capacity would fall from 100000 to 1' amqctl copy small f
	iptables-legacy -F
	refused 'at its capacity' amqctl attach small --first-seen --count
}

@test "a device that is missing is refused, and with --force is waited for" {
	amqctl create f
	refused 'no device wna' amqctl attach f --dev wna --drop
	has f 'attachments=[]'
	amqctl attach f --dev wna --drop --force
	has f running=false
}

@test "a reload that brings nothing new leaves the time of the last change" {
	local shape

	printf '%s\n' 192.0.2.1 192.0.2.2 2001:db8::/64 >feed
	for shape in --kind={exact,cuckoo,fuse} --timeout=1h; do
		amqctl batch <<-END
		load ./old feed $shape
		restore f old --loaded 1000 --changed 1000
		load f feed
		exempt f --add 192.0.2.9
		END
		amqctl metrics f >said
		grep -x 'amq_changed_timestamp_seconds{filter="f"} 1000' said
		grep -E '^amq_loaded_timestamp_seconds.* [0-9]{10}$' said
		sed s/2.2/2.3/ feed | amqctl load f -
		run ! has f changed=1000
		amqctl batch <<<$'destroy f\ndestroy ./old'
	done
}
