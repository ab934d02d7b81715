// SPDX-License-Identifier: GPL-2.0
/* Messages in ipset's form. Their arguments may be users' text. */
#include <stdarg.h>

#include "ipset.h"

/* @status is 0 for what is no error. */
static __attribute__((format(printf, 3, 0))) void
report(struct ipset *s, int status, const char *fmt, va_list args)
{
	char text[1024];

	s->reported |= !!status;
	if (s->opts.quiet)
		return;
	vsnprintf(text, sizeof(text), fmt, args);
	progress_end();
	fflush(stdout);
	if (status)
		fputs(IPSET_VERSION ": ", stderr);
	if (status == IPSET_FAILED && s->line && !s->interactive)
		fprintf(stderr, "Error in line %zu: ", s->line);
	put_escaped(stderr, text, strlen(text));
	fputc('\n', stderr);
}

/* The lines before this one go first, and an error of theirs is the one that counts. */
int ipset_fail(struct ipset *s, const char *fmt, ...)
{
	va_list args;

	if (ipset_send(s))
		return IPSET_FAILED;
	va_start(args, fmt);
	report(s, IPSET_FAILED, fmt, args);
	va_end(args);
	return IPSET_FAILED;
}

int ipset_misuse(struct ipset *s, const char *fmt, ...)
{
	va_list args;

	if (ipset_send(s))
		return IPSET_FAILED;
	va_start(args, fmt);
	report(s, IPSET_MISUSED, fmt, args);
	va_end(args);
	ipset_say(s, "Try `ipset help' for more information.");
	return IPSET_MISUSED;
}

void ipset_say(struct ipset *s, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(s, 0, fmt, args);
	va_end(args);
}
