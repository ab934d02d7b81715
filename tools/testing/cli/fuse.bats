# SPDX-License-Identifier: GPL-2.0
# Fuse filters, in either store.

load ../helpers

@test "a fuse filter finds its keys of every type, with ranges beside it" {
	addresses 0 3000 | tee list >twice
	cat list - >>twice <<<$'2001:db8::1\n192.0.2.0/24'
	amqctl load "${S}a" twice --kind fuse
	has "${S}a" kind=fuse bits=8 count=3001 ranges=1
	amqctl test "${S}a" --file twice --quiet
	amqctl load "${S}b" - --kind fuse --key bytes --fpr 0.1% <<<$'a\nlonger text'
	has "${S}b" bits=16
	answers "${S}b" 'maybe maybe' a 'longer text'
	amqctl load "${S}c" - --kind fuse --key u64 --bits 16 --seed 1 <<<7
	answers "${S}c" 'maybe no' 7 8
	amqctl load "${S}d" - --kind fuse --key flow <<<'icmp 192.0.2.1 192.0.2.2'
	answers "${S}d" maybe 'icmp 192.0.2.1 192.0.2.2'
}

@test "a fuse filter refuses edits with advice, but takes exemptions" {
	amqctl load "${S}f" - --kind fuse --bits 16 --seed 1 <<<$'192.0.2.1\n198.51.100.0/24'
	refused 'load it again' amqctl add "${S}f" 192.0.2.2
	refused 'load it again' amqctl add "${S}f" 203.0.113.0/24
	refused 'load it again' amqctl del "${S}f" 192.0.2.1
	refused 'load it again' amqctl del "${S}f" 198.51.100.0/25
	amqctl exempt "${S}f" --add 198.51.100.7
	answers "${S}f" 'maybe no yes no' 192.0.2.1 192.0.2.2 198.51.100.1 198.51.100.7
	refused '8 or 16' amqctl load "${S}f" - --bits 12 <<<192.0.2.1
}
