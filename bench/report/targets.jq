# SPDX-License-Identifier: GPL-2.0
# The targets. Each has cases, a case is its ratio in every round, and the worst
# case counts.
include "samples";

def small: "244000 keys";
def large: "62000000 keys";

# A peer that is more accurate than we are, beyond chance, spoils the race.
def fair($table; $ours; $peer):
	(.[$table] | [.[$ours, $peer]["false, %"][0]]) as [$our, $their]
	| if $our and $their and $their < 0.9 * $our
	  then error("\($table): \($peer) has fewer false positives than \($ours)")
	  else . end;

def over($table; $ours; $other):
	ratios(.[$table][$ours]["M/s"]; .[$table][$other]["M/s"]);
def beside($table; $ours; $peer):
	fair($table; $ours; $peer) | over($table; $ours; $peer);
def bulk($table; $ours): beside($table; $ours; "Boost.Bloom, bulk");
def single($table; $ours): beside($table; $ours; "Boost.Bloom, single");

def hook($list; $peer): over("Hook/\($list)"; "amq"; $peer);

def edit($what; $entries; $op): .["Edits/\($what)"]["\($entries)"]["\($op), ns"];
def range_edits: "IPv6 address", "IPv4 prefix", "IPv4 prefix among addresses";

# The sign is 1 for a target to reach, and -1 for one to stay under.
def bounded($name; $target; $sign; cases):
	([cases] | if all then min_by($sign * median) else null end) as $rounds
	| ($rounds | middle) as $ratio
	| {$name, $ratio, $target, at_most: ($sign < 0),
	   holds: ($ratio | if . then $sign * . >= $sign * $target else . end), $rounds};
def target($name; $target; cases): bounded($name; $target; 1; cases);
def ceiling($name; $target; cases): bounded($name; $target; -1; cases);

def targets: "block, AVX-512" as $avx512 | [
	target("hook, 120,000 hosts, against an nftables set"; 8; hook("hosts"; "nftables")),
	target("hook, IPv4 country ranges, against an nftables set"; 16; hook("ipv4"; "nftables")),
	target("hook, IPv6 country ranges, against an nftables set"; 8; hook("ipv6"; "nftables")),
	target("hook, each of the three lists, against a BPF LPM trie"; 4;
		hook("hosts", "ipv4", "ipv6"; "trie")),
	target("kfunc, 120,000 hosts, against a BPF hash map"; 1.5; over("Kfunc/hosts"; "amq"; "hash")),
	target("kfunc, each of the three lists, against a BPF LPM trie"; 4;
		over("Kfunc/\("hosts", "ipv4", "ipv6")"; "amq"; "trie")),
	ceiling("one range edit, cost at 2M entries over cost at 200,000"; 1.5;
		range_edits as $what | ("add", "del") as $op
		| ratios(edit($what; 2000000; $op); edit($what; 200000; $op))),
	ceiling("one range edit, cost over an IPv4 add's, at 100,000 entries"; 2;
		ratios(edit(range_edits; 100000; "add", "del"); edit("IPv4 address"; 100000; "add"))),
	ceiling("fuse-8, 10M keys, bits a key"; 9.1; .["Fuse/10000000"]["fuse-8"]["bits/key"]),
	ceiling("fuse-8, 10M keys, false positives, %"; 0.4;
		.["Fuse/10000000"]["fuse-8"]["false, %"]),
	target("fuse-8 batch, 62M keys, against the three-load limit"; 0.85;
		over("Fuse/62000000"; "fuse-8"; "three-load limit")),
	target("timed, one key, in kernel, 1M addresses, against ipset with timeouts"; 4;
		beside("timed"; "amq"; "hash:ip")),
	target("timed, addresses per byte, 1M addresses, against ipset with timeouts"; 3;
		ratios(.timed["hash:ip"]["bits/key"]; .timed.amq["bits/key"])),
	target("amqctl batch, 100,000 adds, against ipset restore"; 1;
		ratios(.Batch["ipset restore"].seconds; .Batch["amqctl batch"].seconds)),
	target("block batch, AVX-512, 62M keys, against the limit"; 0.9;
		over(large; $avx512; "limit")),
	target("block batch, AVX-512, 62M keys, against Boost.Bloom bulk"; 1.15;
		bulk(large; $avx512)),
	target("block batch, AVX-512, 62M keys, against Boost.Bloom single"; 1.5;
		single(large; $avx512)),
	target("block batch, AVX-512, 244,000 keys, against Boost.Bloom's better mode"; 1.5;
		bulk(small; $avx512), single(small; $avx512)),
	target("block batch, AVX2, both sizes, against Boost.Bloom's better mode"; 1.0;
		bulk(small, large; "block, AVX2"), single(small, large; "block, AVX2")),
	target("cuckoo-12 and cuckoo-16 batch, 62M keys, against the two-load limit"; 0.8;
		(12, 16) as $bits | over(large; "cuckoo-\($bits)"; "two-load limit, \($bits)")),
	target("semisort-13 batch, 62M keys, against our cuckoo-12 batch"; 0.7;
		over(large; "semisort-13"; "cuckoo-12")),
	target("exact, one key, in kernel, 1M addresses, against ipset hash:ip"; 5;
		beside("exact"; "amq"; "hash:ip")),
	target("exact, addresses per byte, 1M addresses, against ipset hash:ip"; 10;
		ratios(.exact["hash:ip"]["bits/key"]; .exact.amq["bits/key"])),
	target("ranges, one key, in kernel, 100,000 prefixes, against ipset hash:net"; 10;
		beside("ranges"; "amq"; "hash:net")),
	target("block, one key, in kernel, 1M addresses, against BPF Bloom map"; 1.5;
		beside("block"; "amq"; "BPF Bloom"))
];
