#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Downloads, countries and last good copies, through programs/copies.c.

load ../helpers
load ../feeds

setup()
{
	common_setup
	start_feeds
	addresses 0 200 >www/a
	echo 192.0.2.1 >www/b
	conf '[block bad]' "list = $URL/a"
}

teardown()
{
	stop_feeds
}

# earlier SECONDS: each download was that much longer ago.
earlier()
{
	jq "map_values(.asked -= $1)" state/apply/feeds.json >notes
	mv notes state/apply/feeds.json
}

# answer STATUS [HEADER [BODY]]: what the server says of a from now on.
answer()
{
	printf 'HTTP/1.1 %s X\r\n%s\r\n\r\n%s' "$1" "${2-X: y}" "${3-}" >www/a.raw
}

# stands_in CAUSE: a fails so and keeps its copy, while b is brought up to date.
stands_in()
{
	echo "list = $URL/b" >>amq.conf
	echo 198.18.0.5 >www/b
	run -1 --separate-stderr copies amq.conf --refresh 198.18.0.5
	# shellcheck disable=SC2154
	[[ $stderr == *"amq.conf:2: $URL/a"*"$1"*"keeps the last good copy of $URL/a" ]] ||
		same "$1" "$stderr"
	same $'/a\n/b' "$output"
	sed -i '$d' amq.conf
}

@test "a URL is asked no more often than refresh, and then only for what has changed" {
	conf '[block bad]' "list = $URL/a" 'refresh = 2h' '[block again]' "list = $URL/a --column 1"
	copies amq.conf
	asked a
	earlier 7000
	copies amq.conf
	asked ''
	earlier 300
	copies amq.conf --offline
	asked ''
	same $'/a\n/a' "$(copies amq.conf 198.18.0.1)"
	asked 'a if'
	echo 192.0.2.9 >>www/a
	same '' "$(copies amq.conf 192.0.2.9)"
	same $'/a\n/a' "$(copies amq.conf --refresh 192.0.2.9)"
}

@test "after a failure it waits an hour, or as Retry-After says" {
	local header wait

	for header in 3600:'X: y' 600:'Retry-After: 600' \
		90000:"Retry-After: $(LC_ALL=C date -ud '25 hours' '+%a, %d %b %Y %T GMT')"; do
		wait=${header%%:*}
		answer 429 "${header#*:}"
		run -1 copies amq.conf --refresh
		asked a
		earlier $((wait - 200))
		run -1 copies amq.conf
		asked ''
		earlier 400
		run -1 copies amq.conf
		asked a
	done
}

@test "a feed that hangs is given up, and holds up no other" {
	copies amq.conf
	touch www/a.hang
	# The limit is there, and is cut to a second.
	mkdir bin
	printf '#!/bin/bash\n[[ $* == *"--speed-time 20 "*"--max-time 120 "* ]] &&
		exec %s "$@" --speed-time 1\n' "$(type -P curl)" | install /dev/stdin bin/curl
	PATH=$PWD/bin:$PATH stands_in 'too slow'
}

@test "the timer leaves a URL for an hour after a download that was killed" {
	touch www/a.hang
	copies amq.conf 3>&- &
	eventually test -s www/log
	kill -9 $!
	asked a
	rm www/a.hang
	run -1 copies amq.conf --last
	asked ''
	same /a "$(copies amq.conf 198.18.0.1)"
}

@test "a redirect is followed, but not in circles or to a file" {
	answer 302 'Location: /b'
	same /a "$(copies amq.conf 192.0.2.1)"
	rm www/a.raw
	copies amq.conf --refresh
	answer 302 'Location: /a'
	stands_in 'redirects'
	answer 302 "Location: file://$PWD/www/b"
	stands_in 'Protocol "file"'
}

@test "an error, a page, an empty answer and a download that is cut off leave the copy" {
	copies amq.conf
	answer 503
	stands_in 'HTTP status 503'
	answer 204
	stands_in 'HTTP status 204'
	answer 200 'X: y' '<!DOCTYPE html><html><body>Ask 192.0.2.1</body></html>'
	stands_in 'HTML'
	answer 200
	stands_in 'no entries'
	answer 200 'Content-Length: 3000' "$(addresses 6 150)"
	stands_in 'bytes remaining'
	answer 200 'Content-Length: 300000000'
	stands_in 'file size'
	answer 200
	truncate -s 300M www/a.raw
	stands_in 'limit of 256 MiB'
}

@test "a feed that shrinks to a comment or gains 0.0.0.0/0 is refused until it is forced" {
	copies amq.conf
	echo 0.0.0.0/0 >>www/a
	stands_in 'stray prefix'
	echo '# Closed.' >www/a
	stands_in 'would shrink from 200 entries to 0'
	: >www/log
	run -0 copies amq.conf --force 198.18.0.5
	same '' "$output"
	asked ''
}

