// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "fuse.h"
#include "kinds.h"
#include "message.h"

#define DEFAULT_RATE	0.002
#define BLOCK_BYTES	32
#define WORD_BYTES	8

/*
 * A block with j keys matches a stranger in all eight lanes with probability
 * (1 - (31/32)^j)^8. Blocks are unevenly loaded, which costs more than the
 * average suggests, so this sums over a Poisson load. The first term is the
 * chance of sharing all 32 bits of lane hash with a key of the block.
 */
static double block_rate(double keys, double cells)
{
	double load = keys / cells, rate = ldexp(load, -32);
	int j;

	if (!keys || load > 1000)
		return keys > 0;
	for (j = 1; j < load + 12 * sqrt(load) + 30; j++)
		rate += exp(j * log(load) - load - lgamma(j + 1)) *
			pow(1 - pow(31.0 / 32, j), 8);
	return fmin(rate, 1);
}

/* The first @end words each hold @weight more of the first table's words. */
struct layer {
	u32 end;
	u32 weight;
};

static int by_end(const void *a, const void *b)
{
	return (int)((const struct layer *)a)->end -
	       (int)((const struct layer *)b)->end;
}

/* Folding a layer wraps it round the table, and leaves a shorter one. */
static void fold_layers(const struct amq_head *head, struct layer *layers)
{
	u32 i, j;

	for (i = 0; i <= head->folds; i++) {
		u32 size = i < head->folds ? head->fold[i] : head->shape.cells;

		layers[i] = (struct layer){ size, !i };
		for (j = 0; j < i; j++) {
			layers[i].weight += layers[j].end / size * layers[j].weight;
			layers[j].end %= size;
		}
	}
	qsort(layers, head->folds + 1, sizeof(*layers), by_end);
}

/*
 * The textbook rate is too low for a small table. Goel and Gupta's bound,
 * which adds half a key and takes away a bit, holds at every size. Folding
 * makes some words denser than others, and probes land on those more often.
 */
static double bloom_rate(const struct amq_head *head)
{
	double keys = head->count[0];
	double words = head->folds ? head->fold[0] : head->shape.cells;
	double density = head->shape.probes * (keys + 0.5) / (64 * words - 1);
	struct layer layers[AMQ_MAX_FOLDS + 1];
	double weight = 0, hit = 0;
	int i;

	if (!keys)
		return 0;
	fold_layers(head, layers);
	for (i = head->folds; i >= 0; i--) {
		u32 span = layers[i].end - (i ? layers[i - 1].end : 0);

		weight += layers[i].weight;
		hit += span * weight / words * -expm1(-density * weight);
	}
	return pow(hit, head->shape.probes);
}

/* A stranger meets the tags of two buckets. */
static double cuckoo_rate(const struct amq_head *head)
{
	return fabs(expm1(2.0 * head->count[0] / head->shape.cells *
			  log1p(-1 / (exp2(head->shape.width) - 1))));
}

static double blocks_rate(const struct amq_head *head)
{
	double rate = 0;
	int i;

	for (i = 0; i < AMQ_GENERATIONS; i++)
		rate += (1 - rate) * block_rate(head->count[i], head->shape.cells);
	return rate;
}

double sizing_rate_when_full(const struct amq_head *head)
{
	struct amq_head full = *head;
	int i;

	for (i = 0; i < AMQ_GENERATIONS; i++)
		if (!i || head->shape.lifetime)
			full.count[i] = head->shape.capacity;
	return sizing_rate(&full);
}

static double shape_rate(const struct amq_shape *shape)
{
	return sizing_rate_when_full(&(struct amq_head){ .shape = *shape });
}

/* Ends one cell past the limit if no table is large enough. */
static void least_cells(struct amq_shape *shape, u32 cell_bytes, double rate)
{
	u32 low = 1, high = AMQ_MAX_TABLE_BYTES / cell_bytes + 1;

	while (low < high) {
		shape->cells = low + (high - low) / 2;
		if (shape_rate(shape) <= rate)
			high = shape->cells;
		else
			low = shape->cells + 1;
	}
	shape->cells = low;
}

/* The fewest probes that meet @rate, or else those that come nearest. */
static void least_probes(struct amq_shape *shape, u8 low, u8 high, double rate)
{
	double best = INFINITY;
	u8 chosen = low;

	for (shape->probes = low; shape->probes <= high && best > rate;
	     shape->probes++) {
		double reached = shape_rate(shape);

		if (reached < best) {
			best = reached;
			chosen = shape->probes;
		}
	}
	shape->probes = chosen;
}

