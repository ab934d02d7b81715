// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>

#include "memory.h"
#include "message.h"
#include "request.h"

#define MESSAGE_SIZE (AMQ_MAX_DATA + 1024)

static struct nl_sock *sock;
static int family;

struct exchange {
	struct request *req;
	char text[256];		/* of the extended ack */
	bool blames_attribute;
	bool malformed;
	bool over;
};

static int connect_once(const char *name)
{
	const int on = 1;
	int err;

	if (family > 0)
		return 0;
	sock = must(nl_socket_alloc());
	err = genl_connect(sock);
	if (err)
		return fail("cannot open a netlink socket: %s", nl_geterror(err));
	nl_socket_set_buffer_size(sock, 2 * MESSAGE_SIZE, 2 * MESSAGE_SIZE);
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_EXT_ACK, &on,
		   sizeof(on));
	setsockopt(nl_socket_get_fd(sock), SOL_NETLINK, NETLINK_CAP_ACK, &on,
		   sizeof(on));

	/* Asking for the family loads the module, if it is installed. */
	family = genl_ctrl_resolve(sock, AMQ_GENL_NAME);
	if (family < 0)
		return fail("the amq module is not loaded: install it and run 'modprobe amq' as root, or use a snapshot file, such as ./%s",
			    name ?: "NAME");
	return 0;
}

int request_put_name(struct request *req, enum amq_attr type, const char *name)
{
	if (strlen(name) <= AMQ_MAX_NAME_LEN)
		return nla_put_string(req->msg, type, name);
	nlmsg_free(req->msg);
	return fail("%.20s...: the name is past the limit of %d bytes", name,
		    AMQ_MAX_NAME_LEN);
}

int request_start(struct request *req, enum amq_cmd cmd, const char *name)
{
	*req = (struct request){
		.msg		= must(nlmsg_alloc_size(MESSAGE_SIZE)),
		.subject	= name ?: "the kernel",
	};
	genlmsg_put(req->msg, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, 0, cmd,
		    AMQ_GENL_VERSION);
	if (name && request_put_name(req, AMQ_A_NAME, name))
		return -1;
	if (connect_once(name)) {
		nlmsg_free(req->msg);
		return -1;
	}
	nlmsg_hdr(req->msg)->nlmsg_type = family;
	return 0;
}

static int on_valid(struct nl_msg *msg, void *ctx)
{
	struct nlattr *attrs[AMQ_A_MAX + 1];
	struct exchange *x = ctx;

	if (genlmsg_parse(nlmsg_hdr(msg), 0, attrs, AMQ_A_MAX, NULL) ||
	    !x->req->on_reply ||
	    x->req->on_reply(attrs, nlmsg_hdr(msg), x->req->ctx))
		x->malformed = true;
	return NL_OK;
}

/* An ack and the end of a dump both start with an error number. */
static int on_end(struct nl_msg *msg, void *ctx)
{
	struct exchange *x = ctx;

	x->req->error = -*(int *)nlmsg_data(nlmsg_hdr(msg));
	x->over = true;
	return NL_STOP;
}

/* libnl would fold the error number, and does not read the message. */
static int on_error(struct sockaddr_nl *from, struct nlmsgerr *err, void *ctx)
{
	struct nlmsghdr *nlh = (struct nlmsghdr *)err - 1;
	struct nlattr *text = nlmsg_find_attr(nlh, sizeof(*err), NLMSGERR_ATTR_MSG);
	struct exchange *x = ctx;

	if (text && nlh->nlmsg_flags & NLM_F_ACK_TLVS)
		nla_strlcpy(x->text, text, sizeof(x->text));
	x->blames_attribute = nlmsg_find_attr(nlh, sizeof(*err), NLMSGERR_ATTR_OFFS);
	x->req->error = -err->error;
	x->over = true;
	return NL_SKIP;
}

int request_finish(struct request *req)
{
	struct nl_cb *cb = must(nl_cb_alloc(NL_CB_DEFAULT));
	struct exchange x = { req };
	int err;

	nl_cb_set(cb, NL_CB_VALID, NL_CB_CUSTOM, on_valid, &x);
	nl_cb_set(cb, NL_CB_ACK, NL_CB_CUSTOM, on_end, &x);
	nl_cb_set(cb, NL_CB_FINISH, NL_CB_CUSTOM, on_end, &x);
	nl_cb_err(cb, NL_CB_CUSTOM, on_error, &x);
	err = nl_send_auto(sock, req->msg);
	while (err >= 0 && !x.over)
		err = nl_recvmsgs(sock, cb);
	nl_cb_put(cb);
	nlmsg_free(req->msg);

	if (err < 0)
		return fail("%s: netlink failed: %s", req->subject, nl_geterror(err));
	if (x.malformed)
		return fail("%s: the module's reply makes no sense; is it newer than amqctl?",
			    req->subject);
	if (req->error == EPERM)
		return fail("permission denied: filters in the kernel need CAP_NET_ADMIN; run amqctl as root, or use a snapshot file");
	if (req->may_be_too_new && x.blames_attribute)
		return 0;
	if (req->error && req->error != req->expected)
		return fail("%s: %s", req->subject,
			    *x.text ? x.text : strerror(req->error));
	return 0;
}
