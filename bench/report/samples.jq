# SPDX-License-Identifier: GPL-2.0
# Reading the lines of TABLE|ROW|COLUMN|VALUE, and their statistics.

# {table: {row: {column: [a value for each round]}}}
def samples:
	reduce (inputs | split("|")) as $f ({}; .[$f[0]][$f[1]][$f[2]] += [$f[3] | tonumber]);

def quantile($q): sort | .[(length - 1) * $q | round];
def median: quantile(0.5);
def middle: if . then median else . end;

# Round by round, so that a slow moment of the machine falls on both sides.
def ratios($over; $under):
	if $over and $under then [$over, $under] | transpose | map(.[0] / .[1])
	else null end;

# Three significant digits, or all that stand before the point.
def shown:
	if . == null then "-"
	elif type == "string" then .
	elif . >= 1000 or . == 0 then round
	else pow(10; 2 - (log10 | floor)) as $scale | (. * $scale | round) / $scale
	end | tostring;

def spread: "\(quantile(0.25) | shown) to \(quantile(0.75) | shown)";
