// SPDX-License-Identifier: GPL-2.0
/* The exported calls, which include/amq.h documents. */
#include <linux/export.h>
#include <linux/random.h>

#include "names.h"

struct amq *amq_create(struct net *net, const char *name,
		       const struct amq_params *params, unsigned int flags)
{
	struct amq_shape shape = {
		.kind		= params->kind,
		.key_type	= params->key_type,
		.hash		= params->hash ?: amq_kind_ops(params->kind)->hash ?: AMQ_HASH_FAST,
		.symmetric	= params->symmetric,
		.capacity	= params->capacity,
		.lifetime	= params->lifetime,
		.seed		= params->seed ?: get_random_u64(),
		.goal.bits	= cpu_to_le16(params->bits),
	};
	struct amq_filter *f;
	struct amq_why why;
	struct amq *amq;
	int err;

	err = amq_shape_fit(&shape, params->bits, &why);
	if (err)
		return ERR_PTR(err);
	f = amq_filter_new_empty(&shape, &why);
	if (IS_ERR(f))
		return ERR_CAST(f);

	amq = amq_hold_new(flags);
	if (!IS_ERR(amq))
		amq = amq_hold_finish(amq, amq_hold_take(f, amq));
	if (!IS_ERR(amq)) {
		err = amq_names_insert(net, name, f, &why);
		if (err) {
			amq_put(amq);
			amq = ERR_PTR(err);
		}
	}
	amq_filter_put(f);
	return amq;
}
EXPORT_SYMBOL_GPL(amq_create);

struct amq *amq_get(struct net *net, const char *name,
		    enum amq_key_type key_type, unsigned int flags)
{
	struct amq *amq = amq_hold_new(flags);
	struct amq_why why;
	int err;

	if (IS_ERR(amq))
		return amq;
	err = amq_names_visit(net, name, amq_hold_take, amq, &why);
	if (!err && amq->filter->set.key_type != key_type)
		err = -EPROTOTYPE;
	return amq_hold_finish(amq, err);
}
EXPORT_SYMBOL_GPL(amq_get);

bool amq_contains(const struct amq *amq, const void *key, size_t len)
{
	const struct amq_filter *f = amq->filter;

	if (unlikely(!amq_key_len_valid(f->set.key_type, len))) {
		this_cpu_inc(f->counters->answers[false]);
		return false;
	}
	key = amq_unmap(f->set.key_type, key, &len);
	return amq_filter_find(f, key, len);
}
EXPORT_SYMBOL_GPL(amq_contains);

unsigned int amq_contains_batch(const struct amq *amq, const void *keys,
				size_t len, unsigned int count, u8 *answers)
{
	if (!amq_key_len_valid(amq->filter->set.key_type, len)) {
		memset(answers, AMQ_NO, count);
		return 0;
	}
	return amq_filter_lookup(amq->filter,
				 (struct amq_keys){ keys, len, count }, answers);
}
EXPORT_SYMBOL_GPL(amq_contains_batch);

/* Whether every key is found, or every key is not, as @found says. */
static bool all_agree(const struct amq *amq, struct amq_keys keys, bool found,
		      unsigned int *which)
{
	u8 answers[AMQ_CHUNK];
	unsigned int i;

	for (i = 0; i < keys.count; i++) {
		if (!(i % AMQ_CHUNK))
			amq_contains_batch(amq, amq_key_at(keys, i), keys.len,
					   min_t(unsigned int, keys.count - i,
						 AMQ_CHUNK), answers);
		if (!!answers[i % AMQ_CHUNK] != found)
			break;
	}
	if (which)
		*which = i;
	return i == keys.count;
}

bool amq_contains_all(const struct amq *amq, const void *keys, size_t len,
		      unsigned int count, unsigned int *which)
{
	return all_agree(amq, (struct amq_keys){ keys, len, count }, true, which);
}
EXPORT_SYMBOL_GPL(amq_contains_all);

