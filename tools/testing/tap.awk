# SPDX-License-Identifier: GPL-2.0
# Judge one program's TAP. Prints "PASSED FAILED SKIPPED", and on stderr what
# went wrong. A run that is faulty as a whole counts as one more failure.
#
#   status  the program's exit status
#   skips   the file that lists the tests that may be skipped
#   indent  what a test's line starts with; KUnit indents them under a suite

BEGIN {
	# tools/vm/run and timeout(1) use the statuses from here up.
	ABNORMAL = 124
	while ((getline line <skips) > 0)
		if (line !~ /^#/)
			allowed[substr(line, 1, index(line, "\t") - 1)]
}

# At any depth, since KUnit passes a test of which only some cases were skipped.
tolower($0) ~ /^ *(not )?ok [0-9].* # skip/ {
	listed = 0
	for (name in allowed)
		listed += index($0, name) > 0
	if (!listed)
		stray = stray " [" $0 "]"
}

$0 ~ "^" indent "1\\.\\.[0-9]+" {
	planned += substr($1, 4)
	next
}

$0 ~ "^" indent "(not )?ok [0-9]" {
	# cmocka calls a skipped test "not ok".
	if (tolower($0) ~ /^ *(ok .*|not ok [0-9]+) # skip/) {
		skipped++
		next
	}
	if ($1 == "ok") {
		passed++
		next
	}
	failed++
}

!/^ *(ok |1\.\.|KTAP version|# (ok -|Subtest:|module:|.* fail:0 ))/ {
	details = details $0 "\n"
}

END {
	ran = passed + failed + skipped
	if (status >= ABNORMAL || (status && ran && !failed))
		fault = "ended with status " status
	else if (!ran)
		fault = "ran no tests"
	else if (ran != planned)
		fault = "ran " ran " tests of a planned " planned + 0
	else if (stray)
		fault = "skipped what " skips " does not list:" stray
	if (fault) {
		failed++
		details = details "not ok - " FILENAME ": " fault "\n"
	}
	if (failed)
		printf "%s", details >"/dev/stderr"
	print passed + 0, failed + 0, skipped + 0
}
