// SPDX-License-Identifier: GPL-2.0
/* The kernel store: each operation as requests of uapi/amq.h. */
#include <linux/genetlink.h>

#include "request.h"
#include "set/snapshot.h"

static int on_description(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct nlattr *attr, *header = attrs[AMQ_A_HEADER];
	struct filter_info *info = ctx;
	struct buffer all = {};
	int rest, err = 0;
	struct amq_why why;

	if (!attrs[AMQ_A_NAME] || !header ||
	    nla_len(header) < (int)sizeof(struct amq_snapshot_header))
		return -1;
	*info = (struct filter_info){
		.name		= checked(nla_strdup(attrs[AMQ_A_NAME])),
		.bytes		= u64_of(attrs[AMQ_A_BYTES]),
		.ranges		= u32_of(attrs[AMQ_A_RANGES]),
		.exemptions	= u32_of(attrs[AMQ_A_EXEMPTIONS]),
		.backend	= u32_of(attrs[AMQ_A_BACKEND]),
		.strangers	= u32_of(attrs[AMQ_A_STRANGERS]),
		.in_kernel	= true,
		.has_writer	= attrs[AMQ_A_HAS_WRITER],
		.has_rule	= attrs[AMQ_A_HAS_RULE],
		.lookups	= u64_of(attrs[AMQ_A_LOOKUPS]),
		.hits		= u64_of(attrs[AMQ_A_HITS]),
		.vector_lookups	= u64_of(attrs[AMQ_A_VECTOR_LOOKUPS]),
		.refused	= u64_of(attrs[AMQ_A_REFUSED]),
		.loaded		= u64_of(attrs[AMQ_A_LOADED]),
		.changed	= u64_of(attrs[AMQ_A_CHANGED]),
		.edits		= u64_of(attrs[AMQ_A_EDITS]),
		.id		= u32_of(attrs[AMQ_A_ID]),
	};
	nlmsg_for_each_attr(attr, reply, GENL_HDRLEN, rest)
		if (!err && nla_type(attr) == AMQ_A_ATTACHMENT)
			err = attachment_append(attr, &all);
	info->attachments = (struct attachment *)all.data;
	info->attachment_count = all.size / sizeof(struct attachment);

	if (amq_head_decode(nla_data(header), &info->head, &why))
		return -1;
	info->head.shape.note = u64_of(attrs[AMQ_A_NOTE]);
	return err;
}

static int kernel_open(struct filter *f, unsigned int mode)
{
	struct request req;

	filter_forget(f);
	if (mode & FILTER_WRITE && !f->is_locked) {
		if (request_check_name(f->name) || kernel_lock(f->kernel))
			return -1;
		f->is_locked = true;
	}
	req = request_new(f, AMQ_CMD_GET);
	req.expected = ENOENT;
	if (request_send(&req, on_description, &f->info))
		return -1;
	f->exists = !req.error;
	if (!f->exists && !(mode & FILTER_OPTIONAL))
		return fail("%s: no such filter; 'amqctl list' shows those that exist, and a file needs a slash, as in ./%s",
			    f->name, f->name);
	return 0;
}

static int on_dumped(struct nlattr **attrs, struct nlmsghdr *reply, void *infos)
{
	struct filter_info info;

	if (on_description(attrs, reply, &info))
		return -1;
	buffer_append(infos, &info, sizeof(info));
	return 0;
}

int kernel_dump(struct kernel *kernel, struct buffer *infos)
{
	struct request req = request_new(&(struct filter){ .kernel = kernel }, AMQ_CMD_GET);

	nlmsg_hdr(req.msg)->nlmsg_flags |= NLM_F_DUMP;
	return request_send(&req, on_dumped, infos);
}

int kernel_try(struct kernel *kernel)
{
	struct buffer infos __cleanup(infos_free) = {};

	return kernel_dump(kernel, &infos);
}

static int kernel_create(struct filter *f, const struct amq_shape *shape,
			 bool may_exist)
{
	struct request req = request_new(f, AMQ_CMD_CREATE);
	struct amq_snapshot_shape wire;

	amq_shape_encode(shape, &wire);
	nla_put(req.msg, AMQ_A_SHAPE, sizeof(wire), &wire);
	nla_put_u64(req.msg, AMQ_A_NOTE, shape->note);
	req.expected = may_exist ? EEXIST : 0;
	return request_send(&req, NULL, NULL);
}

