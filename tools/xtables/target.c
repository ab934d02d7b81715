// SPDX-License-Identifier: GPL-2.0
/* -j AMQ */
#include "rule.h"

static const struct option options[] = {
	{ "add-filter", required_argument, NULL, XT_AMQ_ADD },
	{}
};

static void help(void)
{
	puts("AMQ target options:\n"
	     "    --add-filter NAME src|dst|flow\n"
	     "\t\t\t\tadd the packet's key to the filter");
}

static int parse(int op, char **argv, int invert, unsigned int *flags,
		 const void *entry, struct xt_entry_target **target)
{
	if (invert)
		xtables_error(PARAMETER_PROBLEM, "amq: --add-filter cannot be inverted");
	rule_parse((void *)(*target)->data, op, argv);
	*flags = 1;
	return true;
}

static void final_check(unsigned int flags)
{
	if (!flags)
		xtables_error(PARAMETER_PROBLEM, "amq: give --add-filter");
}

static void print(const void *ip, const struct xt_entry_target *target, int numeric)
{
	rule_print((const void *)target->data, "");
}

static void save(const void *ip, const struct xt_entry_target *target)
{
	rule_print((const void *)target->data, "--");
}

static struct xtables_target amq_target = {
	.version	= XTABLES_VERSION,
	.name		= "AMQ",
	.family		= NFPROTO_UNSPEC,
	.size		= RULE_SIZE,
	.userspacesize	= RULE_USER_SIZE,
	.extra_opts	= options,
	.help		= help,
	.parse		= parse,
	.final_check	= final_check,
	.print		= print,
	.save		= save,
};

__attribute__((constructor)) static void register_target(void)
{
	xtables_register_target(&amq_target);
}
