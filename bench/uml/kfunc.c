// SPDX-License-Identifier: GPL-2.0
/*
 * What an XDP program can call to look a source up: the kfunc, or a map's own function.
 * This kernel has no JIT, so C makes the calls.
 */
#include <linux/module.h>
#include <net/xdp.h>

#include "bpf/kfuncs.h"
#include "races.h"

static unsigned int id;
module_param(id, uint, 0);

static size_t key_len;

static void ask_kfunc(void *state, const void *keys, u32 count, u8 *answers)
{
	for (; count--; keys += key_len)
		*answers++ = bpf_xdp_amq_contains(state, id, keys, key_len) > 0;
}

static void ask_hash(void *state, const void *keys, u32 count, u8 *answers)
{
	struct bpf_map *map = state;

	for (; count--; keys += key_len)
		*answers++ = !!map->ops->map_lookup_elem(map, (void *)keys);
}

static void ask_trie(void *state, const void *keys, u32 count, u8 *answers)
{
	for (; count--; keys += key_len)
		*answers++ = trie_has(state, keys, key_len);
}

int race_kfunc(const struct race *race)
{
	struct xdp_rxq_info queue = { .dev = init_net.loopback_dev };
	struct xdp_buff packet = { .rxq = &queue };
	struct bpf_map *trie = bpf_map_get(MAP_FD), *hash;
	struct contender field[] = {
		{ "amq", &packet, .accuracy = EXACT, .lookup = ask_kfunc },
		{ "trie", trie, .accuracy = EXACT, .lookup = ask_trie },
		{ "hash", .accuracy = EXACT, .lookup = ask_hash },
	};
	int err;

	if (IS_ERR(trie))
		return PTR_ERR(trie);
	key_len = race_key_len(race);
	/* Only a list of hosts fits a hash map. */
	hash = bpf_map_get(HASH_FD);
	field[2].state = hash;
	err = race_run(race, field, ARRAY_SIZE(field) - IS_ERR(hash));
	if (!IS_ERR(hash))
		bpf_map_put(hash);
	bpf_map_put(trie);
	return err;
}
