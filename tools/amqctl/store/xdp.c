// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <string.h>
#include <unistd.h>

#include "message.h"
#include "xdp.h"

#define PROGRAM	"amq"
#define MODULE	"amq_bpf"
#define KFUNC	"bpf_xdp_amq_run"

/**
 * struct resident - the program that a device has
 * @index: of the device, or 0 if there is none
 * @id: of the program, or 0
 * @mode: how it runs
 * @fd: the program, or -1 if we may not look at it
 * @is_ours: by its name
 */
struct resident {
	int index;
	__u32 id;
	enum xdp_mode mode;
	int fd;
	bool is_ours;
};

/* libbpf has the driver's reason for a refusal only as a message. */
static int pass_on(enum libbpf_print_level level, const char *format, va_list args)
{
	char text[256];

	vsnprintf(text, sizeof(text), format, args);
	if (level == LIBBPF_WARN)
		fail("%.*s", (int)strcspn(text, "\n"), text);
	return 0;
}

static struct resident resident_of(const char *dev)
{
	LIBBPF_OPTS(bpf_xdp_query_opts, query);
	struct resident r = { .index = if_nametoindex(dev), .fd = -1 };
	struct bpf_prog_info info = {};
	__u32 size = sizeof(info);

	libbpf_set_print(pass_on);
	if (!r.index || bpf_xdp_query(r.index, 0, &query))
		return r;
	r.id = query.drv_prog_id ?: query.skb_prog_id ?: query.hw_prog_id;
	r.mode = !r.id ? XDP_OFF : query.skb_prog_id ? XDP_GENERIC : XDP_NATIVE;
	r.fd = r.id ? bpf_prog_get_fd_by_id(r.id) : -1;
	r.is_ours = r.fd >= 0 && !bpf_obj_get_info_by_fd(r.fd, &info, &size) &&
		    !strcmp(info.name, PROGRAM);
	return r;
}

static void release(const struct resident *r)
{
	if (r->fd >= 0)
		close(r->fd);
}

/* Without CAP_SYS_ADMIN, any program has to count as ours. */
enum xdp_mode xdp_mode_of(const char *dev)
{
	struct resident r = resident_of(dev);

	release(&r);
	return r.is_ours || r.fd < 0 ? r.mode : XDP_OFF;
}

int xdp_check(const char *dev, bool generic)
{
	struct resident r = resident_of(dev);

	release(&r);
	if (r.id && r.fd < 0)
		return fail("%s has an XDP program, and looking at it needs CAP_SYS_ADMIN", dev);
	if (r.id && !r.is_ours)
		return fail("%s has another XDP program, with id %u, and amq never replaces one; use --hook ingress, or call amq's kfuncs from that program",
			    dev, r.id);
	if (generic && r.mode == XDP_NATIVE)
		return fail("%s runs amq natively; for --generic, first detach all its xdp attachments",
			    dev);
	return 0;
}

/* Returns a descriptor of the module's BTF, and sets its @id; or returns -errno. */
static int open_module(__u32 *id)
{
	char name[sizeof(MODULE)];
	int err, fd;

	for (*id = 0; !(err = bpf_btf_get_next_id(*id, id));) {
		struct bpf_btf_info info = {
			.name = (unsigned long)name, .name_len = sizeof(name),
		};
		__u32 size = sizeof(info);

		fd = bpf_btf_get_fd_by_id(*id);
		if (fd < 0)
			continue;
		if (!bpf_obj_get_info_by_fd(fd, &info, &size) && info.kernel_btf &&
		    !strcmp(name, MODULE))
			return fd;
		close(fd);
	}
	return err;
}

static int find_kfunc(__u32 module_id)
{
	struct btf *kernel = btf__load_vmlinux_btf();
	struct btf *module = kernel ? btf__load_from_kernel_by_id_split(module_id, kernel) : NULL;
	int id = module ? btf__find_by_name_kind(module, KFUNC, BTF_KIND_FUNC) : -errno;

	btf__free(module);
	btf__free(kernel);
	return id;
}

/* The whole program is "return bpf_xdp_amq_run(ctx)", so it needs no compiler. */
static int load_call(int module_fd, int kfunc)
{
	const struct bpf_insn program[] = {
		{ .code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_KFUNC_CALL, .off = 1,
		  .imm = kfunc },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int modules[] = { [1] = module_fd };
	/* It reads only headers, so a frame may be in pieces. */
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .expected_attach_type = BPF_XDP,
		    .fd_array = modules, .prog_flags = BPF_F_XDP_HAS_FRAGS);

	return bpf_prog_load(BPF_PROG_TYPE_XDP, PROGRAM, "GPL", program, 2, &opts);
}

/* The module has this family's name as an alias, so asking for it has the kernel load that. */
static void load_module(void)
{
	struct nl_sock *sock = nl_socket_alloc();

	if (sock && !genl_connect(sock))
		genl_ctrl_resolve(sock, MODULE);
	nl_socket_free(sock);
}

static int load_program(void)
{
	__u32 id;
	int fd, module_fd;

	load_module();
	module_fd = open_module(&id);
	if (module_fd == -EPERM)
		return fail("permission denied: --hook xdp needs CAP_SYS_ADMIN");
	if (module_fd < 0)
		return fail("--hook xdp needs the module " MODULE " with its BTF, which is built only with pahole, and with vmlinux and resolve_btfids among the kernel's headers; --hook ingress needs none of that");
	fd = find_kfunc(id);
	fd = fd < 0 ? fd : load_call(module_fd, fd);
	close(module_fd);
	if (fd < 0)
		return fail("cannot load the XDP program, which needs the BPF JIT: %s",
			    strerror(-fd));
	return fd;
}

int xdp_install(const char *dev, bool generic)
{
	struct resident r = resident_of(dev);
	__u32 flags = XDP_FLAGS_UPDATE_IF_NOEXIST | (generic ? XDP_FLAGS_SKB_MODE : 0);
	int err, fd;

	release(&r);
	if (r.is_ours)
		return 0;
	fd = load_program();
	if (fd < 0)
		return -1;
	err = bpf_xdp_attach(r.index, fd, flags, NULL);
	close(fd);
	if (err)
		return fail("%s refuses the XDP program: %s; try %s--hook ingress", dev,
			    strerror(-err), generic ? "" : "--generic, or ");
	return 0;
}

int xdp_remove(const char *dev)
{
	LIBBPF_OPTS(bpf_xdp_attach_opts, only);
	struct resident r = resident_of(dev);
	int err = 0;

	only.old_prog_fd = r.fd;
	if (r.is_ours)
		err = bpf_xdp_detach(r.index, r.mode == XDP_GENERIC ? XDP_FLAGS_SKB_MODE :
								      XDP_FLAGS_DRV_MODE, &only);
	else if (r.id && r.fd < 0)
		warning("%s keeps its XDP program, since removing it needs CAP_SYS_ADMIN", dev);
	else if (!r.index)
		warning("there is no device %s now; if it was renamed or moved, it keeps an XDP program that 'ip link set DEV xdp off' removes",
			dev);
	release(&r);
	return err ? fail("%s keeps an XDP program that passes everything: %s", dev,
			  strerror(-err)) : 0;
}
