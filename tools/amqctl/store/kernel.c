// SPDX-License-Identifier: GPL-2.0
/* The kernel store: each operation as requests of uapi/amq.h. */
#include "description.h"
#include "message.h"
#include "table/snapshot.h"

static int on_description(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	return description_parse(attrs, reply, ctx);
}

static int kernel_open(struct filter *f, unsigned int mode)
{
	struct request req;

	filter_forget(f);
	if (request_start(&req, AMQ_CMD_GET, f->name))
		return -1;
	req.on_reply = on_description;
	req.ctx = &f->info;
	req.expected = ENOENT;
	if (request_finish(&req))
		return -1;
	f->exists = !req.error;
	if (!f->exists && !(mode & FILTER_OPTIONAL))
		return fail("%s: no such filter; 'amqctl list' shows those that exist, and a file needs a slash, as in ./%s",
			    f->name, f->name);
	return 0;
}

static int kernel_close(struct filter *f)
{
	return 0;
}

static int on_dumped(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	return description_parse(attrs, reply,
				 buffer_extend(ctx, sizeof(struct filter_info)));
}

int kernel_dump(struct buffer *infos)
{
	struct request req;

	if (request_start(&req, AMQ_CMD_GET, NULL))
		return -1;
	nlmsg_hdr(req.msg)->nlmsg_flags |= NLM_F_DUMP;
	req.on_reply = on_dumped;
	req.ctx = infos;
	return request_finish(&req);
}

