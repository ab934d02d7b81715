#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The kernel's own YNL client, from the source tree $KERNEL_SOURCE, on our spec.

load ../helpers

@test "YNL creates, fills, tests, attaches and dumps a filter" {
	PYTHONPATH=$KERNEL_SOURCE/tools/net/ynl /usr/bin/python3 - "$TOP/uapi/amq.yaml" \
		"$KERNEL_SOURCE/Documentation/netlink/genetlink-legacy.yaml" <<-'END'
	import sys
	from lib import YnlFamily

	amq = YnlFamily(sys.argv[1], sys.argv[2])
	block, ip, fast = 1, 1, 1
	amq.create({"name": "f", "shape": {
	    "kind": block, "key-type": ip, "hash": fast, "cells": 64, "capacity": 100}})
	keys = {"name": "f", "key-len": 4}
	assert amq.add({**keys, "keys": "c0000201 c0000202"}) == {"done": 2}
	assert amq.test({**keys, "keys": "c0000202 c0000203"}) == {"answers": [1, 0]}
	amq.attach({"name": "f", "attachment": {"match": "dst", "action": "count"}})
	[f] = amq.dump("get", {"everything": True})
	assert (f["name"], f["header"]["count"], f["hits"]) == ("f", 2, 1), f
	assert f["header"]["kind"] == "block", f
	assert f["attachment"][0]["match"] == "dst", f
	END
	answers f 'maybe no' 192.0.2.1 192.0.2.3
}

# names FILE PATTERN: the enumerators of a header, as the spec spells them.
names()
{
	sed -n "s/^\t$2\([A-Z_0-9]*\)\( = [0-9]*\)\?,.*/\1/p" "$TOP/uapi/$1" |
		grep -vx UNSPEC | tr A-Z_ a-z-
}

@test "the spec has the headers' attributes, commands and enums, in their order" {
	/usr/bin/python3 - "$TOP/uapi/amq.yaml" >got <<-'END'
	import sys, yaml

	spec = yaml.safe_load(open(sys.argv[1]))
	for group in [s["attributes"] for s in spec["attribute-sets"]] + [spec["operations"]["list"]]:
	    print(*[item["name"] for item in group], sep="\n")
	for enum in spec["definitions"]:
	    if enum["name"] in ("kind", "op", "action"):
	        print(*enum["entries"], sep="\n")
	END
	{
		names amq.h AMQ_A_
		names amq_attach.h AMQ_ATTACH_A_
		names amq.h AMQ_CMD_
		names amq_snapshot.h AMQ_KIND_
		names amq.h AMQ_OP_
		names amq_attach.h AMQ_ACTION_
	} | diff - got
}
