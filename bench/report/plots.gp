# SPDX-License-Identifier: GPL-2.0
# gnuplot -c plots.gp sweep|full: draws NAME.svg from NAME.tsv.

data = ARG1 . ".tsv"
set datafile separator tab
stats data skip 1 nooutput
set terminal svg noenhanced size 760,420 font "sans-serif,13" background "white"
set output ARG1 . ".svg"
set ylabel "Million lookups a second"
set key outside right top reverse Left
set grid linecolor "gray80"
set style data linespoints
set pointsize 0.6

if (ARG1 eq "sweep") {
	set xlabel "Keys held"
	set logscale
	set format x "%.0s%c"
	set xrange [5e3:4e8]
	set yrange [2:*]
} else {
	set xlabel "Queries that are present, %"
	set xtics 25
	set yrange [0:*]
}

# The eight colours come round again, dashed.
plot for [i = 2:STATS_columns] data using 1:i title columnheader \
	linewidth 2 dashtype 1 + (i - 2) / 8
