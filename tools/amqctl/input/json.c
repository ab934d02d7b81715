// SPDX-License-Identifier: GPL-2.0
/* JSON and JSON lines. A string that starts with an entry is read as a line is. */
#include <jansson.h>
#include <math.h>

#include "reader.h"

#define FLAGS	(JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES)
#define LENGTHS	" len length plen prefix prefixlen masklen mask netmask cidr bits wildcard "
#define BETWEEN	" \t,\xef\xbb\xbf"
#define text_of(value) (json_string_value(value) ?: "")

/* Where entries lie: outside any array, or in one. */
enum { LOOSE = 1, LISTED };

/* jansson takes up to 200 bytes for a value, so the limits fit 1 GiB. */
static size_t feed(void *out, size_t size, void *ctx)
{
	struct lines *in = ctx;
	size_t len = 0;

	if (in->limited && !in->failed && (in->json_values > 3000000 || in->json_bytes > 128 << 20))
		lines_past_limit(in, "3,000,000 values or 128 MiB of JSON");
	size = lines_ahead(in, 1) ? MIN(size, (size_t)(in->end - in->next)) : 0;
	/* A piece stops before a line end, so what jansson leaves of it holds none. */
	in->number += size && *in->next == '\n';
	for (; len < size && (!len || *in->next != '\n'); ((char *)out)[len++] = *in->next++)
		in->json_values += *in->next == ',' || *in->next == '[' || *in->next == '{';
	in->json_bytes += len;
	return len;
}

static bool is_address(json_t *value, struct scanned *key)
{
	return scan_ip(text_of(value), key) == SCAN_FOUND && key->bare &&
	       key->entry.text_len == json_string_length(value);
}

/* Whether some word of a member's name, such as "startIp" or "ip_from", is among @words. */
static bool named(const char *name, const char *words)
{
	for (const char *end; *name; name = end) {
		for (end = name + 1; is_letter(*name) && *end >= 'a' && *end <= 'z';)
			end++;
		if (among(name, end, words))
			return true;
	}
	return false;
}

static bool allows(const char *name, json_t *value)
{
	if (json_is_boolean(value))
		return named(name, json_is_true(value) ? ALLOWING : LISTING);
	return among(text_of(value), strchr(text_of(value), '\0'), ALLOWING UNDOING) &&
	       (*text_of(value) >= 'a' || !named(name, " category name "));
}

/* Spells an address and its last address or length as one string, in the first's place. */
static int join(struct reader *r, json_t *first, json_t *second, bool range)
{
	const char *text = text_of(second) + (*text_of(second) == '/');
	unsigned int bits = json_is_number(second) ? MIN(fabs(json_real_value(second)), 999) : 999;
	struct scanned key;
	char both[ENTRY_TEXT_SIZE];

	if (*text && scan_decimal(text, 999, &bits) != strchr(text, '\0'))
		bits = ip_mask_len(text);
	if (!is_address(first, &key) || (!range && bits > 8 * key.entry.len))
		return 0;
	r->in.text = text_of(first);
	if (!range && !ip_widen(&key, bits))
		return lines_fail(&r->in, "the length or mask beside this address does not suit it; pick the entries with jq");
	snprintf(both, sizeof(both), range ? "%s-" : "%s/%u", text_of(first), bits);
	strncat(both, range ? text : "", INET6_ADDRSTRLEN);
	return json_string_set(first, both) || (*text && json_string_set(second, "")) ?
	       fail("out of memory") : 0;
}

