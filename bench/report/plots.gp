# SPDX-License-Identifier: GPL-2.0
# gnuplot -c plots.gp hook|full: draws NAME.svg from NAME.tsv.

data = ARG1 . ".tsv"
set datafile separator tab
set terminal svg noenhanced size 760,360 font "sans-serif,13" background "white"
set output ARG1 . ".svg"
set key outside right top reverse Left
set grid ytics linecolor "gray80"

if (ARG1 eq "hook") {
	set ylabel "Time of a packet, in coin tosses"
	set logscale y
	set yrange [1:*]
	set xrange [-0.6:5.6]
	set xtics scale 0
	set style fill solid
	plot for [i = 2:4] data using i:xtic(1) with histograms title columnheader
} else {
	set xlabel "Queries that are present, %"
	set ylabel "Million lookups a second"
	set xtics 25
	set yrange [0:*]
	plot for [i = 2:4] data using 1:i with linespoints linewidth 2 title columnheader
}
