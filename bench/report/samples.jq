# SPDX-License-Identifier: GPL-2.0
# Reading the lines of TABLE|ROW|COLUMN|VALUE, and their statistics. What was not
# measured is null throughout.

# {table: {row: {column: [a value for each round]}}}
def samples:
	reduce (inputs | split("|")) as $f ({}; .[$f[0]][$f[1]][$f[2]] += [$f[3] | tonumber]);

def median: if . then sort | .[length / 2 | floor] else . end;
def cell($column): .[$column] | median;
def ns: cell("M/s") | if . then 1000 / . else . end;
def mib: cell("KiB") | if . then . / 1024 else . end;

# The time of one row over another's: round by round, so that a slow moment of the
# machine falls on both sides.
def times($row; $other):
	[.[$other, $row]["M/s"]] | if all then transpose | map(.[0] / .[1]) | median else null end;

# Three significant digits, or all that stand before the point.
def shown:
	if . == null then "-"
	elif type == "string" then .
	elif . >= 1000 or . == 0 then round
	else pow(10; 2 - (log10 | floor)) as $scale | (. * $scale | round) / $scale
	end | tostring;

# A figure that misses its target is bold.
def marked(holds): if . == null or holds then shown else "**\(shown)**" end;
def at_most($target): marked($target == null or . <= $target);
def at_least($target): marked($target == null or . >= $target);