@test "a small feed may empty, and so may one with --allow-shrink" {
	conf '[block bad]' "list = $URL/a --allow-shrink" "list = $URL/b"
	copies amq.conf
	echo '# None today.' | tee www/a >www/b
	run -0 copies amq.conf --refresh 192.0.2.1
	same '' "$output"
}

@test "a first download may have bogons, but not everything" {
	printf '%s\n' 224.0.0.0/3 ::/3 4000::/2 8000::/1 >www/a
	same /a "$(copies amq.conf 8000::1)"
	rm -r state
	echo 0.0.0.0/0 >www/a
	run -1 copies amq.conf 192.0.2.1
	[[ $output == *'stray prefix'*"goes on without $URL/a" ]]
}

@test "the ETag of a bad list is not sent back" {
	echo '<html>' >www/a
	run -1 copies amq.conf
	run -1 copies amq.conf --refresh
	asked a,a
}

@test "without a copy, allow and only change nothing" {
	conf '[allow]' "list = $URL/none"
	refused 'could shut people out' amqctl apply --dry-run amq.conf
	conf '[only ssh]' 'list = none' 'port = 22'
	refused 'could shut people out' amqctl apply --dry-run amq.conf
}

@test "a path has a copy too, and a damaged copy is made again" {
	conf '[block bad]' 'list = www/a, www/b'
	copies amq.conf
	mv www/b b
	run -1 --separate-stderr copies amq.conf 192.0.2.1
	same /b "$output"
	mv b www/b
	truncate -s 600 state/apply/*.amq
	run -0 amqctl apply --dry-run amq.conf
	[[ $output == *'201 addresses and 0 ranges' ]]
}

@test "a certificate is verified, and a password is never shown" {
	local port

	openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
		-keyout key -out cert 2>/dev/null
	stop_feeds
	openssl s_server -accept 127.0.0.1:0 -naccept 2 -key key -cert cert -WWW >said 2>&1 3>&- &
	# shellcheck disable=SC2034 # for stop_feeds
	SERVER=$!
	eventually grep -q ^ACCEPT said
	port=$(sed -n 's/^ACCEPT.*://p' said)
	conf '[block bad]' "list = https://me:secret@127.0.0.1:$port/www/b"
	run -1 copies amq.conf
	[[ $output == *certificate* && $output != *secret* ]]
	same /b "$(CURL_CA_BUNDLE=cert copies amq.conf --refresh 192.0.2.1)"
}

# Debian's location, on a database in which Germany has a French network inside its own.
use_location()
{
	local unpack=$TOP/tools/deps\ unpack

	PATH=$($unpack location)/usr/bin:$PATH
	PYTHONPATH=$($unpack python3-location)/usr/lib/python3/dist-packages
	LD_LIBRARY_PATH=$(echo "$($unpack libloc1)"/usr/lib/*-gnu)
	export PYTHONPATH LD_LIBRARY_PATH AMQ_LOCATION_DATABASE=$PWD/location.db
	/usr/bin/python3 - "$@" <<-'END'
	import location, sys
	w = location.Writer()
	for code in "BV", "DE", "FR": c = w.add_country(code); c.continent_code = "EU"; c.name = code
	for row in sys.argv[1:]: p, c, a = row.split(); n = w.add_network(p); n.country_code = c; n.asn = int(a)
	w.write("location.db")
	END
}

@test "countries and AS numbers are flattened, and follow their database" {
	local rows=('198.18.0.0/16 DE 64496' '198.18.5.0/24 FR 64497' '2001:db8::/32 DE 64497')

	use_location "${rows[@]}"
	conf '[block bad]' 'country = de, BV' 'asn = AS64497'
	same DE "$(copies amq.conf 198.18.4.1)"
	same AS64497 "$(copies amq.conf 198.18.5.1)"
	same $'DE\nAS64497' "$(copies amq.conf 2001:db8::1)"
	use_location "${rows[@]}" '198.19.0.0/24 DE 64496'
	same '' "$(copies amq.conf --last --offline 198.19.0.1)"
	same DE "$(copies amq.conf --last 198.19.0.1)"
}

@test "an unknown code or a missing database is an error that says what to do" {
	use_location '198.18.0.0/16 DE 64496'
	conf '[block bad]' 'country = DE UK'
	refused "amq.conf:2: UK is no country's code, but GB is" amqctl apply --dry-run amq.conf
	conf '[block bad]' 'asn = 64511'
	refused 'AS64511 has no networks' amqctl apply --dry-run amq.conf
	refused 'needs the program location; install the packages location' \
		env PATH=/none "$(type -P amqctl)" apply --dry-run amq.conf
	rm location.db
	refused 'needs the location database; install the packages location and libloc-database' \
		amqctl apply --dry-run amq.conf
}
