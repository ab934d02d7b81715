# SPDX-License-Identifier: GPL-2.0
# The tables of docs/benchmarks.md, with their targets, each under the comment that
# marks its place there. A part that has not run has no table.
include "samples";

def line: "| " + (map(shown) | join(" | ")) + " |";
def table($name; $needs; $head; rows):
	select(.[$needs]) | "<!-- \($name) -->", ($head | line), ($head | map("|---") | add + "|"),
	(rows | line);
def rows($table): .[$table] // {} | to_entries[];

def peers: "nftables", "ipset";
def lists: {list: "hosts", name: "Hosts", target: 2.2},
	{list: "bans", name: "Bans"},
	{list: "ipv4", name: "IPv4 ranges", target: 2.4},
	{list: "random", name: "IPv4, random", target: 1.7},
	{list: "mixed", name: "Mixed", target: 3},
	{list: "ipv6", name: "IPv6 ranges", target: 4};

def hook: table("hook"; "Hook/hosts";
	["", "Coin, ns", "Target", "amq", peers, "Cold: amq", peers];
	lists as {$list, $name, $target}
	| [$name, (.["Hook/\($list)"] | (.coin | ns), $target,
		   (times("amq"; "coin") | at_most($target)), times(peers; "coin")),
	   (.["Hook/\($list), cold"] | times("amq", peers; "coin"))]);

def memory: table("memory"; "Hook/hosts"; ["", "MiB: amq", peers, "Reload, s: amq", peers];
	lists as {$list, $name} | .["Hook/\($list)"] | select(.amq.KiB)
	| (.nftables | mib / 4) as $quarter
	| [$name, (.amq | mib | at_most($quarter)), (.[peers] | mib),
	   (.["amq", peers] | cell("seconds"))]);

def gateway: table("gateway"; "Gateway";
	["", "Coin tosses", "Cold", "Times amq's", "Target", "MiB"];
	(["coin-tracked", "Conntrack alone"], ["amq", "amq"], ["nftables", "nftables, by list", 15],
	 ["nftables-merged", "nftables, merged", 6]) as [$row, $name, $target]
	| [$name, (.["Gateway", "Gateway, cold"] | times($row; "coin")),
	   (.Gateway | (times($row; "amq") | at_least($target)), $target, (.[$row] | mib))]);

def flood: table("flood"; "Flood";
	["", "Caught", "Wrongly stopped", "MiB", "ns", "Times the meter's"];
	(["amq", 1 / 3], ["nftables"]) as [$row, $target] | .Flood
	| [$row, (.[$row] | cell("caught", "wronged"), mib, ns),
	   (times($row; "nftables") | at_most($target))]);

def loading: table("loading"; "Apply"; ["", "Target", "Measured"];
	((.Apply | ["Apply from the copies, natively, s", 2, (.rehearsal | cell("seconds"))],
		["Its peak memory, MB", 150, (.rehearsal | cell("KiB") * 1024 / 1e6)],
		["The same into the kernel, s", null, (.["from the copies"] | cell("seconds"))],
		["Apply with nothing to do, s", 0.2, (.["nothing to do"] | cell("seconds"))]),
	 ["Slowest CSV or JSON, in plain lists", 2, ([rows("Formats").value.times[]] | max)])
	as [$name, $target, $value] | [$name, $target, ($value | at_most($target))]);

def edits: table("edits"; "Edits/IPv4 address"; ["Entries held", "20,000", "200,000", "2,000,000"];
	to_entries[] | select(.key | startswith("Edits/"))
	| [(.key | ltrimstr("Edits/")), (.value[] | [cell("add", "del") | shown] | join("/"))]);

def block: "244000 keys" as $small | "62000000 keys" as $large
	| table("block"; $large; ["", "244,000 keys", "62 million", "False, %"];
		rows($large).key as $row
		| [$row, (.[$small, $large][$row] | cell("M/s")),
		   (.[$large][$row] | cell("false, %"))]);

def beside($published): "\(shown) (\($published))";

def bulk: table("bulk"; "Bulk"; ["", "Adds", "Finds", "False, %", "Bits a key"];
	(["cuckoo-8", "2.044", "12.20"], ["cuckoo-12", "0.131", "18.30"],
	 ["cuckoo-16", "0.009", "24.40"], ["semisort-9", "1.207", "12.20"],
	 ["semisort-13", "0.064", "18.30"], ["semisort-17", "0.004", "24.40"],
	 ["block", "0.508", "12.20"]) as [$row, $rate, $bits]
	| [$row, (.Bulk[$row] | cell("adds, M/s")), (.["Bulk/50%"][$row] | cell("M/s")),
	   (.["Bulk/0%"][$row] | (cell("false, %") | beside($rate)),
		(cell("bits/key") | beside($bits)))]);

def full: table("full"; "Full"; ["", "Million keys", "Bits a key", "False, %", "Adds"];
	(["cuckoo-12", "127.78", "12.60", "0.19"], ["semisort-13", "128.04", "12.58", "0.09"],
	 ["bloom", "123.89", "13.00", "0.19"]) as [$row, $keys, $bits, $rate]
	| [$row, (.Full[$row] | cell("keys") / 1e6 | beside($keys)),
	   (.["Full/0%"][$row] | (cell("bits/key") | beside($bits)),
		(cell("false, %") | beside($rate))),
	   (.Full[$row] | cell("adds, M/s"))]);

def partow: table("partow"; "Partow 1"; ["Example", "Result"];
	(.["Partow 1"][] | map_values(median | shown)
	 | ["10,000 keys at 0.5%", "\(.bytes) bytes (13794), \(.hashes) hashes (8)"]),
	(.["Partow 2"][] | map_values(median | shown)
	 | ["\(.words) words at 1/n, \(.seeds) seeds",
	    "\(.least) to \(.greatest) false positives, mean \(.mean)"]),
	(("10", "30") as $steps | .["Partow 3"][$steps] | map_values(median | shown)
	 | ["Compressed \($steps) times by 5%",
	    "\(.["observed, %"])% false, \(.["predicted, %"])% predicted"]));

def tables: hook, memory, gateway, flood, loading, edits, block, bulk, full, partow;

# For gnuplot: a line of names, and then a line for each x.
def hook_series: ["x", "amq", peers],
	(lists as {$list, $name} | [$name, (.["Hook/\($list)"] | times("amq", peers; "coin"))]);
def full_series: [rows("Full").key] as $rows | ["x"] + $rows,
	(range(0; 101; 25) as $x | [$x, (.["Full/\($x)%"][$rows[]] | cell("M/s"))]);
