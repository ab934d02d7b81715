// SPDX-License-Identifier: GPL-2.0
/* Snapshots. The target repairs the checksum, and uses whatever is accepted. */
#include "fuzz.h"
#include "store/store.h"
#include "set/snapshot.h"
#include "tools/testing/seal.h"

#define KEYS 24

/* Both ways to ask agree, and find the first @held keys unless they are exempt. */
static void check_lookups(struct amq_set *set, struct amq_keys keys,
			  unsigned int held)
{
	u8 answers[KEYS];

	amq_set_lookup_batch(set, keys, answers);
	for (unsigned int i = 0; i < keys.count; i++) {
		assert(answers[i] == amq_set_lookup(set, amq_key_at(keys, i), keys.len));
		assert(answers[i] || i >= held || amq_set_locked(set)->exempt);
	}
}

/* What an edit leaves can be saved and restored. */
static void check_restores(struct amq_set *set)
{
	struct buffer saved = set_encode(set);
	struct amq_why why;

	assert(!amq_set_commit(set, AMQ_OP_RESTORE, saved.data, saved.size, &why));
	free(saved.data);
}

/* The keys are the snapshot's last bytes, so that they meet its ranges. */
static void use(struct amq_set *set, const u8 *data, size_t size, size_t key_len)
{
	struct amq_keys keys = { .len = key_len, .count = min(KEYS, size / key_len) };
	unsigned int added, removed;
	struct amq_why why;

	keys.data = data + size - keys.count * key_len;
	check_lookups(set, keys, 0);
	amq_set_insert(set, keys, &added, &why);
	amq_set_commit(set, AMQ_OP_UNION, data, size, &why);
	amq_set_compress(set, 30, &why);
	if (amq_set_locked(set)->table->head.shape.kind == AMQ_KIND_WINDOW)
		amq_set_age(set);
	check_restores(set);
	check_lookups(set, keys, added);
	amq_set_remove(set, keys, &removed, &why);
	check_restores(set);
}

/* Takes the exemptions as a range list to cut out, and then to add. */
static void edit_ranges(struct amq_set *set)
{
	const struct amq_ranges *exempt = amq_set_locked(set)->exempt;
	size_t size = amq_range_list_size(exempt);
	void *list = malloc(size);
	struct amq_why why;

	amq_range_list_encode(exempt, list);
	assert(!amq_set_commit(set, AMQ_OP_DEL_RANGES, list, size, &why));
	check_restores(set);
	assert(!amq_set_commit(set, AMQ_OP_ADD_RANGES, list, size, &why));
	check_restores(set);
	free(list);
}

static void exercise(const struct amq_contents *parts, const u8 *data, size_t size)
{
	static const size_t key_lens[] = { 4, 8, 16, sizeof(struct amq_flow) };
	const struct amq_table_ops *ops = parts->table->ops;
	struct amq_set set;
	struct buffer again;

	assert(!amq_set_init(&set, parts));
	again = set_encode(&set);
	/* A timed table's clock is kept within bounds, and its sections are optional. */
	assert(ops->expires || (again.size == size && !memcmp(again.data, data, size)));
	free(again.data);

	for (size_t i = 0; i < ARRAY_SIZE(key_lens); i++)
		if (amq_key_len_valid(set.key_type, key_lens[i]))
			use(&set, data, size, key_lens[i]);
	if (amq_set_locked(&set)->exempt && ops->add && !ops->expires)
		edit_ranges(&set);
	amq_set_destroy(&set);
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	u8 *data = kmemdup(input, size, 0);
	struct amq_contents parts;
	struct amq_why why = {};

	if (size >= CRC_SIZE)
		seal(data, size);
	if (amq_snapshot_decode(data, size, &parts, &why))
		assert(why.text);
	else
		exercise(&parts, data, size);
	free(data);
	return 0;
}
