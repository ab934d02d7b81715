// SPDX-License-Identifier: GPL-2.0
/* The module xt_amq. It needs no more of amq than any other module can have. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>
#include <linux/netfilter/x_tables.h>

#include "include/amq.h"
#include "uapi/xt_amq.h"

static bool amq_mt(const struct sk_buff *skb, struct xt_action_param *par)
{
	const struct xt_amq_info *info = par->matchinfo;
	int found = info->op == XT_AMQ_FIRST_SEEN ?
		    amq_test_and_add_skb(info->amq, skb, info->match) :
		    amq_contains_skb(info->amq, skb, info->match);

	if (likely(found >= 0))
		return info->op == XT_AMQ_FOUND ? found : !found;
	/*
	 * With no key, matching would let the packet through "! ... -j ACCEPT",
	 * and not matching through "! ... -j DROP". One that hides its flow
	 * would get past any rule, and then be reassembled.
	 */
	if (info->op == XT_AMQ_NOT_FOUND || found == -EPROTO)
		par->hotdrop = true;
	return false;
}

static unsigned int amq_tg(struct sk_buff *skb, const struct xt_action_param *par)
{
	const struct xt_amq_info *info = par->targinfo;

	/* Unlike a plain add, this takes no lock for a key that is there. */
	amq_test_and_add_skb(info->amq, skb, info->match);
	return XT_CONTINUE;
}

static int hold_filter(struct net *net, struct xt_amq_info *info)
{
	enum amq_key_type type = amq_match_key_type(info->match);
	size_t len = strnlen(info->name, sizeof(info->name));
	struct amq *amq;

	if (!type || len == sizeof(info->name))
		return -EINVAL;
	amq = amq_get(net, info->name, type, AMQ_FOR_RULE |
		      (info->op == XT_AMQ_FIRST_SEEN ? AMQ_PACKET_WRITE :
		       info->op == XT_AMQ_ADD ? AMQ_PACKET_ADD : 0));
	if (!IS_ERR(amq)) {
		info->amq = amq;
		return 0;
	}
	if (PTR_ERR(amq) == -ENOMEM)
		return -ENOMEM;

	/* For EINVAL, and for no other error, iptables points to the log. */
	pr_info_ratelimited("filter %*pE %s\n", (int)len, info->name,
			    PTR_ERR(amq) == -ENOENT ? "does not exist" :
			    PTR_ERR(amq) == -EPROTOTYPE ? "has another type of key" :
			    "is of a kind that packets cannot add to");
	return -EINVAL;
}

static int amq_mt_check(const struct xt_mtchk_param *par)
{
	struct xt_amq_info *info = par->matchinfo;

	if (info->op < XT_AMQ_FOUND || info->op > XT_AMQ_FIRST_SEEN)
		return -EINVAL;
	return hold_filter(par->net, info);
}

static int amq_tg_check(const struct xt_tgchk_param *par)
{
	struct xt_amq_info *info = par->targinfo;

	return info->op == XT_AMQ_ADD ? hold_filter(par->net, info) : -EINVAL;
}

static void amq_mt_destroy(const struct xt_mtdtor_param *par)
{
	const struct xt_amq_info *info = par->matchinfo;

	amq_put(info->amq);
}

static void amq_tg_destroy(const struct xt_tgdtor_param *par)
{
	const struct xt_amq_info *info = par->targinfo;

	amq_put(info->amq);
}

#define AMQ_MATCH(nfproto) {					\
	.name		= "amq",				\
	.family		= nfproto,				\
	.match		= amq_mt,				\
	.checkentry	= amq_mt_check,				\
	.destroy	= amq_mt_destroy,			\
	.matchsize	= sizeof(struct xt_amq_info),		\
	.usersize	= offsetof(struct xt_amq_info, amq),	\
	.me		= THIS_MODULE,				\
}

#define AMQ_TARGET(nfproto) {					\
	.name		= "AMQ",				\
	.family		= nfproto,				\
	.target		= amq_tg,				\
	.checkentry	= amq_tg_check,				\
	.destroy	= amq_tg_destroy,			\
	.targetsize	= sizeof(struct xt_amq_info),		\
	.usersize	= offsetof(struct xt_amq_info, amq),	\
	.me		= THIS_MODULE,				\
}

/* Not NFPROTO_UNSPEC, which would offer them to ebtables and arptables. */
static struct xt_match matches[] __read_mostly = {
	AMQ_MATCH(NFPROTO_IPV4),
	AMQ_MATCH(NFPROTO_IPV6),
};

static struct xt_target targets[] __read_mostly = {
	AMQ_TARGET(NFPROTO_IPV4),
	AMQ_TARGET(NFPROTO_IPV6),
};

static int __init xt_amq_init(void)
{
	int err = xt_register_matches(matches, ARRAY_SIZE(matches));

	if (err)
		return err;
	err = xt_register_targets(targets, ARRAY_SIZE(targets));
	if (err)
		xt_unregister_matches(matches, ARRAY_SIZE(matches));
	return err;
}

static void __exit xt_amq_exit(void)
{
	xt_unregister_targets(targets, ARRAY_SIZE(targets));
	xt_unregister_matches(matches, ARRAY_SIZE(matches));
}

module_init(xt_amq_init);
module_exit(xt_amq_exit);

MODULE_DESCRIPTION("Xtables: match packets against amq filters, and add to them");
MODULE_LICENSE("GPL");
MODULE_ALIAS("ipt_amq");
MODULE_ALIAS("ip6t_amq");
MODULE_ALIAS("ipt_AMQ");
MODULE_ALIAS("ip6t_AMQ");