static int kernel_create(struct filter *f, const struct amq_shape *shape,
			 bool may_exist)
{
	struct amq_snapshot_shape wire;
	struct request req;

	if (request_start(&req, AMQ_CMD_CREATE, f->name))
		return -1;
	amq_shape_encode(shape, &wire);
	nla_put(req.msg, AMQ_A_SHAPE, sizeof(wire), &wire);
	req.expected = may_exist ? EEXIST : 0;
	return request_finish(&req);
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
		if (request_start(&req, cmd, f->name))
			return -1;
		out->asked = min(keys.count - i, most);
		nla_put_u32(req.msg, AMQ_A_KEY_LEN, keys.len);
		nla_put(req.msg, AMQ_A_KEYS, out->asked * keys.len,
			amq_key_at(keys, i));
		req.on_reply = on_keys;
		req.ctx = out;
		if (request_finish(&req))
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

static int edit_keys(struct filter *f, enum amq_cmd cmd, struct amq_keys keys,
		     size_t *done)
{
	struct outcome out = {};
	int err = send_keys(f, cmd, keys, &out);

	*done += out.done;
	return err;
}

static int kernel_add(struct filter *f, struct amq_keys keys, size_t *done)
{
	return edit_keys(f, AMQ_CMD_ADD, keys, done);
}

static int kernel_del(struct filter *f, struct amq_keys keys, size_t *done)
{
	return edit_keys(f, AMQ_CMD_DEL, keys, done);
}

/* A command that takes a name, and a number if @type is not 0. */
static int simple(enum amq_cmd cmd, const char *name, enum amq_attr type, u32 value)
{
	struct request req;

	if (request_start(&req, cmd, name))
		return -1;
	if (type)
		nla_put_u32(req.msg, type, value);
	return request_finish(&req);
}

/* A module that cannot take a load time says so, and keeps the upload. */
static int commit_upload(struct filter *f, enum amq_op op)
{
	struct request req;

	if (!f->loaded)
		return simple(AMQ_CMD_COMMIT, f->name, AMQ_A_OP, op);
	if (request_start(&req, AMQ_CMD_COMMIT, f->name))
		return -1;
	nla_put_u32(req.msg, AMQ_A_OP, op);
	nla_put_u64(req.msg, AMQ_A_LOADED, f->loaded);
	req.may_be_too_new = true;
	if (request_finish(&req))
		return -1;
	if (!req.error)
		return 0;
	warning("%s: the loaded module is too old to keep a load time", f->name);
	return simple(AMQ_CMD_COMMIT, f->name, AMQ_A_OP, op);
}

static int kernel_commit(struct filter *f, enum amq_op op, const struct buffer *data)
{
	struct request req;
	size_t at;

	for (at = 0; at < data->size; at += AMQ_MAX_DATA) {
		if (request_start(&req, AMQ_CMD_UPLOAD, NULL))
			return -1;
		req.subject = f->name;
		if (!at)
			nla_put_u32(req.msg, AMQ_A_SIZE, min(data->size, U32_MAX));
		nla_put_u32(req.msg, AMQ_A_OFFSET, at);
		nla_put(req.msg, AMQ_A_DATA, min(data->size - at, AMQ_MAX_DATA),
			data->data + at);
		if (request_finish(&req))
			return -1;
		progress("uploading", at, data->size);
	}
	return commit_upload(f, op);
}

/* The reply to a save sets the room, and each piece fills some of it. */
static int on_snapshot(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct nlattr *data = attrs[AMQ_A_DATA];
	struct buffer *snapshot = ctx;

	if (attrs[AMQ_A_SIZE])
		buffer_reserve(snapshot, nla_get_u32(attrs[AMQ_A_SIZE]));
	else if (data && nla_len(data))
		memcpy(buffer_extend(snapshot, nla_len(data)), nla_data(data),
		       nla_len(data));
	else
		return -1;
	return 0;
}

static int kernel_save(struct filter *f, struct buffer *snapshot)
{
	struct request req;

	do {
		if (!snapshot->room) {
			if (request_start(&req, AMQ_CMD_SAVE, f->name))
				return -1;
		} else {
			if (request_start(&req, AMQ_CMD_DOWNLOAD, NULL))
				return -1;
			nla_put_u32(req.msg, AMQ_A_OFFSET, snapshot->size);
			progress("downloading", snapshot->size, snapshot->room);
		}
		req.subject = f->name;
		req.on_reply = on_snapshot;
		req.ctx = snapshot;
		if (request_finish(&req))
			return -1;
	} while (snapshot->size < snapshot->room);
	return 0;
}

static int kernel_flush(struct filter *f)
{
	return simple(AMQ_CMD_FLUSH, f->name, 0, 0);
}

static int kernel_compress(struct filter *f, unsigned int percent)
{
	return simple(AMQ_CMD_COMPRESS, f->name, AMQ_A_PERCENT, percent);
}

static int kernel_destroy(struct filter *f)
{
	return simple(AMQ_CMD_DESTROY, f->name, 0, 0);
}

static int two_names(enum amq_cmd cmd, const char *name, const char *other)
{
	char subject[2 * AMQ_MAX_NAME_LEN + sizeof(" and ")];
	struct request req;

	if (request_start(&req, cmd, name) ||
	    request_put_name(&req, AMQ_A_OTHER, other))
		return -1;
	snprintf(subject, sizeof(subject), "%s %s %s", name,
		 cmd == AMQ_CMD_RENAME ? "to" : "and", other);
	req.subject = subject;
	return request_finish(&req);
}

static int kernel_rename(const char *from, const char *to)
{
	return two_names(AMQ_CMD_RENAME, from, to);
}

static int kernel_exchange(const char *a, const char *b)
{
	return two_names(AMQ_CMD_SWAP, a, b);
}

int kernel_attach(const char *name, const struct attachment *a)
{
	struct request req;

	if (request_start(&req, AMQ_CMD_ATTACH, name))
		return -1;
	attachment_put(req.msg, a);
	return request_finish(&req);
}

int kernel_detach(const char *name, const char *dev)
{
	struct request req;

	if (request_start(&req, AMQ_CMD_DETACH, name))
		return -1;
	if (dev)
		nla_put_string(req.msg, AMQ_A_DEV, dev);
	return request_finish(&req);
}

const struct store kernel_store = {
	.open		= kernel_open,
	.close		= kernel_close,
	.create		= kernel_create,
	.test		= kernel_test,
	.add		= kernel_add,
	.del		= kernel_del,
	.commit		= kernel_commit,
	.save		= kernel_save,
	.flush		= kernel_flush,
	.compress	= kernel_compress,
	.destroy	= kernel_destroy,
	.rename		= kernel_rename,
	.exchange	= kernel_exchange,
};
