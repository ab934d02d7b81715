// SPDX-License-Identifier: GPL-2.0
/*
 * Uploads and downloads. A socket's buffer is found by its port, and freed on
 * NETLINK_URELEASE. A request takes the buffer off the list while it uses it,
 * so the mutex is never held for long. A socket's turn ends in the same way.
 */
#include <linux/notifier.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "commands.h"
#include "set/snapshot.h"

/* Its reply fits one page. */
#define SMALL_PIECE (NLMSG_DEFAULT_SIZE - GENL_HDRLEN - NLA_HDRLEN)

struct staging {
	u32 turn;		/* the port that has it, or 0 */
	struct mutex mutex;	/* covers the rest */
	struct list_head buffers;
	size_t bytes;		/* of every buffer, on the list or off it */
};

struct buffer {
	struct list_head node;
	struct staging *staging;
	u32 port;
	bool is_upload;
	u32 size;
	u32 filled;
	u8 *data;
};

static unsigned int staging_id __read_mostly;

static void buffer_free(struct buffer *b)
{
	if (!b)
		return;
	mutex_lock(&b->staging->mutex);
	b->staging->bytes -= b->size;
	mutex_unlock(&b->staging->mutex);
	kvfree(b->data);
	kfree(b);
}

static struct buffer *buffer_take(struct net *net, u32 port)
{
	struct staging *staging = net_generic(net, staging_id);
	struct buffer *b, *found = NULL;

	mutex_lock(&staging->mutex);
	list_for_each_entry(b, &staging->buffers, node) {
		if (b->port == port) {
			list_del(&b->node);
			found = b;
			break;
		}
	}
	mutex_unlock(&staging->mutex);
	return found;
}

/* Threads that share a socket can leave it more than one buffer. */
static void buffers_drop(struct net *net, u32 port)
{
	struct buffer *b;

	while ((b = buffer_take(net, port)))
		buffer_free(b);
}

static void buffer_keep(struct buffer *b)
{
	struct staging *staging = b->staging;

	mutex_lock(&staging->mutex);
	list_add(&b->node, &staging->buffers);
	mutex_unlock(&staging->mutex);
}

/* Replaces the socket's buffer with a new one, which is off the list. */
static struct buffer *buffer_new(struct amq_request *req, size_t size)
{
	struct staging *staging = net_generic(req->net, staging_id);
	struct buffer *b;
	int err = 0;

	buffers_drop(req->net, req->info->snd_portid);
	b = kzalloc(sizeof(*b), GFP_KERNEL_ACCOUNT);
	if (!b)
		return ERR_PTR(-ENOMEM);
	b->staging = staging;
	b->port = req->info->snd_portid;

	mutex_lock(&staging->mutex);
	if (size > AMQ_MAX_STAGED - staging->bytes)
		err = amq_refuse(&req->why, -E2BIG,
				 "the namespace's staged bytes would be past the limit of 2 GiB");
	else
		b->size = size;
	staging->bytes += b->size;
	mutex_unlock(&staging->mutex);

	if (!err)
		b->data = amq_alloc(size);
	if (!b->data) {
		buffer_free(b);
		return ERR_PTR(err ?: -ENOMEM);
	}
	return b;
}

/* Takes the socket's upload, or its download, off the list. */
static struct buffer *buffer_claim(struct amq_request *req, bool is_upload)
{
	struct buffer *b = buffer_take(req->net, req->info->snd_portid);

	if (b && b->is_upload == is_upload)
		return b;
	if (b)
		buffer_keep(b);
	req->why.text = is_upload ? "this socket has no upload under way" :
				    "this socket has no snapshot to download";
	return ERR_PTR(-ENODATA);
}

static struct buffer *upload_start(struct amq_request *req)
{
	u32 size = nla_get_u32(req->attrs[AMQ_A_SIZE]);
	struct buffer *b;

	if (nla_get_u32(req->attrs[AMQ_A_OFFSET]) || !size ||
	    size < nla_len(req->attrs[AMQ_A_DATA])) {
		req->why.text = "an upload starts at offset 0, with the size of the whole";
		return ERR_PTR(-EINVAL);
	}
	b = buffer_new(req, size);
	if (!IS_ERR(b))
		b->is_upload = true;
	return b;
}

int amq_nl_upload(struct amq_request *req)
{
	const struct nlattr *data = req->attrs[AMQ_A_DATA];
	u32 len = nla_len(data);
	struct buffer *b;
	int err = 0;

	b = req->attrs[AMQ_A_SIZE] ? upload_start(req) : buffer_claim(req, true);
	if (IS_ERR(b))
		return PTR_ERR(b);

	if (nla_get_u32(req->attrs[AMQ_A_OFFSET]) != b->filled) {
		err = amq_refuse(&req->why, -EINVAL, "the piece is out of order");
	} else if (len > b->size - b->filled) {
		err = amq_refuse(&req->why, -EINVAL,
				 "the piece goes past the size of the upload");
	} else {
		memcpy(b->data + b->filled, nla_data(data), len);
		b->filled += len;
	}
	buffer_keep(b);
	return err;
}

static time64_t time_in(const struct nlattr *attr)
{
	return attr ? nla_get_u64(attr) : 0;
}

static int commit(struct amq_request *req, const void *data, size_t size)
{
	const struct amq_times times = {
		time_in(req->attrs[AMQ_A_LOADED]), time_in(req->attrs[AMQ_A_CHANGED]),
	};
	enum amq_op op = nla_get_u32(req->attrs[AMQ_A_OP]);

	if ((times.loaded || times.changed) && op != AMQ_OP_RESTORE && op != AMQ_OP_LOAD)
		return amq_refuse(&req->why, -EINVAL, "only a whole snapshot takes a time");
	return amq_names_commit(req->net, req->name, op, data, size, times, &req->why);
}

