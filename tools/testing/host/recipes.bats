# SPDX-License-Identifier: GPL-2.0
# stock/recipes.bats runs the docs. Pages that build or install have their own tests.

load ../helpers

@test "each recipe of the docs is followed by a test" {
	local page heading count=0

	while IFS='|' read -r page heading; do
		[[ $page != @(install|contributing|benchmarks) ]] || continue
		grep -qE "follow $page '?$heading'?( |\)|$)" "$TOP"/tools/testing/*/*.bats ||
			{ echo "nothing follows $page: $heading"; false; }
		((++count))
	done < <(cd "$TOP/docs" && awk '
		/^```/ { fenced = !fenced }
		!fenced && sub(/^#+ /, "") { heading = $0 }
		$0 == "```sh" { print substr(FILENAME, 1, length(FILENAME) - 3) "|" heading }
		' [a-z]*.md)
	((count > 10))
}
