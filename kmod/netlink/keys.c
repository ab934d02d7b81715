// SPDX-License-Identifier: GPL-2.0
/* The commands that carry a batch of keys. */
#include "family.h"

typedef int edit_fn(struct amq_set *set, struct amq_keys keys,
		    unsigned int *done, const char **why);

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
	reply = amq_reply_new(req, nla_total_size(keys.count));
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

static int edit_keys(struct amq_request *req, edit_fn *edit)
{
	struct amq_set *set = &req->filter->set;
	struct sk_buff *reply;
	struct amq_keys keys;
	unsigned int done;
	int err, sent;

	err = get_keys(req, &keys);
	if (err)
		return err;
	reply = amq_reply_new(req, nla_total_size(sizeof(done)));
	if (!reply)
		return -ENOMEM;

	if (mutex_lock_killable(&set->mutex)) {
		nlmsg_free(reply);
		return -EINTR;
	}
	err = edit(set, keys, &done, &req->why);
	mutex_unlock(&set->mutex);

	__nla_put(reply, AMQ_A_DONE, sizeof(done), &done);
	sent = amq_reply_send(req, reply);
	return err ?: sent;
}

int amq_nl_add(struct amq_request *req)
{
	return edit_keys(req, amq_set_insert);
}

int amq_nl_del(struct amq_request *req)
{
	return edit_keys(req, amq_set_remove);
}