int amq_nl_commit(struct amq_request *req)
{
	const struct nlattr *data = req->attrs[AMQ_A_DATA];
	struct buffer *b;
	int err;

	if (data)
		return commit(req, nla_data(data), nla_len(data));
	b = buffer_claim(req, true);
	if (IS_ERR(b))
		return PTR_ERR(b);
	if (b->filled < b->size)
		err = amq_refuse(&req->why, -EINVAL, "the upload is not complete");
	else
		err = commit(req, b->data, b->size);
	buffer_free(b);
	return err;
}

int amq_nl_save(struct amq_request *req)
{
	struct sk_buff *reply = amq_reply_new(req, nla_total_size(sizeof(u32)), 0);
	struct amq_set *set = &req->filter->set;
	bool whole = !req->attrs[AMQ_A_OP];
	const struct amq_ranges *exempt;
	struct buffer *b;

	if (!reply)
		return -ENOMEM;
	if (amq_lock_for_reply(set, reply))
		return -EINTR;
	exempt = amq_set_locked(set)->exempt;
	b = buffer_new(req, whole ? amq_snapshot_size(set) : amq_range_list_size(exempt));
	if (!IS_ERR(b) && whole)
		amq_snapshot_encode(set, b->data);
	else if (!IS_ERR(b))
		amq_range_list_encode(exempt, b->data);
	mutex_unlock(&set->mutex);
	if (IS_ERR(b)) {
		nlmsg_free(reply);
		return PTR_ERR(b);
	}

	__nla_put(reply, AMQ_A_SIZE, sizeof(b->size), &b->size);
	buffer_keep(b);
	return amq_reply_send(req, reply);
}

/* A reply is contiguous, and a host that has long been up may have only pages. */
static int send_piece(struct amq_request *req, const u8 *data, u32 *len)
{
	struct sk_buff *reply = NULL;

	if (*len > SMALL_PIECE)
		reply = amq_reply_new(req, nla_total_size(*len), __GFP_NORETRY);
	if (!reply) {
		*len = min_t(u32, *len, SMALL_PIECE);
		reply = amq_reply_new(req, nla_total_size(*len), 0);
	}
	if (!reply)
		return -ENOMEM;
	__nla_put(reply, AMQ_A_DATA, *len, data);
	return amq_reply_send(req, reply);
}

int amq_nl_download(struct amq_request *req)
{
	u32 len, offset = nla_get_u32(req->attrs[AMQ_A_OFFSET]);
	struct buffer *b = buffer_claim(req, false);
	int err;

	if (IS_ERR(b))
		return PTR_ERR(b);
	if (offset >= b->size) {
		buffer_keep(b);
		return amq_refuse(&req->why, -EINVAL,
				  "the offset is past the end of the snapshot");
	}

	len = min_t(u32, b->size - offset, AMQ_MAX_DATA);
	err = send_piece(req, b->data + offset, &len);
	if (!err && offset + len == b->size)
		buffer_free(b);
	else
		buffer_keep(b);
	return err;
}

/* It does not wait, since a request holds a lock of netlink's that the other may need. */
int amq_nl_lock(struct amq_request *req)
{
	struct staging *staging = net_generic(req->net, staging_id);
	u32 holder = cmpxchg(&staging->turn, 0, req->info->snd_portid);

	if (holder && holder != req->info->snd_portid)
		return amq_refuse(&req->why, -EBUSY, "another program is changing the filters");
	return 0;
}

static void end_turn(struct net *net, u32 port)
{
	struct staging *staging = net_generic(net, staging_id);

	cmpxchg(&staging->turn, port, 0);
}

int amq_nl_unlock(struct amq_request *req)
{
	end_turn(req->net, req->info->snd_portid);
	return 0;
}

static int socket_event(struct notifier_block *nb, unsigned long event, void *ptr)
{
	const struct netlink_notify *notify = ptr;

	if (event == NETLINK_URELEASE && notify->protocol == NETLINK_GENERIC) {
		buffers_drop(notify->net, notify->portid);
		end_turn(notify->net, notify->portid);
	}
	return NOTIFY_DONE;
}

static struct notifier_block socket_notifier = {
	.notifier_call = socket_event,
};

static int __net_init staging_net_init(struct net *net)
{
	struct staging *staging = net_generic(net, staging_id);

	mutex_init(&staging->mutex);
	INIT_LIST_HEAD(&staging->buffers);
	return 0;
}

/* Sockets that are still open have buffers here when the module unloads. */
static void __net_exit staging_net_exit(struct net *net)
{
	struct staging *staging = net_generic(net, staging_id);
	struct buffer *b, *next;

	list_for_each_entry_safe(b, next, &staging->buffers, node)
		buffer_free(b);
	mutex_destroy(&staging->mutex);
}

static struct pernet_operations staging_ops = {
	.init	= staging_net_init,
	.exit	= staging_net_exit,
	.id	= &staging_id,
	.size	= sizeof(struct staging),
};

int __init amq_staging_init(void)
{
	int err = register_pernet_subsys(&staging_ops);

	if (err)
		return err;
	err = netlink_register_notifier(&socket_notifier);
	if (err)
		unregister_pernet_subsys(&staging_ops);
	return err;
}

void amq_staging_exit(void)
{
	netlink_unregister_notifier(&socket_notifier);
	unregister_pernet_subsys(&staging_ops);
}
