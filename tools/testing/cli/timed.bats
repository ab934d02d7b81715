# SPDX-License-Identifier: GPL-2.0
# Timed filters, why and exemptions one by one, in either store.

load ../helpers

# expires NAME ENTRY: when it ends, from keys --json.
expires()
{
	amqctl keys "$1" --json | jq --arg entry "$2" '.[] | select(.entry == $entry).expires'
}

# lasts NAME ENTRY SECONDS: since $start.
lasts()
{
	local end

	end=$(expires "$1" "$2")
	((end >= start + $3 - 1 && end <= EPOCHSECONDS + $3 + 2)) && return
	echo "$2 ends at $end, and not $3 seconds after $start"
	return 1
}

@test "each entry has its own time, and adding it again sets that anew" {
	local start=$EPOCHSECONDS

	amqctl create "${S}f" --timeout 1h
	has "${S}f" kind=timed hash=fast timeout=3600
	amqctl add "${S}f" 192.0.2.7 2001:db8::/64
	amqctl add "${S}f" 192.0.2.7 --timeout 10m
	amqctl add "${S}f" 192.0.2.9-192.0.2.11 --timeout 0
	same '192.0.2.7 192.0.2.9 192.0.2.10/31 2001:db8::/64' "$(amqctl keys "${S}f" | xargs)"
	answers "${S}f" 'yes no yes yes no' 192.0.2.7 192.0.2.8 2001:db8::5 192.0.2.9-192.0.2.11 192.0.2.8/30
	amqctl save "${S}f" saved
	amqctl restore "${S}g" saved
	lasts "${S}g" 192.0.2.7 600
	lasts "${S}g" 2001:db8::/64 3600
	same null "$(expires "${S}g" 192.0.2.9)"
}

# bats test_tags=short
@test "an entry ends by itself, also in a snapshot" {
	amqctl create "${S}f" --timeout 0
	amqctl add "${S}f" 192.0.2.1
	amqctl add "${S}f" 192.0.2.2 2001:db8::/32 --timeout 1
	amqctl save "${S}f" saved
	sleep 3
	answers "${S}f" 'yes no no' 192.0.2.1 192.0.2.2 2001:db8::1
	has "${S}f" count=1
	amqctl restore "${S}f" saved
	same 192.0.2.1 "$(amqctl keys "${S}f")"
}

@test "entries are independent, and del says what still matches" {
	amqctl load "${S}f" - --timeout 1h <<<$'192.0.2.0/24\n192.0.2.7\n192.0.2.8'
	warns '192.0.2.8 still matches, through 192.0.2.0/24' amqctl del "${S}f" 192.0.2.8
	quietly amqctl del "${S}f" 192.0.2.0/24 198.51.100.1
	answers "${S}f" 'yes no' 192.0.2.7 192.0.2.8
	warns 'no entry 192.0.2.0/25' amqctl del "${S}f" 192.0.2.0/25
}

@test "add grows a timed filter, and load keeps its shape" {
	addresses 0 5000 >list
	amqctl create "${S}f" --timeout 1h --capacity 10 --prefix 24,64
	amqctl add "${S}f" --file list
	amqctl keys "${S}f" | cmp - list
	amqctl load "${S}f" list
	has "${S}f" capacity=10 count=5000 timeout=3600
	same '[24,64]' "$(amqctl list "${S}f" --json | jq -c '.[0].prefix')"
}

@test "a timed filter holds flows" {
	local flow='tcp 192.0.2.1:40000 198.51.100.7:443'

	amqctl create "${S}f" --timeout 1h --key flow --symmetric
	amqctl add "${S}f" 'tcp 198.51.100.7:443 192.0.2.1:40000'
	answers "${S}f" yes "$flow"
	same "$flow" "$(amqctl keys "${S}f")"
	amqctl del "${S}f" "$flow"
	has "${S}f" count=0
}

@test "a timeout is refused where it would do nothing" {
	amqctl create "${S}f"
	refused 'needs a timed filter' amqctl add "${S}f" 192.0.2.1 --timeout 1h
	refused 'need --kind timed' amqctl create "${S}g" --kind exact --timeout 1h
	refused 'ip and flow keys only' amqctl create "${S}g" --key u64 --timeout 1h
	refused 'limit of 30 days' amqctl create "${S}g" --timeout 31d
	has "${S}f" count=0
}

@test "why names each filter that lists or exempts an address, and the entry" {
	amqctl load "${S}a" - <<<192.0.2.0/24
	amqctl load "${S}b" - --timeout 1h <<<$'192.0.2.0/25\n192.0.0.0/16'
	amqctl load "${S}c" - --kind cuckoo <<<192.0.2.7
	amqctl load "${S}d" - <<<192.0.2.7
	amqctl exempt "${S}d" --add 192.0.2.4/30
	amqctl create "${S}e"
	run -0 amqctl why 192.0.2.7 "$S"{a,b,c,d,e} --json
	same '[["yes","192.0.2.0/24",false],["yes","192.0.2.0/25",true],["maybe",null,false],["exempt","192.0.2.4/30",false]]' \
		"$(jq -c 'map([.answer, .entry, .expires != null])' <<<"$output")"
	run -1 amqctl why 192.0.2.7 "$S"{d,e}
	[[ $output == "${S}d"*exempt*192.0.2.4/30* ]]
	run -1 amqctl why 2001:db8::1 "${S}a" --json
	same '[]' "$output"
}

@test "a hundred exempt --add at once keep all hundred, and --del keeps the rest" {
	amqctl load "${S}f" - <<<192.0.2.0/24
	seq -f 192.0.2.%g 0 2 198 | tee wanted | xargs -P 100 -n 1 amqctl exempt "${S}f" --add
	amqctl exempt "${S}f" | cmp - wanted
	quietly amqctl exempt "${S}f" --del 192.0.2.0/30
	quietly amqctl exempt "${S}f" --del 192.0.2.1
	answers "${S}f" 'yes no' 192.0.2.2 192.0.2.4
}

@test "test and keys print JSON, and list a line or no idle figure" {
	amqctl load "${S}f" - <<<$'192.0.2.1\n198.51.100.0/24\n203.0.113.0/24'
	run -1 amqctl test "${S}f" --json 192.0.2.1 192.0.2.2
	same '[{"key":"192.0.2.1","answer":"yes"},{"key":"192.0.2.2","answer":"no"}]' \
		"$(jq -c . <<<"$output")"
	same '{"entry":"198.51.100.0/24","expires":null}' "$(amqctl keys "${S}f" --json | jq -c '.[1]')"
	[[ $(amqctl list "${S}f" --brief) =~ ^"${S}f"\ +exact\ +ip\ +1\ keys\ +2\ ranges\ +[0-9]+\ bytes$ ]]
	[[ $(amqctl list "${S}f") != *'per key'* ]]
}