/* What the replies to a run of keys come to. */
struct outcome {
	u8 *answers;
	unsigned int asked;
	size_t done;
};

static int on_keys(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct nlattr *answers = attrs[AMQ_A_ANSWERS];
	struct outcome *out = ctx;

	if (!out->answers && attrs[AMQ_A_DONE]) {
		out->done += nla_get_u32(attrs[AMQ_A_DONE]);
		return 0;
	}
	if (!out->answers || !answers || nla_len(answers) != (int)out->asked)
		return -1;
	out->answers = mempcpy(out->answers, nla_data(answers), out->asked);
	return 0;
}

static int send_keys(struct filter *f, enum amq_cmd cmd, struct amq_keys keys,
		     struct outcome *out)
{
	unsigned int i, most = AMQ_MAX_DATA / keys.len;
	struct request req;

	for (i = 0; i < keys.count; i += out->asked) {
		req = request_new(f, cmd);
		out->asked = min(keys.count - i, most);
		nla_put_u32(req.msg, AMQ_A_KEY_LEN, keys.len);
		nla_put(req.msg, AMQ_A_KEYS, out->asked * keys.len,
			amq_key_at(keys, i));
		if (request_send(&req, on_keys, out))
			return -1;
		if (cmd != AMQ_CMD_TEST)
			progress("sending keys", i, keys.count);
	}
	return 0;
}

static int kernel_test(struct filter *f, struct amq_keys keys, u8 *answers)
{
	return send_keys(f, AMQ_CMD_TEST, keys, &(struct outcome){ answers });
}

static int kernel_edit(struct filter *f, enum amq_cmd cmd, struct amq_keys keys, size_t *done)
{
	struct outcome out = {};
	int err = send_keys(f, cmd, keys, &out);

	*done += out.done;
	return err;
}

/* A reply that is one array, and perhaps a count. */
struct records {
	enum amq_attr type;
	void *data;
	size_t size;
	u32 done;
};

static int on_records(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct records *r = ctx;

	if (!attrs[r->type] || nla_len(attrs[r->type]) != (int)r->size)
		return -1;
	memcpy(r->data, nla_data(attrs[r->type]), r->size);
	r->done = u32_of(attrs[AMQ_A_DONE]);
	return 0;
}

static int kernel_entries(struct filter *f, struct amq_entry *entries, size_t count,
			  size_t *done)
{
	/* The reply is contiguous in the kernel, so it is kept to 32 KiB. */
	const size_t most = AMQ_MAX_DATA / 2 / sizeof(*entries);
	struct records r = { AMQ_A_ENTRIES, .done = most };
	struct request req;
	int err = 0;

	for (*done = 0; *done < count && r.done == most && !err; *done += r.done) {
		r = (struct records){ AMQ_A_ENTRIES, entries + *done,
				      min(count - *done, most) * sizeof(*entries) };
		req = request_new(f, AMQ_CMD_ENTRIES);
		nla_put(req.msg, AMQ_A_ENTRIES, r.size, r.data);
		err = request_send(&req, on_records, &r);
	}
	return err;
}

static int kernel_explain(struct filter *f, const void *first, const void *last, size_t len,
			  struct amq_reason *reason)
{
	struct records r = { AMQ_A_REASONS, reason, sizeof(*reason) };
	struct request req = request_new(f, AMQ_CMD_EXPLAIN);
	u8 pair[2 * 16];

	memcpy(mempcpy(pair, first, len), last, len);
	nla_put_u32(req.msg, AMQ_A_KEY_LEN, len);
	nla_put(req.msg, AMQ_A_KEYS, 2 * len, pair);
	return request_send(&req, on_records, &r);
}

static int kernel_commit(struct filter *f, enum amq_op op, const struct buffer *data)
{
	bool uploads = data->size > AMQ_MAX_DATA;
	struct request req;
	size_t at;

	for (at = 0; uploads && at < data->size; at += AMQ_MAX_DATA) {
		req = request_new(f, AMQ_CMD_UPLOAD);
		if (!at)
			nla_put_u32(req.msg, AMQ_A_SIZE, min(data->size, U32_MAX));
		nla_put_u32(req.msg, AMQ_A_OFFSET, at);
		nla_put(req.msg, AMQ_A_DATA, min(data->size - at, AMQ_MAX_DATA), data->data + at);
		if (request_send(&req, NULL, NULL))
			return -1;
		progress("uploading", at, data->size);
	}

	req = request_new(f, AMQ_CMD_COMMIT);
	nla_put_u32(req.msg, AMQ_A_OP, op);
	if (!uploads)
		nla_put(req.msg, AMQ_A_DATA, data->size, data->data);
	if (f->loaded)
		nla_put_u64(req.msg, AMQ_A_LOADED, f->loaded);
	if (f->changed)
		nla_put_u64(req.msg, AMQ_A_CHANGED, f->changed);
	return request_send(&req, NULL, NULL);
}

