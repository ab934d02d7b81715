# SPDX-License-Identifier: GPL-2.0
# What the tests of apply share: a state directory, and programs/serve.c on the folder www.

start_feeds()
{
	local port

	export STATE_DIRECTORY=$PWD/state no_proxy='*'
	# No address of the tests is the client of whoever runs them.
	export SSH_CONNECTION=none
	mkdir www
	cd www || return
	read -r port SERVER < <(serve)
	cd ..
	# shellcheck disable=SC2034 # for the tests
	URL=http://127.0.0.1:$port
}

stop_feeds()
{
	kill "$SERVER" 2>/dev/null || :
}

# conf LINE...: these are amq.conf.
conf()
{
	printf '%s\n' "$@" >amq.conf
}

# asked WANTED: the requests since the last call, with commas between them.
asked()
{
	local got=()

	[[ ! -e www/log ]] || mapfile -t got <www/log
	: >www/log
	same "$1" "$(IFS=,; echo "${got[*]}")"
}
