/* SPDX-License-Identifier: GPL-2.0 */
/* Filters, holds and keys that last until the end of a test. */
#ifndef AMQ_KUNIT_FIXTURE_H
#define AMQ_KUNIT_FIXTURE_H

#include <kunit/test.h>
#include <net/net_namespace.h>

#include "core/names.h"
#include "samples.h"

/* 192.0.2.0 */
#define TEST_NET 0xc0000200

#define ASSERT_OK(test, err) KUNIT_ASSERT_EQ(test, err, 0)
#define EXPECT_ERR_PTR(test, ptr, err) \
	KUNIT_EXPECT_EQ(test, PTR_ERR_OR_ZERO(ptr), err)

static inline void put_action(void *amq)
{
	amq_put(amq);
}

static inline void destroy_action(void *filter)
{
	struct amq_filter *f = filter;
	struct amq_why why;

	amq_names_change(&init_net, f->name, NULL, &why);
	amq_filter_put(f);
}

static inline void *zeroed(struct kunit *test, size_t size)
{
	void *memory = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	return memory;
}

static inline struct amq *keep(struct kunit *test, struct amq *amq)
{
	ASSERT_OK(test, PTR_ERR_OR_ZERO(amq));
	ASSERT_OK(test, kunit_add_action_or_reset(test, put_action, amq));
	return amq;
}

/* Ends a hold early, and returns its filter, which lasts. */
static inline struct amq_filter *release(struct kunit *test, struct amq *amq)
{
	struct amq_filter *f = amq->filter;

	kunit_release_action(test, put_action, amq);
	return f;
}

static inline struct amq *hold(struct kunit *test, struct amq_filter *f,
			       unsigned int flags)
{
	return keep(test, amq_get(&init_net, f->name, f->set.key_type, flags));
}

/* Returns a hold that writes. */
static inline struct amq *create_from(struct kunit *test,
				      const struct amq_params *params)
{
	static unsigned int serial;
	struct amq_filter *f;
	struct amq *amq;
	char name[32];

	snprintf(name, sizeof(name), "kunit-%u", serial++);
	amq = amq_create(&init_net, name, params, AMQ_READ);
	ASSERT_OK(test, PTR_ERR_OR_ZERO(amq));
	f = amq->filter;
	kref_get(&f->ref);
	amq_put(amq);
	ASSERT_OK(test, kunit_add_action_or_reset(test, destroy_action, f));
	return hold(test, f, AMQ_WRITE);
}

static inline struct amq_params params_of(enum amq_kind kind, unsigned int bits,
					  u32 capacity)
{
	return (struct amq_params){
		.kind		= kind,
		.key_type	= AMQ_KEY_IP,
		.capacity	= capacity,
		.bits		= bits,
		.lifetime	= kind == AMQ_KIND_WINDOW ? 3600 : 0,
		.seed		= SAMPLE_SEED,
	};
}

/* A filter of ip keys. */
static inline struct amq *create(struct kunit *test, enum amq_kind kind,
				 unsigned int bits, u32 capacity)
{
	const struct amq_params params = params_of(kind, bits, capacity);

	return create_from(test, &params);
}

static inline struct amq_info info_of(struct amq_filter *f)
{
	struct amq_info info;

	amq_filter_describe(f, &info, NULL);
	return info;
}

/* Only the test changes its filters, so the table stays put. */
static inline struct amq_table *table_of(const struct amq_filter *f)
{
	return rcu_dereference_raw(f->set.contents)->table;
}

static inline __be32 address(u32 number)
{
	__be32 addr;

	sample_keys((u8 *)&addr, sizeof(addr), number, 1);
	return addr;
}

static inline __be32 *addresses(struct kunit *test, u32 first, u32 count)
{
	__be32 *addrs = zeroed(test, count * sizeof(*addrs));

	sample_keys((u8 *)addrs, sizeof(*addrs), first, count);
	return addrs;
}

static inline struct amq *fill(struct kunit *test, struct amq *amq, u32 first,
			       u32 count)
{
	ASSERT_OK(test, amq_add_batch(amq, addresses(test, first, count), 4,
				      count, NULL));
	return amq;
}

/* How many of these addresses the filter has. */
static inline unsigned int found(struct kunit *test, struct amq_filter *f,
				 u32 first, u32 count)
{
	const u8 *addrs = (u8 *)addresses(test, first, count);

	return amq_filter_lookup(f, (struct amq_keys){ addrs, 4, count },
				 zeroed(test, count));
}

/* Makes an edit as netlink would: @call, under the mutex of the filter @f. */
#define locked(f, call) ({			\
	struct mutex *__mutex = &(f)->set.mutex;\
	typeof(call) __result;			\
						\
	mutex_lock(__mutex);			\
	__result = (call);			\
	mutex_unlock(__mutex);			\
	__result;				\
})

static inline int commit_ipv4(struct amq_filter *f, enum amq_op op, u32 first,
			      u32 last)
{
	return locked(f, sample_commit_ipv4(&f->set, op, first, last));
}

struct saved {
	u8 *data;
	size_t size;
};

static inline struct saved save(struct kunit *test, struct amq_filter *f)
{
	struct saved s = { .size = locked(f, amq_snapshot_size(&f->set)) };

	s.data = zeroed(test, s.size);
	mutex_lock(&f->set.mutex);
	amq_snapshot_encode(&f->set, s.data);
	mutex_unlock(&f->set.mutex);
	return s;
}

/* Commits a snapshot of @from to @to. */
static inline int commit_filter(struct kunit *test, struct amq_filter *to,
				enum amq_op op, struct amq_filter *from)
{
	struct saved s = save(test, from);
	struct amq_why why;

	return amq_filter_commit(to, op, s.data, s.size, &why);
}

#endif
