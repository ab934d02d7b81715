// SPDX-License-Identifier: GPL-2.0
#include <sodium/randombytes.h>

#include "message.h"
#include "shape.h"
#include "sizing.h"
#include "words.h"

#define OPTS_RATE	(OPT(FPR) | OPT(BITS))
#define OPTS_BOUNDS	(OPT(MIN_HASHES) | OPT(MAX_HASHES) | OPT(MIN_BYTES) | \
			 OPT(MAX_BYTES))

static enum amq_kind choose_kind(const struct options *opts,
				 const struct amq_shape *shape)
{
	if (opts->given & OPT(KIND))
		return opts->value[OPT_KIND];
	if (opts->given & OPT(LIFETIME))
		return AMQ_KIND_WINDOW;
	if (shape->kind)
		return shape->kind;
	if (shape->key_type == AMQ_KEY_IP && !(opts->given & OPTS_RATE))
		return AMQ_KIND_EXACT;
	return AMQ_KIND_CUCKOO;
}

/* Only the rate means the same to every kind. */
static void change_kind(struct amq_shape *shape, enum amq_kind kind)
{
	shape->kind = kind;
	shape->goal = (struct amq_goal){ .rate = shape->goal.rate };
	shape->lifetime = 0;
	if (kind == AMQ_KIND_WINDOW)
		shape->hash = AMQ_HASH_SIPHASH;
	else if (kind == AMQ_KIND_EXACT && shape->hash > AMQ_HASH_SIPHASH)
		shape->hash = AMQ_HASH_FAST;
}

static void apply(const struct options *opts, struct amq_shape *shape)
{
	struct amq_goal *goal = &shape->goal;
	const u64 *value = opts->value;

	shape->capacity = value[OPT_CAPACITY];
	shape->hash = value[OPT_HASH] ?: shape->hash;
	shape->lifetime = value[OPT_LIFETIME] ?: shape->lifetime;
	shape->symmetric |= !!(opts->given & OPT(SYMMETRIC));
	if (opts->given & OPT(SEED))
		shape->seed = value[OPT_SEED];
	if (opts->given & OPTS_RATE) {
		goal->rate = cpu_to_le64(value[OPT_FPR]);
		goal->bits = cpu_to_le16(value[OPT_BITS]);
	}
	goal->min_probes = value[OPT_MIN_HASHES] ?: goal->min_probes;
	goal->max_probes = value[OPT_MAX_HASHES] ?: goal->max_probes;
	goal->min_bytes = cpu_to_le32(value[OPT_MIN_BYTES]) ?: goal->min_bytes;
	goal->max_bytes = cpu_to_le32(value[OPT_MAX_BYTES]) ?: goal->max_bytes;
}

static int check(const struct options *opts, const struct amq_shape *shape)
{
	const char *why, *kind = kind_words[shape->kind];
	u64 bounds = opts->given & OPTS_BOUNDS;

	if ((opts->given & OPTS_RATE) == OPTS_RATE)
		return fail("give --fpr or --bits, not both");
	if (bounds && shape->kind != AMQ_KIND_BLOOM)
		return fail("%s needs --kind bloom, not %s",
			    option_name(__builtin_ctzll(bounds)), kind);
	if (shape->kind == AMQ_KIND_WINDOW && !shape->lifetime)
		return fail("--kind window needs --lifetime");
	if (shape->kind != AMQ_KIND_WINDOW && shape->lifetime)
		return fail("--lifetime needs --kind window, not %s", kind);
	if (shape->symmetric && shape->key_type != AMQ_KEY_FLOW)
		return fail("--symmetric needs --key flow");
	if (amq_hash_check(shape->hash, shape->key_type, &why))
		return fail("%s, and these are %s", why, key_words[shape->key_type]);
	if (shape->kind != AMQ_KIND_EXACT)
		return 0;
	if (shape->key_type != AMQ_KEY_IP)
		return fail("--kind exact takes ip keys only, not %s",
			    key_words[shape->key_type]);
	if (shape->goal.bits)
		return fail("--kind exact picks its own --bits; name another kind");
	if (shape->hash > AMQ_HASH_SIPHASH)
		return fail("--kind exact cannot use --hash %s; name another kind",
			    hash_words[shape->hash]);
	return 0;
}

int shape_choose(const struct options *opts, const struct amq_shape *old,
		 struct amq_shape *shape)
{
	enum amq_key_type type = opts->value[OPT_KEY];
	enum amq_kind kind;

	if (old && type && type != old->key_type)
		return fail("the filter has %s keys, and its key type never changes; destroy it first",
			    key_words[old->key_type]);
	if (old) {
		*shape = *old;
	} else {
		*shape = (struct amq_shape){ .key_type = type ?: AMQ_KEY_IP,
					     .hash = AMQ_HASH_FAST };
		randombytes_buf(&shape->seed, sizeof(shape->seed));
	}

	kind = choose_kind(opts, shape);
	if (kind != shape->kind)
		change_kind(shape, kind);
	apply(opts, shape);
	return check(opts, shape);
}

const char *shape_conflict(const struct options *opts,
			   const struct amq_shape *shape)
{
	const struct amq_goal *goal = &shape->goal;
	const u64 has[OPT_SYMMETRIC + 1] = {
		[OPT_KEY]	 = shape->key_type,
		[OPT_KIND]	 = shape->kind,
		[OPT_BITS]	 = shape->width ?: le16_to_cpu(goal->bits),
		[OPT_HASH]	 = shape->hash,
		[OPT_SEED]	 = shape->seed,
		[OPT_MIN_HASHES] = goal->min_probes,
		[OPT_MAX_HASHES] = goal->max_probes,
		[OPT_MIN_BYTES]	 = le32_to_cpu(goal->min_bytes),
		[OPT_MAX_BYTES]	 = le32_to_cpu(goal->max_bytes),
		[OPT_LIFETIME]	 = shape->lifetime,
		[OPT_SYMMETRIC]	 = !shape->symmetric,
	};
	double rate = (double)opts->value[OPT_FPR] / AMQ_RATE_ONE;
	u64 compared = opts->given & ~(OPT(CAPACITY) | OPT(FPR));
	size_t id;

	for (id = 0; id < ARRAY_SIZE(has); id++)
		if (compared & BIT_ULL(id) && has[id] != opts->value[id])
			return option_name(id);
	if (rate && sizing_asked(shape) > rate * 1.000001)
		return option_name(OPT_FPR);
	return NULL;
}
