# SPDX-License-Identifier: GPL-2.0
# The speed targets. Each has cases, a case is its ratio in every round, and
# the lowest case counts.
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

def target($name; $target; cases):
	([cases] | if all then min_by(median) else null end) as $rounds
	| {$name, ratio: ($rounds | if . then median else . end), $target, $rounds};

def targets: "block, AVX-512" as $avx512 | [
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
	target("cuckoo-16 batch, 62M keys, against rte_member hash table, bulk"; 2;
		beside(large; "cuckoo-16"; "rte_member")),
	target("semisort-13 batch, 62M keys, against our cuckoo-12 batch"; 0.7;
		over(large; "semisort-13"; "cuckoo-12")),
	target("exact, one key, in kernel, 1M addresses, against ipset hash:ip"; 5;
		beside("exact"; "amq"; "hash:ip")),
	target("exact, addresses per byte, 1M addresses, against ipset hash:ip"; 10;
		ratios(.exact["hash:ip"]["bits/key"]; .exact.amq["bits/key"])),
	target("ranges, one key, in kernel, 100,000 prefixes, against ipset hash:net"; 10;
		beside("ranges"; "amq"; "hash:net")),
	target("block, one key, in kernel, 1M addresses, against BPF Bloom map"; 2;
		beside("block"; "amq"; "BPF Bloom")),
	target("two reader threads, natively, 244,000 keys, against one thread"; 1.8;
		over("Threads"; "block, two threads"; "block"))
];
