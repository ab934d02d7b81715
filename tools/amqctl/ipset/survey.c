// SPDX-License-Identifier: GPL-2.0
/* Names what a restore file asks for that amq lacks, once for each set. */
#include "input/address.h"
#include "survey.h"

static void lacks(struct ipset *s, struct survey *survey, const char *set, const char *what)
{
	char text[512];

	snprintf(text, sizeof(text), "set %.200s: amq does not support %s", set, what);
	if (json_object_get(survey->said, text))
		return;
	ipset_fail(s, "%s", text);
	survey->failed = true;
	json_object_set_new_nocheck(survey->said, text, json_true());
}

static bool is_mapped(const char *element)
{
	struct address address;
	struct scanned ip;

	return scan_address(element, &address) && address.colons &&
	       scan_ip(element, &ip) == SCAN_FOUND && ip.entry.len == IPV4_LEN;
}

void survey_line(struct ipset *s, struct survey *survey, char **args, bool creates)
{
	const char *set = args[0];
	char what[256];

	if (strchr(set, '/') && set[strspn(set, ".")] != '/')
		lacks(s, survey, set, "a slash in the name");
	if (creates && !ipset_type_named(args[1])) {
		snprintf(what, sizeof(what), "the type %.100s, only hash:ip and hash:net", args[1]);
		lacks(s, survey, set, what);
	}
	if (!creates && is_mapped(args[1]))
		lacks(s, survey, set, "mapped addresses; put them in an inet set, as IPv4");
	for (args += 2; *args; args++) {
		const char *name = *args + strspn(*args, "-"), *hint = ipset_lacked_option(name);

		if (!hint)
			continue;
		snprintf(what, sizeof(what), "`%s'%s", name, hint);
		lacks(s, survey, set, what);
		/* A comment's text is no option. */
		args += !creates && !strcmp(name, "comment") && args[1];
	}
}
