// SPDX-License-Identifier: GPL-2.0
/* AMQ_CMD_ATTACH and AMQ_CMD_DETACH, and attachments in a description. */
#include <linux/if_arp.h>
#include <linux/netdevice.h>

#include "commands.h"
#include "packet/attach.h"

#define A(name) BIT(AMQ_ATTACH_A_##name)

const struct nla_policy amq_attachment_policy[AMQ_ATTACH_A_MAX + 1] = {
	[AMQ_ATTACH_A_DEV]	  = { .type = NLA_NUL_STRING },
	[AMQ_ATTACH_A_MATCH]	  = NLA_POLICY_RANGE(NLA_U32, AMQ_MATCH_SRC,
						     AMQ_MATCH_EITHER),
	[AMQ_ATTACH_A_ACTION]	  = NLA_POLICY_RANGE(NLA_U32, AMQ_ACTION_COUNT,
						     AMQ_ACTION_PASS),
	[AMQ_ATTACH_A_MARK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_MASK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_FIRST_SEEN] = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_IF_MARK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_IF_MASK]	  = { .type = NLA_U32 },
	[AMQ_ATTACH_A_HOOK]	  = NLA_POLICY_MAX(NLA_U32, AMQ_HOOK_XDP),
	[AMQ_ATTACH_A_INVERT]	  = { .type = NLA_FLAG },
	[AMQ_ATTACH_A_LOG]	  = { .type = NLA_FLAG },
};

static int read_device(const struct nlattr *attr, char dev[IFNAMSIZ],
		       struct amq_why *why)
{
	if (nla_strscpy(dev, attr, IFNAMSIZ) < 0)
		return amq_refuse(why, -E2BIG,
				  "the device's name is past the limit of 15 bytes");
	if (strlen(dev) + 1 != nla_len(attr) || !dev_valid_name(dev))
		return amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_NAME,
				      "no device can have that name");
	return 0;
}

/*
 * A device may appear later, so any name will do, except one under which the
 * hook is known to see nothing.
 */
static int check_device(struct net *net, const struct amq_attach_params *p, struct amq_why *why)
{
	bool routed = !amq_hook_needs_device(p->hook);
	const struct net_device *dev;
	int err = 0;

	rcu_read_lock();
	dev = dev_get_by_name_rcu(net, p->dev);
	if (!dev)
		goto out;
	if (routed && dev->flags & IFF_LOOPBACK)
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_LOOPBACK,
				     "the hook never sees loopback");
	else if (routed && (netif_is_any_bridge_port(dev) || netif_is_lag_port(dev)))
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_ENSLAVED,
				     "the device is a port of a bridge or bond");
	else if (p->hook == AMQ_HOOK_XDP && dev->type != ARPHRD_ETHER &&
		 dev->type != ARPHRD_LOOPBACK)
		err = amq_refuse(why, -EINVAL, "the xdp hook needs an Ethernet device");
	else if (strncmp(dev->name, p->dev, IFNAMSIZ))
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_ALIAS,
				     "that is an alternative name of the device");
out:
	rcu_read_unlock();
	return err;
}

static const char *contradiction(const struct amq_attach_params *p)
{
	bool adds = p->action == AMQ_ACTION_ADD;

	if (adds && p->first_seen)
		return "the add action is never first-seen";
	if ((adds || p->first_seen) && (p->invert || p->match == AMQ_MATCH_EITHER))
		return "a packet adds one key, and that cannot be inverted";
	if (p->if_mask && (!adds || p->hook != AMQ_HOOK_PREROUTING))
		return "only the add action waits for a mark, and only at prerouting";
	if (p->hook == AMQ_HOOK_XDP &&
	    (adds || p->first_seen || p->log || p->action == AMQ_ACTION_MARK))
		return "the xdp hook cannot mark, log or add";
	if (amq_hook_needs_device(p->hook) && !p->dev[0])
		return "the ingress and xdp hooks need a device";
	return NULL;
}

