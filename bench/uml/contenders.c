// SPDX-License-Identifier: GPL-2.0
/* amq_contains() beside ipset and a BPF Bloom map, one key at a time. */
#include <linux/bpf.h>
#include <linux/ip.h>
#include <linux/module.h>
#include <linux/netfilter/ipset/ip_set.h>
#include <linux/vmalloc.h>

#include "bench/keys.h"
#include "include/amq.h"
#include "races.h"

static unsigned int addresses, prefixes;
module_param(addresses, uint, 0);
module_param(prefixes, uint, 0);

static void ask_amq(void *amq, const void *keys, u32 count, u8 *answers)
{
	const __be32 *addr = keys;

	while (count--)
		*answers++ = amq_contains(amq, addr++, sizeof(*addr));
}

struct ipset {
	ip_set_id_t index;
	struct sk_buff *skb;
};

/* ipset takes only packets. It gets one, always in the cache. */
static void ask_ipset(void *state, const void *keys, u32 count, u8 *answers)
{
	const struct nf_hook_state hook = { .net = &init_net };
	const struct xt_action_param par = { .state = &hook };
	struct ip_set_adt_opt opt = {
		.family = NFPROTO_IPV4,
		.dim = IPSET_DIM_ONE,
		.flags = IPSET_DIM_ONE_SRC,
	};
	const struct ipset *set = state;
	const __be32 *addr = keys;

	while (count--) {
		ip_hdr(set->skb)->saddr = *addr++;
		rcu_read_lock();
		*answers++ = ip_set_test(set->index, set->skb, &par, &opt);
		rcu_read_unlock();
	}
}

/* The very function that the verifier has a BPF program call. */
static void ask_map(void *state, const void *keys, u32 count, u8 *answers)
{
	struct bpf_map *map = state;
	__be32 *addr = (__be32 *)keys;

	while (count--)
		*answers++ = !map->ops->map_peek_elem(map, addr++);
}

struct lines {
	u64 *words;
	u32 count;
};

/* The least that a table of two buckets could cost: two loads, and a hash of one multiply. */
static void ask_lines(void *state, const void *keys, u32 count, u8 *answers)
{
	const struct lines *lines = state;
	const u32 *addr = keys;

	while (count--) {
		u64 hash = *addr++ * 0x9e3779b97f4a7c15ULL;

		*answers++ = lines->words[8 * reciprocal_scale(hash, lines->count)] ^
			     lines->words[8 * reciprocal_scale(hash >> 32, lines->count)];
	}
}

/* Races @peer against the filter that is named @name. */
static int race_with(const char *name, enum key_form form, struct contender peer)
{
	const struct race race = {
		.name = name,
		.form = form,
		.keys = form == KEYS_PREFIX ? prefixes : addresses,
		.percent = 50,
		.queries = 1 << 18,
		.rounds = 21,
	};
	struct amq *amq = amq_get(&init_net, name, AMQ_KEY_IP, AMQ_READ);
	struct lines lines = {};
	struct contender field[] = {
		{ "amq", amq, .accuracy = peer.accuracy, .lookup = ask_amq },
		peer,
		{ "two-load limit", &lines, .accuracy = BLIND, .lookup = ask_lines },
	};
	struct amq_info info;
	int err;

	if (IS_ERR(amq))
		return PTR_ERR(amq);
	amq_info(amq, &info);
	field[0].bytes = info.bytes;
	if (info.kind == AMQ_KIND_TIMED)
		lines = (struct lines){ vzalloc(info.bytes), info.bytes / 64 };
	err = race_run(&race, field, ARRAY_SIZE(field) - !lines.words);
	vfree(lines.words);
	amq_put(amq);
	return err;
}

/* As a netlink request adds, so the set grows as a user's does. */
static int add_to_ipset(struct ip_set *set, u32 addr, u8 prefix_len)
{
	struct {
		struct nlattr ip, ipv4;
		__be32 addr;
		struct nlattr cidr;
		u8 prefix_len;
	} request = {
		{ 2 * NLA_HDRLEN + sizeof(addr), IPSET_ATTR_IP | NLA_F_NESTED },
		{ NLA_HDRLEN + sizeof(addr), IPSET_ATTR_IPADDR_IPV4 | NLA_F_NET_BYTEORDER },
		cpu_to_be32(addr),
		{ NLA_HDRLEN + sizeof(prefix_len), IPSET_ATTR_CIDR },
		prefix_len,
	};
	struct nlattr *attrs[IPSET_ATTR_ADT_MAX + 1] = {
		[IPSET_ATTR_IP] = &request.ip,
		[IPSET_ATTR_CIDR] = &request.cidr,
	};
	u32 line;
	int err;

	do {
		err = set->variant->uadt(set, attrs, IPSET_ADD, &line, 0, false);
	} while (err == -EAGAIN && !set->variant->resize(set, true));
	return err;
}

/* Through this kernel's slow system calls, ipset restore takes six minutes. */
static int fill_ipset(struct ip_set *set, enum key_form form)
{
	int err = 0;
	u32 i;

	for (i = 0; form == KEYS_ADDRESS && i < addresses && !err; i++)
		err = add_to_ipset(set, nth_address(i), 32);
	for (i = 0; form == KEYS_PREFIX && i < prefixes && !err; i++)
		err = add_to_ipset(set, nth_prefix(i, 0), nth_prefix_len(i));
	return err;
}

static int race_ipset(const char *name, enum key_form form)
{
	struct {
		struct nlattr head;
		char text[IPSET_MAXNAMELEN];
	} attr = { { .nla_len = sizeof(attr) } };
	struct ipset state;
	struct ip_set *set;
	int err = -ENOMEM;

	strscpy(attr.text, name);
	state.index = ip_set_get_byname(&init_net, &attr.head, &set);
	if (state.index == IPSET_INVALID_ID)
		return -ENOENT;
	state.skb = alloc_skb(sizeof(struct iphdr), GFP_KERNEL);
	if (state.skb) {
		skb_put_zero(state.skb, sizeof(struct iphdr));
		skb_reset_network_header(state.skb);
		err = fill_ipset(set, form) ?: race_with(name, form, (struct contender){
			set->type->name, &state, .accuracy = EXACT,
			.lookup = ask_ipset });
	}
	consume_skb(state.skb);
	ip_set_put_byindex(&init_net, state.index);
	return err;
}

static int race_map(const char *name)
{
	struct bpf_map *map = bpf_map_get(MAP_FD);
	int err;
	u32 i;

	if (IS_ERR(map))
		return PTR_ERR(map);
	for (i = 0; i < addresses; i++) {
		__be32 addr = cpu_to_be32(nth_address(i));

		map->ops->map_push_elem(map, &addr, BPF_ANY);
	}
	err = race_with(name, KEYS_ADDRESS, (struct contender){
		"BPF Bloom", map, map->ops->map_mem_usage(map),
		.lookup = ask_map });
	bpf_map_put(map);
	return err;
}

int race_keys(const char *name)
{
	if (!strcmp(name, "block"))
		return race_map(name);
	return race_ipset(name, prefixes ? KEYS_PREFIX : KEYS_ADDRESS);
}
