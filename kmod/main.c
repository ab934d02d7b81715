// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <net/genetlink.h>

#include "core/names.h"
#include "netlink/family.h"
#include "packet/ruleset.h"
#include "version.h"

static int __init amq_init(void)
{
	int err;

	amq_tables_init();
	err = amq_names_init();
	if (err)
		return err;
	err = amq_ruleset_init();
	if (err)
		goto exit_names;
	err = amq_netlink_init();
	if (err)
		goto exit_ruleset;
	return 0;

exit_ruleset:
	amq_ruleset_exit();
exit_names:
	amq_names_exit();
	return err;
}

static void __exit amq_exit(void)
{
	amq_netlink_exit();
	amq_ruleset_exit();
	amq_names_exit();
	/* Edits leave ranges to callbacks. */
	rcu_barrier();
}

module_init(amq_init);
module_exit(amq_exit);

MODULE_DESCRIPTION("Membership filters for packets and flows");
MODULE_VERSION(AMQ_VERSION);
MODULE_LICENSE("GPL");
MODULE_ALIAS_GENL_FAMILY(AMQ_GENL_NAME);