static int read_params(struct amq_request *req, struct amq_attach_params *p)
{
	const struct nlattr *nest = req->attrs[AMQ_A_ATTACHMENT];
	struct nlattr *attrs[AMQ_ATTACH_A_MAX + 1];
	const struct nlattr *mark, *mask, *if_mark, *if_mask, *hook, *dev;
	int err;

	err = amq_attrs_check(nla_data(nest), nla_len(nest), A(MATCH) | A(ACTION), &req->why);
	if (err)
		return err;
	if (nla_parse_nested(attrs, AMQ_ATTACH_A_MAX, nest, amq_attachment_policy,
			     NULL))
		return amq_refuse(&req->why, -EINVAL, "the attachment is malformed");

	mark = attrs[AMQ_ATTACH_A_MARK];
	mask = attrs[AMQ_ATTACH_A_MASK];
	if_mark = attrs[AMQ_ATTACH_A_IF_MARK];
	if_mask = attrs[AMQ_ATTACH_A_IF_MASK];
	hook = attrs[AMQ_ATTACH_A_HOOK];
	dev = attrs[AMQ_ATTACH_A_DEV];
	*p = (struct amq_attach_params){
		.hook		= hook ? nla_get_u32(hook) : AMQ_HOOK_PREROUTING,
		.match		= nla_get_u32(attrs[AMQ_ATTACH_A_MATCH]),
		.action		= nla_get_u32(attrs[AMQ_ATTACH_A_ACTION]),
		.mark		= mark ? nla_get_u32(mark) : 0,
		.mask		= mask ? nla_get_u32(mask) : U32_MAX,
		.first_seen	= nla_get_flag(attrs[AMQ_ATTACH_A_FIRST_SEEN]),
		.invert		= nla_get_flag(attrs[AMQ_ATTACH_A_INVERT]),
		.log		= nla_get_flag(attrs[AMQ_ATTACH_A_LOG]),
		.if_mark	= if_mark ? nla_get_u32(if_mark) : 0,
		.if_mask	= if_mask ? nla_get_u32(if_mask) : if_mark ? U32_MAX : 0,
	};
	if (p->if_mark & ~p->if_mask || (if_mask && (!if_mark || !p->if_mask)))
		return amq_refuse(&req->why, -EINVAL, "no packet, or every one, has that mark");
	if (p->action == AMQ_ACTION_MARK ? !mark : mark || mask)
		return amq_refuse(&req->why, -EINVAL,
				  "the mark action needs a mark, and no other has a mark or mask");
	err = dev ? read_device(dev, p->dev, &req->why) : 0;
	if (err)
		return err;
	req->why.text = contradiction(p);
	return req->why.text ? -EINVAL : dev ? check_device(req->net, p, &req->why) : 0;
}

int amq_nl_attach(struct amq_request *req)
{
	struct amq_attach_params params;

	return read_params(req, &params) ?:
	       amq_hook_attach(req->net, req->name, &params, &req->why);
}

int amq_nl_detach(struct amq_request *req)
{
	const struct nlattr *attr = req->attrs[AMQ_A_DEV], *hook = req->attrs[AMQ_A_HOOK];
	char dev[IFNAMSIZ];
	int err = attr ? read_device(attr, dev, &req->why) : 0;

	return err ?: amq_hook_detach(req->net, req->filter, hook ? BIT(nla_get_u32(hook)) : ~0UL,
				      attr ? dev : NULL, &req->why);
}

static int put_count(struct sk_buff *skb, int type, u64 count)
{
	return nla_put_u64_64bit(skb, type, count, AMQ_ATTACH_A_PAD);
}

/* Keep AMQ_ATTACHMENT_SIZE in step with this. */
static int put_attachment(const struct amq_attach_params *p, u32 position,
			  const struct amq_attach_counts *counts, void *ctx)
{
	struct sk_buff *skb = ctx;
	struct nlattr *nest = nla_nest_start(skb, AMQ_A_ATTACHMENT);

	if (!nest ||
	    (p->dev[0] && nla_put_string(skb, AMQ_ATTACH_A_DEV, p->dev)) ||
	    nla_put_u32(skb, AMQ_ATTACH_A_MATCH, p->match) ||
	    nla_put_u32(skb, AMQ_ATTACH_A_ACTION, p->action) ||
	    (p->action == AMQ_ACTION_MARK &&
	     (nla_put_u32(skb, AMQ_ATTACH_A_MARK, p->mark) ||
	      nla_put_u32(skb, AMQ_ATTACH_A_MASK, p->mask))) ||
	    (p->if_mask && (nla_put_u32(skb, AMQ_ATTACH_A_IF_MARK, p->if_mark) ||
			    nla_put_u32(skb, AMQ_ATTACH_A_IF_MASK, p->if_mask))) ||
	    (p->first_seen && nla_put_flag(skb, AMQ_ATTACH_A_FIRST_SEEN)) ||
	    (p->invert && nla_put_flag(skb, AMQ_ATTACH_A_INVERT)) ||
	    (p->log && nla_put_flag(skb, AMQ_ATTACH_A_LOG)) ||
	    (p->hook && nla_put_u32(skb, AMQ_ATTACH_A_HOOK, p->hook)) ||
	    nla_put_u32(skb, AMQ_ATTACH_A_POSITION, position) ||
	    put_count(skb, AMQ_ATTACH_A_PACKETS, counts->packets) ||
	    put_count(skb, AMQ_ATTACH_A_MATCHED, counts->matched) ||
	    put_count(skb, AMQ_ATTACH_A_KEYLESS, counts->keyless))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int amq_nl_put_attachments(struct sk_buff *skb, struct net *net,
			   const struct amq_filter *f)
{
	return amq_hook_walk(net, f, put_attachment, skb);
}
