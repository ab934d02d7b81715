// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel can refuse a rule only with an error number, so we ask about the
 * filter first, to be able to say what is wrong with it.
 */
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "rule.h"

/* The rules that a kind refuses. The module has the last word. */
#define ADDS	((1 << XT_AMQ_ADD) | (1 << XT_AMQ_FIRST_SEEN))

static const uint8_t refused[UINT8_MAX + 1] = {
	[AMQ_KIND_CUCKOO] = ADDS, [AMQ_KIND_SEMISORT] = ADDS, [AMQ_KIND_EXACT] = ADDS,
	[AMQ_KIND_FUSE] = ADDS, [AMQ_KIND_TIMED] = 1 << XT_AMQ_FIRST_SEEN,
};

static int read_shape(struct nl_msg *msg, void *shape)
{
	struct nlattr *attr = nlmsg_find_attr(nlmsg_hdr(msg), GENL_HDRLEN,
					      AMQ_A_HEADER);
	struct amq_snapshot_header header = {};

	nla_memcpy(&header, attr, sizeof(header));
	memcpy(shape, &header.shape, sizeof(header.shape));
	return NL_OK;
}

/* Returns 1, 0 if there is no such filter, or -1 if the kernel does not say. */
static int get_shape(const char *name, struct amq_snapshot_shape *shape)
{
	struct nl_sock *sock = nl_socket_alloc();
	struct nl_msg *msg = nlmsg_alloc();
	int family, err, ret = -1;

	if (!sock || !msg || genl_connect(sock))
		goto out;
	family = genl_ctrl_resolve(sock, AMQ_GENL_NAME);
	if (family < 0 ||
	    !genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, AMQ_CMD_GET,
			 AMQ_GENL_VERSION) ||
	    nla_put_string(msg, AMQ_A_NAME, name) || nl_send_auto(sock, msg) < 0)
		goto out;

	nl_socket_modify_cb(sock, NL_CB_VALID, NL_CB_CUSTOM, read_shape, shape);
	err = nl_recvmsgs_default(sock);
	if (!err || err == -NLE_OBJ_NOTFOUND)
		ret = !err;
out:
	nlmsg_free(msg);
	nl_socket_free(sock);
	return ret;
}

void filter_check(const struct xt_amq_info *info)
{
	enum amq_key_type type = amq_match_key_type(info->match);
	struct amq_snapshot_shape shape = {};
	int found = get_shape(info->name, &shape);

	if (found < 0)
		return;
	if (!found)
		xtables_error(OTHER_PROBLEM,
			      "amq: no such filter: %s; make it with amqctl first",
			      info->name);
	if (shape.key_type != type)
		xtables_error(OTHER_PROBLEM, "amq: %s keys, and %s has another type",
			      type == AMQ_KEY_IP ? "src and dst need a filter of ip" :
						   "flow needs a filter of flow",
			      info->name);
	if (refused[shape.kind] & 1 << info->op)
		xtables_error(OTHER_PROBLEM,
			      "amq: packets can add only to a window, block or bloom filter, or with -j AMQ to a timed one, and %s is of another kind",
			      info->name);
}
