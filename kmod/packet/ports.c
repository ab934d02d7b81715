// SPDX-License-Identifier: GPL-2.0
/*
 * Netfilter's ingress hook belongs to a device, and an attachment has only a name.
 * A port is a device that is hooked because it has such a name now.
 */
#include "hooks.h"

struct port {
	struct list_head node;
	struct nf_hook_ops ops;
	struct rcu_head rcu;
};

static bool is_wanted(const struct amq_hooks *hooks, const struct net_device *dev)
{
	const struct amq_attachment *a;

	lockdep_assert_held(&hooks->mutex);
	list_for_each_entry(a, &hooks->lists[AMQ_HOOK_INGRESS], node)
		if (amq_attachment_names(a, dev))
			return true;
	return false;
}

static int open_port(struct amq_hooks *hooks, struct net_device *dev)
{
	struct port *port;
	int err;

	lockdep_assert_held(&hooks->mutex);
	list_for_each_entry(port, &hooks->ports, node)
		if (port->ops.dev == dev)
			return 0;

	port = kzalloc(sizeof(*port), GFP_KERNEL_ACCOUNT);
	if (!port)
		return -ENOMEM;
	port->ops = (struct nf_hook_ops){
		.hook		= amq_run_ingress,
		.dev		= dev,
		.priv		= hooks,
		.pf		= NFPROTO_NETDEV,
		.hooknum	= NF_NETDEV_INGRESS,
		/* A flowtable may have any priority. */
		.priority	= INT_MIN,
	};
	err = nf_register_net_hook(dev_net(dev), &port->ops);
	if (err)
		kfree(port);
	else
		list_add(&port->node, &hooks->ports);
	return err;
}

/* Closes the ports that no attachment names, and that of @gone. */
static void close_ports(struct net *net, const struct net_device *gone)
{
	struct amq_hooks *hooks = amq_hooks_of(net);
	struct port *port, *next;

	list_for_each_entry_safe(port, next, &hooks->ports, node) {
		if (port->ops.dev != gone && is_wanted(hooks, port->ops.dev))
			continue;
		nf_unregister_net_hook(net, &port->ops);
		list_del(&port->node);
		/* A dump of the hooks may be reading it. */
		kfree_rcu(port, rcu);
	}
}

/*
 * This needs no RTNL. A device loses its name before its notifiers run, and ours then
 * waits for the mutex. So a device that is found here is still to be announced as gone.
 */
int amq_port_open(struct net *net, const char *name)
{
	struct net_device *dev = dev_get_by_name(net, name);
	int err;

	if (!dev)
		return 0;
	err = open_port(amq_hooks_of(net), dev);
	dev_put(dev);
	return err;
}

void amq_ports_prune(struct net *net)
{
	close_ports(net, NULL);
}

/* A move to another namespace comes as a removal and an arrival. */
static int on_device(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *dev = netdev_notifier_info_to_dev(info);
	struct amq_hooks *hooks = amq_hooks_of(dev_net(dev));
	int err = 0;

	if (event != NETDEV_REGISTER && event != NETDEV_CHANGENAME && event != NETDEV_UNREGISTER)
		return NOTIFY_DONE;

	mutex_lock(&hooks->mutex);
	close_ports(dev_net(dev), event == NETDEV_UNREGISTER ? dev : NULL);
	if (event != NETDEV_UNREGISTER && is_wanted(hooks, dev))
		err = open_port(hooks, dev);
	mutex_unlock(&hooks->mutex);

	/* The error stops a new device or name, but not a move. */
	if (err)
		netdev_err(dev, "amq cannot filter its ingress: error %d\n", err);
	return notifier_from_errno(err);
}

static struct notifier_block notifier = {
	.notifier_call = on_device,
};

int __init amq_ports_init(void)
{
	return register_netdevice_notifier(&notifier);
}

void amq_ports_exit(void)
{
	unregister_netdevice_notifier(&notifier);
}
