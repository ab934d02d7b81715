// SPDX-License-Identifier: GPL-2.0
/* The text of a rule: an option, a filter's name, and src, dst or flow. */
#include <string.h>

#include "rule.h"

static const char *const options[] = {
	[XT_AMQ_FOUND]		= "match-filter",
	[XT_AMQ_NOT_FOUND]	= "match-filter",
	[XT_AMQ_FIRST_SEEN]	= "first-seen",
	[XT_AMQ_ADD]		= "add-filter",
};

static const char *const matches[] = {
	[AMQ_MATCH_SRC]		= "src",
	[AMQ_MATCH_DST]		= "dst",
	[AMQ_MATCH_FLOW]	= "flow",
};

static void parse_name(struct xt_amq_info *info, const char *name)
{
	const unsigned char *p = (const unsigned char *)name;

	if (strlen(name) > AMQ_MAX_NAME_LEN)
		xtables_error(PARAMETER_PROBLEM,
			      "amq: the name is past the limit of %d bytes",
			      AMQ_MAX_NAME_LEN);
	while (amq_name_allows(*p))
		p++;
	if (*p || !*name)
		xtables_error(PARAMETER_PROBLEM,
			      "amq: a name is printable ASCII, without spaces or slashes");
	strcpy(info->name, name);
}

void rule_parse(struct xt_amq_info *info, enum xt_amq_op op, char **argv)
{
	/* getopt knows of one argument to an option, so we take the second. */
	const char *word = argv[optind] ? argv[optind++] : "";

	if (info->op)
		xtables_error(PARAMETER_PROBLEM,
			      "amq: --%s cannot follow --%s; name one filter at a time",
			      options[op], options[info->op]);
	info->op = op;
	parse_name(info, optarg);
	for (int match = AMQ_MATCH_SRC; match <= AMQ_MATCH_FLOW; match++)
		if (!strcmp(word, matches[match]))
			info->match = match;
	if (!info->match)
		xtables_error(PARAMETER_PROBLEM,
			      "amq: --%s takes a name and then src, dst or flow",
			      options[op]);
	filter_check(info);
}

void rule_print(const struct xt_amq_info *info, const char *dashes)
{
	printf("%s %s%s", info->op == XT_AMQ_NOT_FOUND ? " !" : "", dashes,
	       options[info->op]);
	xtables_save_string(info->name);
	printf(" %s", matches[info->match]);
}
