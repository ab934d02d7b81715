// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "amq.h"
#include "message.h"
#include "values.h"

struct unit {
	const char *suffix;
	double factor;
};

int value_word(const char *name, const char *text, const char *const *words,
	       u64 *value)
{
	char choices[256] = "";
	size_t len = 0;

	for (*value = !**words; words[*value]; ++*value) {
		if (!strcasecmp(text, words[*value]))
			return 0;
		len += snprintf(choices + len, sizeof(choices) - len, "%s%s",
				len ? ", " : "", words[*value]);
	}
	return fail("%s '%s' is unknown: choose from %s", name, text, choices);
}

int value_number(const char *name, const char *text, u64 least, u64 most,
		 u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!isdigit((u8)*text) || *end || errno || *value < least || *value > most)
		return fail("%s '%s' is not a whole number from %llu to the limit of %llu",
			    name, text, least, most);
	return 0;
}

/* NAN unless @text is a number and one of the units. */
static double scaled(const char *text, const struct unit *unit)
{
	char *end;
	double number = strtod(text, &end);

	if (!isdigit((u8)*text) && *text != '.')
		return NAN;
	for (; unit->suffix; unit++)
		if (end != text && !strcasecmp(end, unit->suffix))
			return number * unit->factor;
	return NAN;
}

static bool is_whole(double number)
{
	return number >= 1 && !(fabs(number - round(number)) > 0.000001);
}

int value_amount(const char *name, const char *text, u64 most, u64 *value)
{
	static const struct unit units[] = {
		{ "", 1 }, { "k", 1e3 }, { "M", 1e6 }, { "G", 1e9 },
		{ "Ki", 0x1p10 }, { "Mi", 0x1p20 }, { "Gi", 0x1p30 },
		{ "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, {}
	};
	double number = scaled(text, units);

	/* 120.000 is how much of the world writes 120000. */
	if (!is_whole(number) || (strchr(text, '.') && !strpbrk(text, "kKmMgGeE")))
		return fail("%s '%s' is not a whole number above 0, such as 120000, 120k or 10M",
			    name, text);
	if (number > most)
		return fail("%s %s is past the limit of %llu", name, text, most);
	*value = llround(number);
	return 0;
}

static const struct unit times[] = {
	{ "", 1 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 }, {}
};

bool scan_timeout(const char *text, u32 *timeout)
{
	double seconds = scaled(text, times);
	bool valid = !seconds || (is_whole(seconds) && seconds <= AMQ_MAX_LIFETIME);

	if (valid)
		*timeout = lround(seconds);
	return valid;
}

int value_duration(const char *name, const char *text, u64 *value)
{
	double seconds = scaled(text, times);

	if (!is_whole(seconds))
		return fail("%s '%s' is not a whole number of seconds, such as 90s, 10m or 24h",
			    name, text);
	if (seconds > AMQ_MAX_LIFETIME)
		return fail("%s %s is past the limit of 30 days", name, text);
	*value = llround(seconds);
	return 0;
}

int value_over(const char *name, const char *text, u64 *count, u64 *seconds)
{
	const char *slash = strchr(text, '/');
	char number[32], period[32];

	if (!slash || !slash[1] || strlen(text) >= sizeof(number))
		return fail("%s '%s' is not a number of packets in a time, such as 30/m or 100/10s",
			    name, text);
	snprintf(number, sizeof(number), "%.*s", (int)(slash - text), text);
	snprintf(period, sizeof(period), "%s%s", isalpha((u8)slash[1]) ? "1" : "", slash + 1);
	if (value_amount(name, number, AMQ_MAX_OVER, count))
		return -1;
	return value_duration("the period", period, seconds);
}

int value_rate(const char *name, const char *text, u64 *value)
{
	static const struct unit units[] = { { "", 1 }, { "%", 0.01 }, {} };
	double rate = scaled(text, units);

	if (!(rate > 0 && rate < 1))
		return fail("%s '%s' is not a rate above 0 and below 1, such as 0.001, 0.1%% or 1e-3; for no false positives, use --kind exact",
			    name, text);
	if (rate * AMQ_RATE_ONE < 999.5)
		return fail("%s %s is past the limit of 1e-15", name, text);
	*value = llroundl((long double)rate * AMQ_RATE_ONE);
	return 0;
}
