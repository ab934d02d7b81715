// SPDX-License-Identifier: GPL-2.0
/* Applies a snapshot or a range list to a set: see enum amq_op. */
#include <linux/err.h>

#include "exact.h"
#include "set.h"
#include "snapshot.h"

/* Up to this many addresses are always deleted by name, and not by a scan. */
#define FEW_ADDRESSES 65536

static u32 bound(const struct amq_ranges *r, u32 i)
{
	return get_unaligned_be32(r->family[AMQ_IPV4].bounds + 4 * i);
}

static bool needs_scan(const struct amq_table *t, const struct amq_ranges *r)
{
	u32 i, count = r->family[AMQ_IPV4].count;
	u64 covered = 0;

	for (i = 0; i < count; i++)
		covered += bound(r, 2 * i + 1) - bound(r, 2 * i) + 1ULL;
	return covered > FEW_ADDRESSES + (u64)count + t->head.shape.cells;
}

static void delete_address(struct amq_set *set, struct amq_table *t, __be32 addr)
{
	spin_lock_bh(&set->lock);
	amq_table_del(t, &addr, sizeof(addr));
	spin_unlock_bh(&set->lock);
}

static void purge_by_name(struct amq_set *set, struct amq_table *t,
			  const struct amq_ranges *r)
{
	u64 addr;
	u32 i;

	for (i = 0; i < r->family[AMQ_IPV4].count; i++) {
		for (addr = bound(r, 2 * i); addr <= bound(r, 2 * i + 1); addr++) {
			delete_address(set, t, cpu_to_be32(addr));
			cond_resched();
		}
	}
}

/* Another writer could move an address from ahead of the scan to behind it. */
static void purge_by_scan(struct amq_set *set, struct amq_table *t,
			  const struct amq_ranges *r)
{
	__be32 addrs[AMQ_SLOTS];
	u32 bucket, i;

	for (bucket = 0; bucket < t->head.shape.cells; bucket++) {
		for (i = amq_exact_list(t, bucket, addrs); i--;)
			if (amq_ranges_search(r, &addrs[i], sizeof(*addrs)))
				delete_address(set, t, addrs[i]);
		cond_resched();
	}
}

/*
 * An exact table loses the addresses in @r either way: they are deleted, or
 * the ranges have just taken them over.
 */
static int change_ranges(struct amq_set *set, const struct amq_ranges *r,
			 bool subtract, const char **why)
{
	struct amq_contents parts = *amq_set_locked(set);
	struct amq_table *t = parts.table;
	bool purge = r && t->head.shape.kind == AMQ_KIND_EXACT;
	bool scan = purge && needs_scan(t, r);
	int err;

	if (scan && READ_ONCE(set->has_writer) && subtract)
		return amq_refuse(why, -EBUSY,
				  "so wide a range cannot be deleted while a module writes to the filter");
	parts.ranges = amq_ranges_merge(parts.ranges, r, subtract, why);
	if (IS_ERR(parts.ranges))
		return PTR_ERR(parts.ranges);
	err = amq_set_replace(set, &parts, why);
	if (err || !purge)
		return err;

	if (!scan)
		purge_by_name(set, t, r);
	else if (!READ_ONCE(set->has_writer))
		purge_by_scan(set, t, r);
	return 0;
}

static int commit_ranges(struct amq_set *set, enum amq_op op, const void *data,
			 size_t size, const char **why)
{
	struct amq_contents parts = *amq_set_locked(set);
	struct amq_ranges *r;
	ssize_t used;
	int err;

	if (set->key_type != AMQ_KEY_IP)
		return amq_refuse(why, -EOPNOTSUPP,
				  "only a filter of ip keys has ranges and exemptions");
	used = amq_range_list_check(data, size, why);
	if (used < 0)
		return used;
	if ((size_t)used != size)
		return amq_refuse(why, -EBADMSG, "bytes follow the range list");
	r = amq_range_list_decode(data);
	if (IS_ERR(r))
		return PTR_ERR(r);

	if (op == AMQ_OP_EXEMPT) {
		parts.exempt = r;
		return amq_set_replace(set, &parts, why);
	}
	err = change_ranges(set, r, op == AMQ_OP_DEL_RANGES, why);
	kvfree(r);
	return err;
}

/* The caller holds the mutex. A failure leaves the set as it was. */
int amq_set_commit(struct amq_set *set, enum amq_op op, const void *data,
		   size_t size, const char **why)
{
	struct amq_contents parts;
	int err;

	if (op == AMQ_OP_ADD_RANGES || op == AMQ_OP_DEL_RANGES ||
	    op == AMQ_OP_EXEMPT)
		return commit_ranges(set, op, data, size, why);

	err = amq_snapshot_decode(data, size, &parts, why);
	if (err)
		return err;
	if (op == AMQ_OP_LOAD) {
		kvfree(parts.exempt);
		parts.exempt = amq_set_locked(set)->exempt;
	}
	if (op == AMQ_OP_LOAD || op == AMQ_OP_RESTORE)
		return amq_set_replace(set, &parts, why);

	err = amq_set_combine(set, op, &parts, why);
	amq_contents_free(&parts);
	return err;
}
