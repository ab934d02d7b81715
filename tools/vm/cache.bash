# SPDX-License-Identifier: GPL-2.0
# Downloads and kernel builds, kept outside the checkout and shared by all.

set -euo pipefail
shopt -s inherit_errexit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/amq

die()
{
	echo "$0: $*" >&2
	exit 2
}

# cached NAME CMD...: print the cache's folder NAME, which CMD fills if need be.
#
# CMD runs in the folder itself, since a kernel tree records its own path. So
# it is the stamp that says a folder is whole, and one without is begun again.
cached()
{
	local dir=$cache/$1

	shift
	if [[ -e $dir/.complete ]]; then
		echo "$dir"
		return
	fi
	(
		mkdir -p "$cache"
		exec {lock}>"$dir.lock"
		if ! flock -n "$lock"; then
			echo "Waiting for another run to finish $dir"
			flock "$lock"
		fi
		[[ -e $dir/.complete ]] && exit
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir" || exit
		"$@"
		touch .complete
	) >&2
	echo "$dir"
}
