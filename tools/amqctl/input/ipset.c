// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "ip.h"
#include "ipset.h"

/* Finds an option among the words from @p on, outside quoted comments. */
static const char *find_option(const char *p, const char *option)
{
	for (; *p; p = next_word(p)) {
		if (word_is(p, option))
			return p;
		if (*p == '"')
			p = strchr(p + 1, '"') ?: p;
	}
	return NULL;
}

static int check_name(struct ipset *set, const struct lines *in,
		      const char *word)
{
	char name[sizeof(set->name)];

	snprintf(name, sizeof(name), "%.*s", (int)(word_end(word) - word), word);
	if (!set->name[0])
		memcpy(set->name, name, sizeof(name));
	if (strcmp(name, set->name))
		return lines_fail(in,
				  "the file holds several sets, %s and %s; save one with 'ipset save NAME'",
				  set->name, name);
	return 0;
}

static bool is_type(const char *word)
{
	return !strncmp(word, "hash:", 5) || !strncmp(word, "bitmap:", 7) ||
	       !strncmp(word, "list:", 5);
}

static bool read_netmask(struct ipset *set, const char *word)
{
	return scan_decimal(word, IPV6_BITS, &set->netmask) == word_end(word);
}

static int check_create(struct ipset *set, const struct lines *in,
			const char *type)
{
	const char *netmask = find_option(type, "netmask");

	if (!word_is(type, "hash:ip") && !word_is(type, "hash:net") &&
	    !word_is(type, "bitmap:ip"))
		return lines_fail(in,
				  "a set of type %.*s holds more than addresses; only hash:ip, hash:net and bitmap:ip can be read",
				  (int)(word_end(type) - type), type);
	if (find_option(type, "bitmask") ||
	    (netmask && !read_netmask(set, next_word(netmask))))
		return lines_fail(in,
				  "a set with a bitmask cannot be read; give its netmask as a prefix length");
	set->created = true;
	return 0;
}

static int check_add(const struct lines *in, const char *element)
{
	if (*field_end(element) == ',')
		return lines_fail(in,
				  "this is an entry of a compound set type; only hash:ip, hash:net and bitmap:ip can be read");
	if (find_option(element, "nomatch"))
		return lines_fail(in,
				  "nomatch entries cannot be loaded; take them out, and give them to 'amqctl exempt'");
	return 0;
}

enum ipset_line ipset_check(struct ipset *set, const struct lines *in,
			    const char *line)
{
	const char *name, *third;
	struct address address;
	bool create;

	line = skip_blanks(line);
	create = word_is(line, "create");
	if (!create && !word_is(line, "add"))
		return IPSET_OTHER;
	name = next_word(line);
	third = next_word(name);

	if (create) {
		if (!is_type(third))
			return IPSET_OTHER;
		if (check_name(set, in, name) || check_create(set, in, third))
			return IPSET_ERROR;
		return IPSET_CREATE;
	}

	/* The lines of nft and of routers start with "add" too. */
	if (!set->created &&
	    (field_end(name) != word_end(name) || scan_address(name, &address) ||
	     !scan_address(third, &address)))
		return IPSET_OTHER;
	if (check_name(set, in, name) || check_add(in, third))
		return IPSET_ERROR;
	return IPSET_ADD;
}

enum verdict ipset_scan(const struct ipset *set, const char *line,
			struct scanned *out)
{
	const char *element = next_word(next_word(skip_blanks(line)));
	enum verdict verdict = ip_scan(element, out);

	if (verdict == SCAN_FOUND && set->netmask && !out->entry.last)
		ip_widen(out, set->netmask);
	return verdict;
}