static int fit_bloom(struct amq_shape *shape, double rate)
{
	const struct amq_goal *goal = &shape->goal;
	u32 least = DIV_ROUND_UP(le32_to_cpu(goal->min_bytes), WORD_BYTES);
	u32 most = goal->max_bytes ? le32_to_cpu(goal->max_bytes) / WORD_BYTES :
				     U32_MAX;
	u8 low = goal->min_probes ?: 1, high = goal->max_probes ?: AMQ_MAX_PROBES;
	u32 cells = rate ? U32_MAX : shape->cells;

	if (low > high)
		return fail("--min-hashes is above --max-hashes");
	if (!most || least > most)
		return fail("no multiple of 8 bytes lies between --min-bytes and --max-bytes");

	for (shape->probes = low; rate && shape->probes <= high; shape->probes++) {
		least_cells(shape, WORD_BYTES, rate);
		cells = min(cells, shape->cells);
	}
	shape->cells = clamp_t(u32, cells, least, most);
	least_probes(shape, low, high, rate);
	if (rate && cells > most)
		warning("within --max-bytes the rate at capacity is %.3g%%, not %.3g%%",
			100 * shape_rate(shape), 100 * rate);
	return 0;
}

static int fit_blocks(struct amq_shape *shape, double rate)
{
	if (rate)
		least_cells(shape, BLOCK_BYTES, rate);
	return 0;
}

static double fuse_rate(const struct amq_head *head)
{
	return head->count[0] ? exp2(-head->shape.width) : 0;
}

static int fit_tags(struct amq_shape *shape, double rate);

static int fit_fuse(struct amq_shape *shape, double rate)
{
	fuse_size(shape);
	return fit_tags(shape, rate);
}

/**
 * struct kind - one kind of filter
 * @name: what the user calls it
 * @rate: its false-positive rate, unless it has none
 * @fit: optional; improves on the geometry that the table code gave it
 * @widths: of its tags
 * @widths_text: the same, for people
 * @takes_bounds: it has --min-bytes and the like, and by default a rate of 1/n
 * @default_rate: if that is not the usual one
 */
static const struct kind {
	const char *name;
	double (*rate)(const struct amq_head *head);
	int (*fit)(struct amq_shape *shape, double rate);
	u8 widths[5];
	const char *widths_text;
	bool takes_bounds;
	double default_rate;
} kinds[KINDS] = {
	[AMQ_KIND_BLOCK]    = { "block", blocks_rate, fit_blocks },
	[AMQ_KIND_BLOOM]    = { "bloom", bloom_rate, fit_bloom, .takes_bounds = true },
	[AMQ_KIND_CUCKOO]   = { "cuckoo", cuckoo_rate, fit_tags, { 8, 12, 16, 32 },
				"8, 12, 16 or 32" },
	[AMQ_KIND_SEMISORT] = { "semisort", cuckoo_rate, fit_tags, { 9, 13, 17 }, "9, 13 or 17" },
	[AMQ_KIND_EXACT]    = { "exact" },
	[AMQ_KIND_WINDOW]   = { "window", blocks_rate, fit_blocks },
	[AMQ_KIND_FUSE]     = { "fuse", fuse_rate, fit_fuse, { 8, 16 }, "8 or 16",
				.default_rate = 0.004 },
	[AMQ_KIND_TIMED]    = { "timed" },
};

enum amq_kind kind_by_default(bool ages, bool exact)
{
	return ages ? AMQ_KIND_WINDOW : exact ? AMQ_KIND_EXACT : AMQ_KIND_CUCKOO;
}

const char *kind_name(enum amq_kind kind)
{
	return kinds[kind].name;
}

bool kind_takes_bounds(enum amq_kind kind)
{
	return kinds[kind].takes_bounds;
}

static int fit_tags(struct amq_shape *shape, double rate)
{
	const struct kind *kind = &kinds[shape->kind];
	unsigned int bits = le16_to_cpu(shape->goal.bits);
	const u8 *width;

	for (width = kind->widths; *width; width++) {
		shape->width = *width;
		if (bits ? bits == *width : shape_rate(shape) <= rate)
			return 0;
	}
	if (bits)
		return fail("--bits %u: %s tags have %s bits", bits, kind->name,
			    kind->widths_text);
	return fail("--fpr %g is out of reach: the widest tag gives %.2g; use --kind bloom",
		    rate, shape_rate(shape));
}

double sizing_rate(const struct amq_head *head)
{
	const struct kind *kind = &kinds[head->shape.kind];

	return kind->rate ? kind->rate(head) : 0;
}

double sizing_asked(const struct amq_shape *shape)
{
	if (!kinds[shape->kind].rate || shape->goal.bits)
		return 0;
	if (shape->goal.rate)
		return (double)le64_to_cpu(shape->goal.rate) / AMQ_RATE_ONE;
	if (kind_takes_bounds(shape->kind))
		return 1.0 / max(shape->capacity, 2U);
	return kinds[shape->kind].default_rate ?: DEFAULT_RATE;
}

int sizing_fit(struct amq_shape *shape)
{
	const struct kind *kind = &kinds[shape->kind];
	struct amq_why why;

	/* This vets the request. The geometry is only a start, and may be bad. */
	shape->cells = 0;
	if (amq_shape_fit(shape, le16_to_cpu(shape->goal.bits) ?: 1, &why) && !shape->cells)
		return fail("%s", why.text);
	if (kind->fit && kind->fit(shape, sizing_asked(shape)))
		return -1;
	return amq_shape_check(shape, &why) ? fail("%s", why.text) : 0;
}
