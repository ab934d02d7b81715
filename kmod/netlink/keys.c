// SPDX-License-Identifier: GPL-2.0
/* The commands that carry a batch of keys. */
#include "commands.h"

typedef int edit_fn(struct amq_set *set, struct amq_keys keys,
		    unsigned int *done, struct amq_why *why);

static int get_keys(struct amq_request *req, struct amq_keys *keys)
{
	const struct nlattr *attr = req->attrs[AMQ_A_KEYS];

	keys->len = nla_get_u32(req->attrs[AMQ_A_KEY_LEN]);
	if (keys->len > AMQ_MAX_KEY_LEN)
		return amq_refuse(&req->why, -E2BIG, "a key is past the limit of "
				  __stringify(AMQ_MAX_KEY_LEN) " bytes");
	if (!amq_key_len_valid(req->filter->set.key_type, keys->len))
		return amq_refuse(&req->why, -EINVAL,
				  "the filter's key type has no keys of that length");
	if (nla_len(attr) % keys->len)
		return amq_refuse(&req->why, -EINVAL, "the last key is cut short");
	keys->data = nla_data(attr);
	keys->count = nla_len(attr) / keys->len;
	return 0;
}

int amq_nl_test(struct amq_request *req)
{
	struct amq_keys keys, chunk;
	struct sk_buff *reply;
	unsigned int i;
	u8 *answers;
	int err;

	err = get_keys(req, &keys);
	if (err)
		return err;
	reply = amq_reply_new(req, nla_total_size(keys.count), 0);
	if (!reply)
		return -ENOMEM;

	answers = nla_data(__nla_reserve(reply, AMQ_A_ANSWERS, keys.count));
	for (i = 0; i < keys.count; i += chunk.count) {
		chunk = amq_lookup_chunk_at(keys, i);
		amq_filter_lookup(req->filter, chunk, answers + i);
		cond_resched();
	}
	return amq_reply_send(req, reply);
}

/* The count goes out even after an error, which then follows it. */
static int send_done(struct amq_request *req, struct sk_buff *reply, u32 done, int err)
{
	int sent;

	__nla_put(reply, AMQ_A_DONE, sizeof(done), &done);
	sent = amq_reply_send(req, reply);
	return err ?: sent;
}

static int edit_keys(struct amq_request *req, edit_fn *edit)
{
	struct amq_set *set = &req->filter->set;
	struct sk_buff *reply;
	struct amq_keys keys;
	unsigned int done;
	int err;

	err = get_keys(req, &keys);
	if (err)
		return err;
	reply = amq_reply_new(req, nla_total_size(sizeof(done)), 0);
	if (!reply)
		return -ENOMEM;

	if (amq_lock_for_reply(set, reply))
		return -EINTR;
	err = edit(set, keys, &done, &req->why);
	mutex_unlock(&set->mutex);
	return send_done(req, reply, done, err);
}

int amq_nl_add(struct amq_request *req)
{
	return edit_keys(req, amq_set_insert);
}

int amq_nl_del(struct amq_request *req)
{
	return edit_keys(req, amq_set_remove);
}

/* The entries are worked on where they lie in the reply. */
int amq_nl_entries(struct amq_request *req)
{
	const struct nlattr *attr = req->attrs[AMQ_A_ENTRIES];
	struct amq_set *set = &req->filter->set;
	struct amq_entry *entries;
	struct sk_buff *reply;
	unsigned int done;
	int err;

	if (nla_len(attr) % sizeof(*entries))
		return amq_refuse(&req->why, -EINVAL, "the last entry is cut short");
	reply = amq_reply_new(req, nla_total_size(nla_len(attr)) + nla_total_size(sizeof(done)), 0);
	if (!reply)
		return -ENOMEM;
	entries = nla_data(__nla_reserve(reply, AMQ_A_ENTRIES, nla_len(attr)));
	memcpy(entries, nla_data(attr), nla_len(attr));

	if (amq_lock_for_reply(set, reply))
		return -EINTR;
	err = amq_set_entries(set, entries, nla_len(attr) / sizeof(*entries), &done, &req->why);
	mutex_unlock(&set->mutex);
	return send_done(req, reply, done, err);
}

int amq_nl_explain(struct amq_request *req)
{
	struct amq_set *set = &req->filter->set;
	struct amq_reason *reasons;
	struct sk_buff *reply;
	struct amq_keys keys;
	unsigned int i;
	int err = get_keys(req, &keys);

	if (err)
		return err;
	if (!amq_key_types[set->key_type].has_families)
		return amq_refuse(&req->why, -EOPNOTSUPP, "only a filter of ip keys has ranges");
	if (keys.count % 2 || keys.count > 2 * AMQ_MAX_REASONS)
		return amq_refuse(&req->why, -EINVAL, "the addresses are not up to "
				  __stringify(AMQ_MAX_REASONS) " pairs");
	reply = amq_reply_new(req, nla_total_size(keys.count / 2 * sizeof(*reasons)), 0);
	if (!reply)
		return -ENOMEM;
	reasons = nla_data(__nla_reserve(reply, AMQ_A_REASONS, keys.count / 2 * sizeof(*reasons)));

	if (amq_lock_for_reply(set, reply))
		return -EINTR;
	for (i = 0; i < keys.count; i += 2)
		amq_set_explain(set, amq_key_at(keys, i), amq_key_at(keys, i + 1), keys.len,
				reasons++);
	mutex_unlock(&set->mutex);
	return amq_reply_send(req, reply);
}
