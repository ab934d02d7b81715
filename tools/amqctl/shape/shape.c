// SPDX-License-Identifier: GPL-2.0
#include <sodium/randombytes.h>

#include "kinds.h"
#include "shape.h"
#include "words.h"

#define OPTS_RATE	(OPT(FPR) | OPT(BITS))
#define OPTS_BOUNDS	(OPT(MIN_HASHES) | OPT(MAX_HASHES) | OPT(MIN_BYTES) | \
			 OPT(MAX_BYTES))

static enum amq_kind choose_kind(const struct options *opts,
				 const struct amq_shape *shape)
{
	if (opts->given & OPT(KIND))
		return opts->value[OPT_KIND];
	if (opts->given & OPT(TIMEOUT))
		return AMQ_KIND_TIMED;
	if (shape->kind && !(opts->given & OPT(LIFETIME)))
		return shape->kind;
	return kind_by_default(opts->given & OPT(LIFETIME),
			       amq_key_types[shape->key_type].has_families &&
			       !(opts->given & OPTS_RATE));
}

/* Only the rate means the same to every kind. */
static void change_kind(struct amq_shape *shape, enum amq_kind kind)
{
	const struct amq_table_ops *ops = amq_kind_ops(kind);
	struct amq_why why;

	shape->kind = kind;
	shape->goal = (struct amq_goal){ .rate = ops->expires ? 0 : shape->goal.rate };
	shape->note = 0;
	memset(shape->prefix, 0, sizeof(shape->prefix));
	shape->lifetime = 0;
	if (ops->hash || (ops->check && ops->check(shape, &why)))
		shape->hash = ops->hash ?: AMQ_HASH_FAST;
}

static void apply(const struct options *opts, struct amq_shape *shape)
{
	struct amq_goal *goal = &shape->goal;
	const u64 *value = opts->value;

	shape->capacity = value[OPT_CAPACITY];
	shape->hash = value[OPT_HASH] ?: shape->hash;
	shape->lifetime = value[OPT_LIFETIME] ?: shape->lifetime;
	shape->symmetric |= !!(opts->given & OPT(SYMMETRIC));
	if (opts->given & OPT(TIMEOUT))
		shape->lifetime = value[OPT_TIMEOUT];
	if (opts->given & OPT(PREFIX)) {
		shape->prefix[AMQ_IPV4] = value[OPT_PREFIX] % 256;
		shape->prefix[AMQ_IPV6] = value[OPT_PREFIX] / 256;
	}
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
	const struct amq_table_ops *ops = amq_kind_ops(shape->kind);
	const char *kind = kind_name(shape->kind);
	struct amq_why why;
	u64 bounds = opts->given & OPTS_BOUNDS;

	if ((opts->given & OPTS_RATE) == OPTS_RATE)
		return fail("give --fpr or --bits, not both");
	if (bounds && !kind_takes_bounds(shape->kind))
		return fail("%s needs --kind bloom, not %s",
			    option_name(__builtin_ctzll(bounds)), kind);
	if (!ops->expires && opts->given & (OPT(TIMEOUT) | OPT(PREFIX)))
		return fail("--timeout and --prefix need --kind timed, not %s", kind);
	if (ops->expires && opts->given & OPTS_RATE)
		return fail("--kind %s is exact, and takes no --fpr or --bits", kind);
	if (opts->given & OPT(PREFIX) && !amq_key_types[shape->key_type].has_families)
		return fail("--prefix needs --key ip");
	if (ops->ages && !shape->lifetime)
		return fail("--kind %s needs --lifetime", kind);
	if (!ops->ages && opts->given & OPT(LIFETIME))
		return fail("--lifetime needs --kind window, not %s", kind);
	if (shape->symmetric && !amq_key_types[shape->key_type].has_directions)
		return fail("--symmetric needs --key flow");
	if (amq_hash_check(shape->hash, shape->key_type, &why))
		return fail("%s, and these are %s", why.text, amq_key_types[shape->key_type].name);
	if (ops->check && ops->check(shape, &why))
		return fail("%s; for --key %s and --hash %s, name another kind", why.text,
			    amq_key_types[shape->key_type].name, hash_words[shape->hash]);
	if (ops->exact && shape->goal.bits)
		return fail("--kind %s picks its own --bits; name another kind", kind);
	return 0;
}

int shape_choose(const struct options *opts, const struct amq_shape *old,
		 struct amq_shape *shape)
{
	enum amq_key_type type = opts->value[OPT_KEY];
	enum amq_kind kind;

	if (old && type && type != old->key_type)
		return fail("the filter has %s keys, and its key type never changes; destroy it first",
			    amq_key_types[old->key_type].name);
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

int shape_check_ranges(const char *name, const struct amq_shape *shape,
		       const struct amq_ranges *ranges)
{
	if (!ranges || !amq_kind_ops(shape->kind)->ages)
		return 0;
	return fail("%s: a prefix or range in a window would never expire; use a timed filter, which --timeout makes",
		    name);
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
		[OPT_TIMEOUT]	 = amq_kind_ops(shape->kind)->expires ? shape->lifetime : U64_MAX,
		[OPT_PREFIX]	 = shape->prefix[AMQ_IPV4] + 256 * shape->prefix[AMQ_IPV6],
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
