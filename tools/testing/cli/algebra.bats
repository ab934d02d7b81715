# SPDX-License-Identifier: GPL-2.0
# Set algebra and compression, in either store.

load ../helpers

like()
{
	addresses "$2" "$3" | amqctl load "$1" - --kind bloom --capacity 4000 \
		--fpr 0.1% --seed 1 "${@:4}" >/dev/null
}

@test "a union equals the filter of both lists, and estimates its count" {
	like "${S}a" 0 2000
	like ./b 1000 2000
	like ./both 0 3000
	run -1 amqctl equal "${S}a" ./both
	amqctl union "${S}a" ./b
	amqctl equal "${S}a" ./both
	[[ $(amqctl list --json "${S}a") =~ \"count\":\ (29[5-9]|30[0-4])[0-9], ]]
}

@test "intersect keeps the common keys, and xor of a filter with itself none" {
	like "${S}a" 0 2000
	like "${S}b" 1000 2000
	amqctl intersect "${S}a" "${S}b"
	answers "${S}a" "no maybe no" 198.18.0.0 198.18.4.0 198.18.9.0
	run -0 amqctl xor "${S}b" "${S}b"
	[[ $output == *"can miss keys"* ]]
	has "${S}b" count=0
}

@test "unlike filters are refused with the field that differs" {
	like "${S}a" 0 10
	like ./other 0 10 --seed 2
	like ./ranged 0 10
	amqctl add ./ranged 192.0.2.0/24
	refused "differ in seed" amqctl union "${S}a" ./other
	refused "differ in seed" amqctl equal "${S}a" ./other
	refused "has ranges" amqctl intersect "${S}a" ./ranged
	amqctl union "${S}a" ./ranged
	answers "${S}a" yes 192.0.2.1
}

@test "compress shrinks a bloom filter and keeps every key" {
	like "${S}f" 0 2000 --min-bytes 8000
	amqctl compress "${S}f" 75%
	has "${S}f" bytes=2000
	addresses 0 2000 | amqctl test "${S}f" --file - --quiet
	refused "1 to" amqctl compress "${S}f" 100
}
