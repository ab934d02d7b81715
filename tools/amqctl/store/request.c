// SPDX-License-Identifier: GPL-2.0
#include <netlink/genl/genl.h>
#include <unistd.h>

#include "request.h"

#define LOCK_PAUSE_MS		10
#define LOCK_PATIENCE_MS	60000

#define MESSAGE_SIZE (AMQ_MAX_DATA + 1024)

struct exchange {
	struct request *req;
	reply_fn *on_reply;
	void *ctx;
	char text[256];		/* of the extended ack */
	enum amq_cause cause;
	bool malformed;
	bool over;
};

void kernel_close(struct kernel *kernel)
{
	nl_socket_free(kernel->sock);
	*kernel = (struct kernel){};
}

struct request request_new(const struct filter *f, enum amq_cmd cmd)
{
	struct nl_msg *msg = checked(nlmsg_alloc_size(MESSAGE_SIZE));

	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, 0, cmd, AMQ_GENL_VERSION);
	if (f->name && cmd != AMQ_CMD_UPLOAD && cmd != AMQ_CMD_DOWNLOAD)
		nla_put_string(msg, AMQ_A_NAME, f->name);
	return (struct request){ msg, f->kernel, f->name, f->name ?: "the kernel" };
}

static int on_valid(struct nl_msg *msg, void *ctx)
{
	struct nlattr *attrs[AMQ_A_MAX + 1];
	struct exchange *x = ctx;

	if (genlmsg_parse(nlmsg_hdr(msg), 0, attrs, AMQ_A_MAX, NULL) ||
	    !x->on_reply || x->on_reply(attrs, nlmsg_hdr(msg), x->ctx))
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
	x->cause = u32_of(nlmsg_find_attr(nlh, sizeof(*err), NLMSGERR_ATTR_COOKIE));
	x->req->error = -err->error;
	x->over = true;
	return NL_SKIP;
}

static int exchange(struct request *req, int family, reply_fn *on_reply, void *ctx)
{
	struct nl_cb *cb = checked(nl_cb_alloc(NL_CB_DEFAULT));
	struct exchange x = { req, on_reply, ctx };
	struct amq_why why;
	int err;

	nl_cb_set(cb, NL_CB_VALID, NL_CB_CUSTOM, on_valid, &x);
	nl_cb_set(cb, NL_CB_ACK, NL_CB_CUSTOM, on_end, &x);
	nl_cb_set(cb, NL_CB_FINISH, NL_CB_CUSTOM, on_end, &x);
	nl_cb_err(cb, NL_CB_CUSTOM, on_error, &x);
	nlmsg_hdr(req->msg)->nlmsg_type = family;
	err = nl_send_auto(req->kernel->sock, req->msg);
	while (err >= 0 && !x.over)
		err = nl_recvmsgs(req->kernel->sock, cb);
	nl_cb_put(cb);
	nlmsg_free(req->msg);

	if (err < 0)
		return fail("%s: netlink failed: %s", req->subject, nl_geterror(err));
	if (x.malformed)
		return fail("%s: the module's reply makes no sense", req->subject);
	if (req->error == EPERM)
		return fail("permission denied: filters in the kernel need CAP_NET_ADMIN; run amqctl as root, or use a snapshot file");
	why = (struct amq_why){ *x.text ? x.text : strerror(req->error), x.cause };
	return req->error == req->expected ? 0 : refusal(req->subject, -req->error, &why);
}

static int on_family(struct nlattr **attrs, struct nlmsghdr *reply, void *ctx)
{
	struct kernel *kernel = ctx;

	kernel->family = nla_get_u16(attrs[CTRL_ATTR_FAMILY_ID]);
	kernel->version = nla_get_u32(attrs[CTRL_ATTR_VERSION]);
	return 0;
}

int kernel_connect(struct kernel *kernel)
{
	struct request req;
	/* Each attachment of a namespace may be in one message. */
	const int on = 1, room = 2 * AMQ_MAX_ATTACHMENTS * sizeof(struct attachment);
	int err, fd;

	if (kernel->version)
		return 0;
	kernel_close(kernel);
	kernel->sock = checked(nl_socket_alloc());
	err = genl_connect(kernel->sock);
	if (err)
		return fail("cannot open a netlink socket: %s", nl_geterror(err));
	fd = nl_socket_get_fd(kernel->sock);
	setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof(room));
	setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room));
	setsockopt(fd, SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(fd, SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));

	/* Asking for the family loads the module, if it is installed. */
	req = request_new(&(struct filter){ .kernel = kernel }, (enum amq_cmd)CTRL_CMD_GETFAMILY);
	nla_put_string(req.msg, CTRL_ATTR_FAMILY_NAME, AMQ_GENL_NAME);
	req.expected = ENOENT;
	return exchange(&req, GENL_ID_CTRL, on_family, kernel);
}

static bool file_has(const char *path, const char *word)
{
	FILE *file = fopen(path, "re");
	char line[128];
	bool has = file && fgets(line, sizeof(line), file) && strstr(line, word);

	if (file)
		fclose(file);
	return has;
}

/* Secure Boot turns on one of these, which one depending on the distribution. */
static bool wants_signatures(void)
{
	return file_has("/sys/module/module/parameters/sig_enforce", "Y") ||
	       file_has("/sys/kernel/security/lockdown", "[integrity]") ||
	       file_has("/sys/kernel/security/lockdown", "[confidentiality]");
}

/* Another release's module may have filters that this one would miss or misread. */
static int kernel_check(struct kernel *kernel, const char *name)
{
	if (kernel_connect(kernel))
		return -1;
	if (!kernel->version && wants_signatures())
		return fail("the amq module is not loaded, and this kernel takes only signed modules: install it, run 'mokutil --import /var/lib/dkms/mok.pub', reboot, and enrol the key on the console");
	if (!kernel->version)
		return fail("the amq module is not loaded: install it and run 'modprobe amq' as root, or use a snapshot file, such as ./%s",
			    name ?: "NAME");
	if (kernel->version != AMQ_GENL_VERSION)
		return fail("the loaded amq module is %s than amqctl, so nothing was changed; run 'amq-state save' of the module's release, and reboot",
			    kernel->version < AMQ_GENL_VERSION ? "older" : "newer");
	return 0;
}

int request_check_name(const char *name)
{
	if (!name || strlen(name) <= AMQ_MAX_NAME_LEN)
		return 0;
	return fail("%.20s...: the name is past the limit of %d bytes", name, AMQ_MAX_NAME_LEN);
}

int request_send(struct request *req, reply_fn *on_reply, void *ctx)
{
	if (!request_check_name(req->name) && !kernel_check(req->kernel, req->name))
		return exchange(req, req->kernel->family, on_reply, ctx);
	nlmsg_free(req->msg);
	return -1;
}

int kernel_lock(struct kernel *kernel)
{
	struct request req = { .error = kernel->locks ? 0 : EBUSY };
	int waited;

	for (waited = 0; req.error; waited += LOCK_PAUSE_MS) {
		if (waited)
			usleep(1000 * LOCK_PAUSE_MS);
		req = request_new(&(struct filter){ .kernel = kernel }, AMQ_CMD_LOCK);
		req.expected = waited < LOCK_PATIENCE_MS ? EBUSY : 0;
		if (request_send(&req, NULL, NULL))
			return -1;
	}
	kernel->locks++;
	return 0;
}

void kernel_unlock(struct kernel *kernel)
{
	if (!--kernel->locks)
		request_plain(&(struct filter){ .kernel = kernel }, AMQ_CMD_UNLOCK);
}