/* Acts on what the members of an object, or the two of a pair, say of each other. */
static int relate(struct reader *r, json_t *node, const char *name)
{
	json_t *value, *first = NULL, *last = NULL, *length = NULL;
	json_t *address = json_array_get(node, 0), *second = json_array_get(node, 1);
	double bits = json_real_value(second);
	struct scanned key;

	if (json_array_size(node) == 2 && is_address(address, &key)) {
		r->allowing |= allows("", second);
		if (bits >= 8 && bits < 8 * key.entry.len && ip_widen(&key, bits))
			return join(r, address, second, false);
		if (is_address(second, &key) && *name == '-' && !r->options->column.all)
			return lines_fail(&r->in, "a pair of addresses may be a range; pick the entries with jq");
		if (key.bare && (!*name || !strcmp(name, "range")))
			return join(r, address, second, true);
	}
	json_object_foreach(node, name, value) {
		r->in.text = name;
		if (!strcmp(name, "concat") || !strcmp(text_of(value), "!="))
			return lines_fail(&r->in, "compound and negated entries cannot be read; give exceptions to 'amqctl exempt'");
		if (!strcmp(name, "len") && json_object_get(node, "addr") && !json_is_real(value))
			return lines_fail(&r->in, "the prefix length is no number");
		if (!strcmp(name, "elem") && json_object_get(node, "table") && r->set[0]++)
			return lines_fail(&r->in, SEVERAL_SETS);
		r->expiring |= (json_real_value(value) > 0 || is_duration(text_of(value))) &&
			       named(name, TIMEOUTS);
		r->allowing |= allows(name, value) && !resembles_address(name, NULL);
		if (is_address(value, &key))
			*(named(name, " end last max high ") ? &last :
			  named(name, " start first begin min low ") ? &first :
			  ip_mask_len(text_of(value)) > 0 && named(name, " mask netmask subnet ") ?
			  &length : &address) = value;
		else if ((json_is_real(value) || !length) && named(name, LENGTHS))
			length = value;
	}
	return first && last ? join(r, first, last, true) : join(r, address, length, false);
}

/* Returns where the entries below @node lie, or -1. Items are named "" among ranges, else "-". */
static int walk(struct reader *r, json_t *node, const char *name, int place)
{
	const char *item = named(name, " range ranges ") ? "" : "-";
	int all, strings = 0, allowing = r->allowing, expiring = r->expiring;
	size_t before;
	json_t *value;

	if (!json_is_array(node) && named(name, " comment note description version "))
		return 0;
	r->allowing |= named(name, ALLOWING UNDOING) || allows(name, node);
	all = relate(r, node, name) ?: list_read_string(r, name);
	before = r->stats->entries;
	if (!all && json_is_string(node))
		all = list_read_string(r, text_of(node)) ?: r->stats->entries > before ? place : 0;
	for (size_t i = 0; all >= 0 && i < json_array_size(node); i++)
		all |= walk(r, json_array_get(node, i), item, LISTED);
	json_object_foreach(node, name, value) {
		int family = json_is_string(value) << !strchr(text_of(value), '.');
		int found = all < 0 ? -1 : walk(r, value, name, place);

		r->in.text = name;
		if (found > 0 && all && !r->options->column.all &&
		    ((all | found) == (LOOSE | LISTED) || !family != !strings || strings & family))
			return lines_fail(&r->in, "this member and another both hold addresses; pick the entries with jq");
		strings |= found > 0 ? family : 0;
		all |= found;
	}
	r->allowing = allowing;
	r->expiring = expiring;
	return all;
}

/* Returns 1 if a document came next, and 0 if something else does. */
int json_read(struct reader *r)
{
	struct lines *in = &r->in;
	const char *p = lines_ahead(in, 1024) ? in->next + strspn(in->next, BETWEEN) : "";
	json_error_t error;
	json_t *root;
	int found;

	if ((*p != '{' && *p != '[') || !strchr(*p == '{' ? "\"}" : "\"{[]", *skip_blanks(p + 1)))
		return 0;
	in->next += p - in->next;
	in->json_bytes = 0;
	in->json_values = 0;
	root = json_load_callback(feed, in, FLAGS, &error);
	in->number++;
	if (!root)
		return in->failed ? -1 : fail("%s:%zu: the JSON is cut off or damaged: %s",
					      in->name, in->number, error.text);
	in->next -= (unsigned int)(in->json_bytes - error.position);
	found = walk(r, root, "root", LOOSE);
	in->number--;
	json_decref(root);
	return found < 0 ? -1 : 1;
}