bool amq_contains_none(const struct amq *amq, const void *keys, size_t len,
		       unsigned int count, unsigned int *which)
{
	return all_agree(amq, (struct amq_keys){ keys, len, count }, false, which);
}
EXPORT_SYMBOL_GPL(amq_contains_none);

static int check_write(const struct amq *amq, size_t len)
{
	if (!(amq->flags & AMQ_WRITE))
		return -EPERM;
	return amq_key_len_valid(amq->filter->set.key_type, len) ? 0 : -EINVAL;
}

int amq_add_batch(struct amq *amq, const void *keys, size_t len,
		  unsigned int count, unsigned int *done)
{
	const struct amq_keys all = { keys, len, count };
	unsigned int added = 0;
	int err;

	err = check_write(amq, len) ?:
	      amq_set_add_batch(&amq->filter->set, all, &added);
	if (done)
		*done = added;
	return err;
}
EXPORT_SYMBOL_GPL(amq_add_batch);

int amq_add(struct amq *amq, const void *key, size_t len)
{
	return amq_add_batch(amq, key, len, 1, NULL);
}
EXPORT_SYMBOL_GPL(amq_add);

int amq_test_and_add(struct amq *amq, const void *key, size_t len)
{
	key = amq_unmap(amq->filter->set.key_type, key, &len);
	return check_write(amq, len) ?: amq_filter_test_and_add(amq->filter, key, len);
}
EXPORT_SYMBOL_GPL(amq_test_and_add);

int amq_del(struct amq *amq, const void *key, size_t len)
{
	return check_write(amq, len) ?: amq_set_del(&amq->filter->set, key, len);
}
EXPORT_SYMBOL_GPL(amq_del);

/* Fills in the rest of @e, and applies it. */
static int apply_entry(const struct amq *amq, struct amq_entry *e, const void *key, size_t len,
		       unsigned int prefix_len)
{
	struct amq_set *set = &amq->filter->set;
	struct amq_why why;
	size_t given = len;

	if (len > sizeof(e->key) ||
	    (amq_key_types[set->key_type].has_families && prefix_len > 8 * len))
		return -EINVAL;
	if (prefix_len > 96)
		key = amq_unmap(set->key_type, key, &len);
	memcpy(e->key, key, len);
	e->key_len = len;
	e->prefix_len = prefix_len - 8 * (given - len);
	return amq_set_entry(set, e, &why);
}

int amq_add_timed(struct amq *amq, const void *key, size_t len, unsigned int prefix_len,
		  u32 timeout)
{
	struct amq_entry e = { .op = AMQ_ENTRY_ADD, .time = timeout };

	return check_write(amq, len) ?: apply_entry(amq, &e, key, len, prefix_len);
}
EXPORT_SYMBOL_GPL(amq_add_timed);

int amq_del_timed(struct amq *amq, const void *key, size_t len, unsigned int prefix_len)
{
	struct amq_entry e = { .op = AMQ_ENTRY_DEL };
	int err = check_write(amq, len) ?: apply_entry(amq, &e, key, len, prefix_len);

	return err ?: e.found ? 0 : -ENOENT;
}
EXPORT_SYMBOL_GPL(amq_del_timed);

s64 amq_expiry(const struct amq *amq, const void *key, size_t len)
{
	struct amq_entry e = { .op = AMQ_ENTRY_FIND };
	s64 err = apply_entry(amq, &e, key, len, 8 * len);

	return err ?: e.found ? (s64)e.time : -ENOENT;
}
EXPORT_SYMBOL_GPL(amq_expiry);

int amq_clear(struct amq *amq)
{
	struct amq_why why;

	if (!(amq->flags & AMQ_WRITE))
		return -EPERM;
	return amq_filter_flush(amq->filter, &why);
}
EXPORT_SYMBOL_GPL(amq_clear);

void amq_info(const struct amq *amq, struct amq_info *info)
{
	amq_filter_describe(amq->filter, info, NULL);
}
EXPORT_SYMBOL_GPL(amq_info);
