// SPDX-License-Identifier: GPL-2.0
/*
 * An attachment has only a name. This follows the names as devices come and go, and hooks
 * the ingress of each device that a rule for frames names.
 *
 * A frame that tc redirects to an ifb skips ingress, on its way there and on its way back.
 * So once there is an ifb, the next places that it comes by are hooked too.
 */
#include <linux/if_arp.h>
#include <linux/netfilter_bridge.h>
#include <net/rtnetlink.h>

#include "devices.h"
#include "frame.h"

struct hooked {
	struct list_head node;
	struct nf_hook_ops ops;
	struct rcu_head rcu;
};

static bool is_ifb(const struct net_device *dev)
{
	return dev->rtnl_link_ops && !strcmp(dev->rtnl_link_ops->kind, "ifb");
}

int amq_device_check(struct net *net, const struct amq_attachment *a, struct amq_why *why)
{
	bool routed = !amq_hook_takes_frames(a->hook);
	const struct net_device *dev;
	int err = 0;

	if (!a->dev[0])
		return 0;
	rcu_read_lock();
	dev = dev_get_by_name_rcu(net, a->dev);
	if (!dev)
		err = -ENODEV;
	else if (routed && dev->flags & IFF_LOOPBACK)
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_LOOPBACK,
				     "the hook never sees loopback");
	else if (routed && (netif_is_any_bridge_port(dev) || netif_is_lag_port(dev)))
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_ENSLAVED,
				     "the device is a port of a bridge or bond");
	else if (a->hook == AMQ_HOOK_XDP && dev->type != ARPHRD_ETHER &&
		 dev->type != ARPHRD_LOOPBACK)
		err = amq_refuse(why, -EINVAL, "the xdp hook needs an Ethernet device");
	else if (strncmp(dev->name, a->dev, IFNAMSIZ))
		err = amq_refuse_for(why, -EINVAL, AMQ_CAUSE_DEVICE_ALIAS,
				     "that is an alternative name of the device");
	rcu_read_unlock();
	return err;
}

static bool is_wanted(const struct amq_list *list, const struct net_device *dev)
{
	const struct amq_slot *s;

	amq_for_all_slots(s, list)
		if (amq_hook_takes_frames(s->rule->is.hook) && amq_slot_names(s, dev))
			return true;
	return false;
}

static int hook_device(struct amq_hooks *hooks, struct net_device *dev)
{
	struct hooked *h;
	int err;

	list_for_each_entry(h, &hooks->devices, node)
		if (h->ops.dev == dev)
			return 0;
	h = kzalloc(sizeof(*h), GFP_KERNEL_ACCOUNT);
	if (!h)
		return -ENOMEM;
	h->ops = (struct nf_hook_ops){
		.hook		= amq_run_ingress,
		.dev		= dev,
		.priv		= hooks,
		.pf		= NFPROTO_NETDEV,
		.hooknum	= NF_NETDEV_INGRESS,
		/* A flowtable may have any priority. */
		.priority	= INT_MIN,
	};
	err = nf_register_net_hook(dev_net(dev), &h->ops);
	if (err)
		kfree(h);
	else
		list_add(&h->node, &hooks->devices);
	return err;
}

static void unhook_unwanted(struct amq_hooks *hooks, const struct net_device *gone)
{
	struct hooked *h, *next;

	list_for_each_entry_safe(h, next, &hooks->devices, node) {
		if (h->ops.dev != gone && is_wanted(rtnl_dereference(hooks->list), h->ops.dev))
			continue;
		nf_unregister_net_hook(dev_net(h->ops.dev), &h->ops);
		list_del(&h->node);
		/* A dump of the hooks may be reading it. */
		kfree_rcu(h, rcu);
	}
}

static bool has_frame_rules(const struct amq_list *list)
{
	return list->first[AMQ_INGRESS] < list->first[AMQ_STAGES];
}

static int hook_redirected(struct amq_hooks *hooks, struct net *net)
{
	struct nf_hook_ops *ops = hooks->redirected;
	int i, err;

	if (ops->hook)
		return 0;
	for (i = 0; i < ARRAY_SIZE(hooks->redirected); i++)
		ops[i] = (struct nf_hook_ops){
			.hook		= amq_run_redirected,
			.priv		= hooks,
			.pf		= i ? NFPROTO_BRIDGE : NFPROTO_INET,
			.hooknum	= i ? NF_BR_PRE_ROUTING : NF_INET_PRE_ROUTING,
			.priority	= INT_MIN,
		};
	err = nf_register_net_hooks(net, ops, ARRAY_SIZE(hooks->redirected));
	if (err)
		ops->hook = NULL;
	return err;
}

static int hook_for(struct amq_hooks *hooks, const struct amq_list *list, struct net_device *dev)
{
	int err = is_ifb(dev) && has_frame_rules(list) ? hook_redirected(hooks, dev_net(dev)) : 0;

	return !err && is_wanted(list, dev) ? hook_device(hooks, dev) : err;
}

void amq_devices_prune(struct net *net, struct amq_hooks *hooks)
{
	unhook_unwanted(hooks, NULL);
	if (!hooks->redirected->hook || has_frame_rules(rtnl_dereference(hooks->list)))
		return;
	nf_unregister_net_hooks(net, hooks->redirected, ARRAY_SIZE(hooks->redirected));
	hooks->redirected->hook = NULL;
}

/* Gives the device's index to the slots that have its name, and takes it from the others. */
static void name_device(struct amq_list *list, const struct net_device *dev, bool gone)
{
	struct amq_slot *s;

	amq_for_all_slots(s, list) {
		if (!gone && !strncmp(s->rule->is.dev, dev->name, IFNAMSIZ))
			WRITE_ONCE(s->ifindex, dev->ifindex);
		else if (amq_slot_names(s, dev))
			WRITE_ONCE(s->ifindex, AMQ_NO_DEVICE);
	}
}

int amq_devices_open(struct net *net, struct amq_hooks *hooks, struct amq_list *list)
{
	struct net_device *dev;
	int err;

	for_each_netdev(net, dev) {
		name_device(list, dev, false);
		err = hook_for(hooks, list, dev);
		if (err)
			return err;
	}
	return 0;
}

/* A move to another namespace comes as a removal and an arrival. */
int amq_devices_event(struct amq_hooks *hooks, struct net_device *dev, unsigned long event)
{
	bool gone = event == NETDEV_UNREGISTER;
	struct amq_list *list;
	int err = 0;

	if (event != NETDEV_REGISTER && event != NETDEV_CHANGENAME && !gone)
		return 0;
	list = rtnl_dereference(hooks->list);
	name_device(list, dev, gone);
	unhook_unwanted(hooks, gone ? dev : NULL);
	if (!gone)
		err = hook_for(hooks, list, dev);
	/* The error stops a new device or name, but not a move. */
	if (err)
		netdev_err(dev, "amq cannot filter its frames: error %d\n", err);
	return err;
}
