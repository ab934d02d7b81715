// SPDX-License-Identifier: GPL-2.0
/* -m amq */
#include "rule.h"

static const struct option options[] = {
	{ "match-filter", required_argument, NULL, XT_AMQ_FOUND },
	{ "first-seen", required_argument, NULL, XT_AMQ_FIRST_SEEN },
	{}
};

static void help(void)
{
	puts("amq match options:\n"
	     "[!] --match-filter NAME src|dst|flow\n"
	     "\t\t\t\tthe packet's key is in the filter\n"
	     "    --first-seen NAME src|dst|flow\n"
	     "\t\t\t\tadd the key, and match if it was new");
}

static int parse(int op, char **argv, int invert, unsigned int *flags,
		 const void *entry, struct xt_entry_match **match)
{
	if (invert && op == XT_AMQ_FIRST_SEEN)
		xtables_error(PARAMETER_PROBLEM, "amq: --first-seen cannot be inverted");
	rule_parse((void *)(*match)->data, invert ? XT_AMQ_NOT_FOUND : op, argv);
	*flags = 1;
	return true;
}

static void final_check(unsigned int flags)
{
	if (!flags)
		xtables_error(PARAMETER_PROBLEM,
			      "amq: give --match-filter or --first-seen");
}

static void print(const void *ip, const struct xt_entry_match *match, int numeric)
{
	fputs(" amq", stdout);
	rule_print((const void *)match->data, "");
}

static void save(const void *ip, const struct xt_entry_match *match)
{
	rule_print((const void *)match->data, "--");
}

static struct xtables_match amq_match = {
	.version	= XTABLES_VERSION,
	.name		= "amq",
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

__attribute__((constructor)) static void register_match(void)
{
	xtables_register_match(&amq_match);
}
