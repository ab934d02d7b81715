# SPDX-License-Identifier: GPL-2.0
# The figures, as Markdown. A part that has not run has no table.
include "samples";
include "targets";

def line: "| " + (map(shown) | join(" | ")) + " |";
def table($title; $head; rows):
	[rows | line] | select(length > 0)
	| "## \($title)", "", ($head, ($head | map("---")) | line), .[], "";

def rows($table): .[$table] // {} | to_entries[];
def cell($column): .[$column] | middle;

def plain($title; $table):
	([rows($table)][0].value // {} | keys_unsorted) as $columns
	| table($title; [""] + $columns;
		rows($table) | [.key, (.value | cell($columns[]))]);

def sizes: [keys[] | select(endswith(" keys")) | rtrimstr(" keys") | tonumber] | sort;
def shares: 0, 25, 50, 75, 100;

def sweep: . as $all | sizes as $sizes
	| table("Million lookups a second, by keys held"; [""] + $sizes + ["bits/key", "false, %"];
		rows(large) | .key as $row
		| [$row, ($all["\($sizes[]) keys"][$row] | cell("M/s")),
		   (.value | cell("bits/key", "false, %"))]);

def in_kernel: table("One key at a time, in the kernel";
	["filter", "", "ns", "bits/key", "false, %"];
	("exact", "ranges", "block", "timed") as $table | rows($table)
	| [$table, .key, (.value | 1000 / cell("M/s"), cell("bits/key", "false, %"))]);

def bulk_table: . as $all | table("Bulk insert and query, in millions a second";
	["", "adds", "finds, \(shares)%", "false, %", "bits/key", "optimal", "wasted, %"];
	rows("Bulk") | .key as $row
	| ($all["Bulk/0%"][$row] | [cell("false, %", "bits/key")]) as [$rate, $bits]
	| (100 / $rate | log2) as $optimal
	| [$row, (.value | cell("adds, M/s")), ($all["Bulk/\(shares)%"][$row] | cell("M/s")),
	   $rate, $bits, $optimal, 100 * ($bits / $optimal - 1)]);

def full_table: . as $all | table("192 MiB, filled";
	["", "keys", "bits/key", "false, %", "adds, M/s", "finds, \(shares)%"];
	rows("Full") | .key as $row
	| [$row, (.value | cell("keys")), ($all["Full/0%"][$row] | cell("bits/key", "false, %")),
	   (.value | cell("adds, M/s")), ($all["Full/\(shares)%"][$row] | cell("M/s"))]);

def load_table: . as $all | table("Loading a list";
	["lines", "amqctl, s", "MB", "iprange -C, s", "MB", "time ratio", "middle half"];
	rows("Load") | .key | select(startswith("amqctl, ")) | ltrimstr("amqctl, ")
	| . as $lines | [$all.Load["amqctl, \(.)", "iprange, \(.)"]] as $both
	| [$lines, ($both[] | cell("seconds", "peak MB")),
	   (ratios($both[0].seconds; $both[1].seconds) | median, spread)]);

# The tables whose names start with $prefix, by the rest of the name.
def under($prefix): to_entries[] | select(.key | startswith($prefix)) | .key |= ltrimstr($prefix);

def hook_table: table("Through the hook";
	["list", "", "ns", "times amq's", "reload, s", "KiB"];
	under("Hook/") | .key as $list | .value.amq["M/s"] as $amq | .value | to_entries[]
	| [$list, .key, (.value | 1000 / cell("M/s"), (ratios($amq; .["M/s"]) | median),
			 cell("seconds", "KiB"))]);

def kfunc_table: table("From a BPF program"; ["list", "", "ns", "times amq's"];
	under("Kfunc/") | .key as $list | .value.amq["M/s"] as $amq | .value | to_entries[]
	| [$list, .key, (.value | 1000 / cell("M/s"), (ratios($amq; .["M/s"]) | median))]);

def edits_table: ["add, ns", "del, ns", "add alone, ns", "del alone, ns"] as $columns
	| table("One edit"; ["", "entries"] + $columns;
		under("Edits/") | .key as $what | .value | to_entries[]
		| [$what, .key, (.value | cell($columns[]))]);

def fuse_table: ["M/s", "bits/key", "false, %", "built, M/s"] as $columns
	| table("Fuse batches"; ["keys", ""] + $columns;
		under("Fuse/") | .key as $keys | .value | to_entries[]
		| [$keys, .key, (.value | cell($columns[]))]);

def tables:
	hook_table, kfunc_table, edits_table,
	plain("100,000 adds"; "Batch"), fuse_table,
	sweep, in_kernel, bulk_table, full_table,
	plain("Partow's first example"; "Partow 1"),
	plain("Partow's second example"; "Partow 2"),
	plain("Partow's third example, by steps of 5%"; "Partow 3"),
	plain("Exact, by addresses held"; "Exact"),
	plain("Every IPv4 address"; "Every address"), load_table,
	table("Targets"; ["", "target", "ratio", "middle half", "holds"];
		targets[] | [.name, "\(if .at_most then "at most " else "" end)\(.target)", .ratio]
		+ if .ratio then [(.rounds | spread), if .holds then "yes" else "NO" end]
		else [null, null] end);

# For gnuplot: a line of names, and then a line for each x.
def series($xs; name_of; $rows): . as $all
	| ["x"] + $rows,
	  ($xs[] | [., ($all[name_of][$rows[]] | cell("M/s"))]) | @tsv;
def sweep_series: series(sizes; "\(.) keys"; [rows(large).key]);
def full_series: series([shares]; "Full/\(.)%"; [rows("Full").key]);
