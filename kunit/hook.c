// SPDX-License-Identifier: GPL-2.0
/* The limit on attachments. Tests with live traffic cover what they do. */
#include "fixture.h"
#include "netlink/commands.h"
#include "packet/ruleset.h"

/* Attaches with all that a description can hold. */
static int attach(const struct amq_filter *f, int device)
{
	struct amq_attachment a = {
		.match = AMQ_MATCH_SRC, .action = AMQ_ACTION_MARK,
		.hook = AMQ_HOOK_INGRESS, .invert = true, .log = true,
	};
	struct amq_why why;
	int i;

	strscpy(a.filter, f->name, sizeof(a.filter));
	snprintf(a.dev, sizeof(a.dev), "%015d", device);
	for (i = 0; i < AMQ_MAX_PORT_RANGES; i++)
		a.ports[i] = (struct amq_port_range){ IPPROTO_TCP, 2 * i, 2 * i };
	return amq_ruleset_change(&init_net, &(struct amq_change){ .added = &a, .count = 1 }, &why);
}

static void attachments_stop_at_a_limit_that_a_reply_holds(struct kunit *test)
{
	struct amq_filter *f = release(test, create(test, AMQ_KIND_BLOCK, 16, 1000));
	const struct amq_change none = { .is_whole = true };
	struct sk_buff *skb;
	struct amq_why why;
	size_t size;
	int i;

	for (i = 0; i < AMQ_MAX_ATTACHMENTS; i++)
		KUNIT_EXPECT_EQ(test, attach(f, i), 0);
	KUNIT_EXPECT_EQ(test, attach(f, i), -E2BIG);
	KUNIT_EXPECT_EQ_MSG(test, attach(f, 0), 0, "a replacement needs no room");

	size = amq_nl_attachments_size(&init_net);
	skb = alloc_skb(2 * size, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, skb);
	KUNIT_EXPECT_EQ(test, amq_nl_put_attachments(skb, &init_net, f), 0);
	KUNIT_EXPECT_LE(test, skb->len, size);
	KUNIT_EXPECT_GT(test, skb->len, size / 2);
	kfree_skb(skb);

	KUNIT_EXPECT_EQ(test, amq_ruleset_change(&init_net, &none, &why), 0);
	KUNIT_EXPECT_EQ(test, amq_names_change(&init_net, f->name, NULL, &why), 0);
}

static struct kunit_case hook_cases[] = {
	KUNIT_CASE_SLOW(attachments_stop_at_a_limit_that_a_reply_holds),
	{}
};

static struct kunit_suite hook_suite = {
	.name		= "amq-hook",
	.test_cases	= hook_cases,
};

kunit_test_suite(hook_suite);
