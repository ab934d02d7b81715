// SPDX-License-Identifier: GPL-2.0
/*
 * replace COUNT: replaces the list of attachments so many times. Each list drops the
 * sources of the filter "bad" in another place. One of them drops those of "all", which
 * has everyone, and passes those of "good". The attachment that counts is in them all.
 */
#include "client.h"

#define ATTACHMENT(filter, action, ...) { AMQ_A_ATTACHMENT, .nest = ATTRS(	\
	{ AMQ_ATTACH_A_FILTER, .text = filter }, { AMQ_ATTACH_A_MATCH, AMQ_MATCH_SRC },	\
	{ AMQ_ATTACH_A_ACTION, AMQ_ACTION_##action }, __VA_ARGS__) }
#define AT(hook) { AMQ_ATTACH_A_HOOK, AMQ_HOOK_##hook }
#define COUNTER ATTACHMENT("good", COUNT, AT(POSTROUTING))
#define TRACKED { AMQ_ATTACH_A_SPARE_REPLIES, .data = "" }

int main(int argc, char **argv)
{
	/* The places get earlier, which is when a packet could slip between two lists. */
	const struct attr *const lists[] = {
		ATTRS(ATTACHMENT("bad", DROP, AT(POSTROUTING)), COUNTER),
		ATTRS(ATTACHMENT("all", DROP, TRACKED), COUNTER,
		      ATTACHMENT("good", PASS, AT(PREROUTING))),
		ATTRS(COUNTER, ATTACHMENT("bad", DROP, AT(PREROUTING))),
		ATTRS(ATTACHMENT("bad", DROP, AT(INGRESS), { AMQ_ATTACH_A_DEV, .text = "wan" }),
		      COUNTER),
	};
	struct client *c = client_open();

	check(argc == 2);
	for (int i = 0; i < atoi(argv[1]); i++)
		succeeds(c, ask(c, AMQ_CMD_REPLACE, lists[i % ARRAY_SIZE(lists)]));
	return 0;
}