/* The reply to a save sets the room, and each piece fills some of it. */
static int on_snapshot(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct nlattr *data = attrs[AMQ_A_DATA];
	struct buffer *snapshot = ctx;

	if (attrs[AMQ_A_SIZE])
		buffer_reserve(snapshot, nla_get_u32(attrs[AMQ_A_SIZE]));
	else if (data && nla_len(data))
		buffer_append(snapshot, nla_data(data), nla_len(data));
	else
		return -1;
	return 0;
}

static int download(struct filter *f, struct buffer *snapshot, bool only_exemptions)
{
	struct request req;

	do {
		req = request_new(f, snapshot->room ? AMQ_CMD_DOWNLOAD : AMQ_CMD_SAVE);
		if (snapshot->room)
			nla_put_u32(req.msg, AMQ_A_OFFSET, snapshot->size);
		else if (only_exemptions)
			nla_put_u32(req.msg, AMQ_A_OP, AMQ_OP_EXEMPT);
		if (request_send(&req, on_snapshot, snapshot))
			return -1;
		progress("downloading", snapshot->size, snapshot->room);
	} while (snapshot->size < snapshot->room);
	return 0;
}

static int kernel_save(struct filter *f, struct buffer *snapshot)
{
	return download(f, snapshot, false);
}

int kernel_exemptions(struct filter *f)
{
	struct buffer list __cleanup(buffer_free) = {};

	return download(f, &list, true) ? -1 : ranges_decode(f->name, &list, &f->exempt);
}

static int on_talkers(struct nlattr **attrs, struct nlmsghdr *reply, void *talkers)
{
	struct nlattr *attr = attrs[AMQ_A_TALKERS];

	if (attr)
		buffer_append(talkers, nla_data(attr), nla_len(attr));
	return attr ? 0 : -1;
}

int kernel_top(struct filter *f, struct buffer *talkers)
{
	struct request req = request_new(f, AMQ_CMD_TOP);

	return request_send(&req, on_talkers, talkers);
}

static int kernel_flush(struct filter *f)
{
	return request_plain(f, AMQ_CMD_FLUSH);
}

static int kernel_compress(struct filter *f, unsigned int percent)
{
	struct request req = request_new(f, AMQ_CMD_COMPRESS);

	nla_put_u32(req.msg, AMQ_A_PERCENT, percent);
	return request_send(&req, NULL, NULL);
}

static int kernel_destroy(struct filter *f)
{
	return request_plain(f, AMQ_CMD_DESTROY);
}

static int two_names(enum amq_cmd cmd, struct filter *f, struct filter *other)
{
	char subject[2 * AMQ_MAX_NAME_LEN + sizeof(" and ")];
	struct request req;

	if (request_check_name(other->name))
		return -1;
	req = request_new(f, cmd);
	nla_put_string(req.msg, AMQ_A_OTHER, other->name);
	snprintf(subject, sizeof(subject), "%s %s %s", f->name,
		 cmd == AMQ_CMD_RENAME ? "to" : "and", other->name);
	req.subject = subject;
	return request_send(&req, NULL, NULL);
}

static int kernel_rename(struct filter *from, struct filter *to)
{
	return two_names(AMQ_CMD_RENAME, from, to);
}

static int kernel_exchange(struct filter *a, struct filter *b)
{
	return two_names(AMQ_CMD_SWAP, a, b);
}

const struct store kernel_store = {
	.open		= kernel_open,
	.create		= kernel_create,
	.test		= kernel_test,
	.edit		= kernel_edit,
	.entries	= kernel_entries,
	.explain	= kernel_explain,
	.commit		= kernel_commit,
	.save		= kernel_save,
	.flush		= kernel_flush,
	.compress	= kernel_compress,
	.destroy	= kernel_destroy,
	.rename		= kernel_rename,
	.exchange	= kernel_exchange,
};
