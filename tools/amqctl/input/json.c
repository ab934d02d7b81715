// SPDX-License-Identifier: GPL-2.0
/* JSON and JSON lines. A string that starts with an entry is read as a line is. */
#include <math.h>

#include "reader.h"

#define BETWEEN	" \t,\xef\xbb\xbf"

/* Where entries lie: outside any array, or in one. */
enum { LOOSE = 1, LISTED };

/* An address and its last address or length, spelled as one string in the first's place. */
struct joint {
	const struct value *first;
	char text[ENTRY_TEXT_SIZE];
};

static const char *name_of(const struct reader *r, const struct value *v)
{
	return (char *)r->json.texts.data + v->name;
}

static const char *text_of(const struct reader *r, const struct value *v)
{
	return v->type == VALUE_STRING ? (char *)r->json.texts.data + v->text : "";
}

static double number_of(const struct reader *r, const struct value *v)
{
	return v->type == VALUE_NUMBER ? strtod((char *)r->json.texts.data + v->text, NULL) : 0;
}

static bool has_member(const struct reader *r, struct value *object, const char *name)
{
	for (struct value *v = object + 1; v < value_after(object); v = value_after(v))
		if (!strcmp(name_of(r, v), name))
			return true;
	return false;
}

static bool is_address(const struct reader *r, const struct value *v, struct scanned *key)
{
	const char *text = text_of(r, v);

	return scan_ip(text, key) == SCAN_FOUND && key->bare && !text[key->entry.text_len];
}

static bool allows(const struct reader *r, const struct value *v)
{
	const char *text = text_of(r, v);

	if (v->type == VALUE_TRUE || v->type == VALUE_FALSE)
		return v->senses & (v->type == VALUE_TRUE ? ALLOWING : LISTING);
	return is_letter(*text) && senses(text, strchr(text, '\0')) & (ALLOWING | UNDOING) &&
	       (*text >= 'a' || !(v->senses & NAMES_LABEL));
}

static int join(struct reader *r, const struct value *first, struct value *second, bool range,
		struct joint *joint)
{
	const char *text = text_of(r, second) + (*text_of(r, second) == '/');
	unsigned int bits = 999;
	struct scanned key;

	if (second->type == VALUE_NUMBER)
		bits = MIN(fabs(number_of(r, second)), bits);
	if (*text && scan_decimal(text, 999, &bits) != strchr(text, '\0'))
		bits = ip_mask_len(text);
	if (!is_address(r, first, &key) || (!range && bits > 8 * key.entry.len))
		return 0;
	r->in.text = text_of(r, first);
	if (!range && !ip_widen(&key, bits))
		return lines_fail(&r->in, "the length or mask beside this address does not suit it; pick the entries with jq");
	if (range)
		snprintf(joint->text, sizeof(joint->text), "%s-%.46s", text_of(r, first), text);
	else
		snprintf(joint->text, sizeof(joint->text), "%s/%u", text_of(r, first), bits);
	joint->first = first;
	second->text = *text ? 0 : second->text;
	return 0;
}

/* Acts on what the two items of an array say of each other, if the first is an address. */
static int relate_pair(struct reader *r, struct value *pair, const struct value *outer,
		       struct joint *joint)
{
	struct value *first = pair + 1, *second = pair + 2;
	bool item = outer && outer->type == VALUE_ARRAY;
	struct scanned key;
	double bits;

	if (pair->size < 3 || !is_address(r, first, &key) || pair->size != 2 + second->size)
		return 0;
	r->allowing |= allows(r, second);
	bits = number_of(r, second);
	if (bits >= 8 && bits < 8 * key.entry.len && ip_widen(&key, bits))
		return join(r, first, second, false, joint);
	if (item ? outer->senses & NAMES_RANGE : !strcmp(name_of(r, pair), "range"))
		return scan_ip(text_of(r, second), &key) && key.bare ?
		       join(r, first, second, true, joint) : 0;
	if (!item || r->options->column.all || !is_address(r, second, &key))
		return 0;
	r->in.text = text_of(r, first);
	return lines_fail(&r->in, "a pair of addresses may be a range; pick the entries with jq");
}

/* Refuses what nft's members say that a filter cannot hold. */
static int check_member(struct reader *r, struct value *object, const struct value *v)
{
	const char *name = name_of(r, v);

	r->in.text = name;
	if ((*name == 'c' && !strcmp(name, "concat")) ||
	    (*text_of(r, v) == '!' && !strcmp(text_of(r, v), "!=")))
		return lines_fail(&r->in, "compound and negated entries cannot be read; give exceptions to 'amqctl exempt'");
	if (v->senses & NAMES_LENGTH && v->type != VALUE_NUMBER && !strcmp(name, "len") &&
	    has_member(r, object, "addr"))
		return lines_fail(&r->in, "the prefix length is no number");
	if (*name == 'e' && !strcmp(name, "elem") && has_member(r, object, "table") && r->set[0]++)
		return lines_fail(&r->in, SEVERAL_SETS);
	return 0;
}

/* Acts on what the members of an object say of each other. */
static int relate(struct reader *r, struct value *object, struct joint *joint)
{
	struct value *first = NULL, *last = NULL, *length = NULL, *address = NULL;
	unsigned int names = 0;
	struct scanned key;

	for (struct value *v = object + 1; v < value_after(object); v = value_after(v)) {
		if (check_member(r, object, v))
			return -1;
		r->expiring |= v->senses & TIMEOUT &&
			       (number_of(r, v) > 0 || is_duration(text_of(r, v)));
		r->allowing |= allows(r, v) && !resembles_address(name_of(r, v), NULL);
		names |= v->senses;
	}
	if (!(names & (NAMES_FIRST | NAMES_LENGTH | NAMES_MASK)))
		return 0;
	for (struct value *v = object + 1; v < value_after(object); v = value_after(v)) {
		if (is_address(r, v, &key))
			*(v->senses & NAMES_LAST ? &last : v->senses & NAMES_FIRST ? &first :
			  v->senses & NAMES_MASK && ip_mask_len(text_of(r, v)) > 0 ?
			  &length : &address) = v;
		else if ((v->type == VALUE_NUMBER || !length) && v->senses & NAMES_LENGTH)
			length = v;
	}
	if (first && last)
		return join(r, first, last, true, joint);
	return address && length ? join(r, address, length, false, joint) : 0;
}

static int walk(struct reader *r, struct value *v, const struct value *outer, const char *text,
		int place);

/* Returns where the entries inside an array or object lie, or -1. */
static int walk_inside(struct reader *r, struct value *outer, const struct joint *joint, int place)
{
	int all = 0, strings = 0;

	place = outer->type == VALUE_ARRAY ? LISTED : place;
	for (struct value *v = outer + 1; v < value_after(outer); v = value_after(v)) {
		const char *text = v == joint->first ? joint->text : text_of(r, v);
		int family, found = walk(r, v, outer, text, place);

		if (found < 0)
			return -1;
		if (found && outer->type == VALUE_OBJECT && !r->options->column.all) {
			family = (v->type == VALUE_STRING) << !strchr(text, '.');
			r->in.text = name_of(r, v);
			if (all && ((all | found) == (LOOSE | LISTED) || !family != !strings ||
				    strings & family))
				return lines_fail(&r->in, "this member and another both hold addresses; pick the entries with jq");
			strings |= family;
		}
		all |= found;
	}
	return all;
}

/* Returns where the entries of @v lie, or -1. A string is read as @text. */
static int walk(struct reader *r, struct value *v, const struct value *outer, const char *text,
		int place)
{
	bool allowing = r->allowing, expiring = r->expiring;
	struct joint joint;
	size_t before;
	int found = 0;

	if (v->type != VALUE_ARRAY && v->senses & NAMES_REMARK)
		return 0;
	r->allowing |= v->senses & (ALLOWING | UNDOING) || allows(r, v);
	joint.first = NULL;
	if (v->type == VALUE_ARRAY)
		found = relate_pair(r, v, outer, &joint);
	else if (v->type == VALUE_OBJECT)
		found = relate(r, v, &joint);
	if (found || list_read_string(r, name_of(r, v)))
		return -1;
	before = r->stats->entries;
	if (v->type == VALUE_STRING)
		found = list_read_string(r, text) ?: r->stats->entries > before ? place : 0;
	else
		found = walk_inside(r, v, &joint, place);
	r->allowing = allowing;
	r->expiring = expiring;
	return found;
}

/* Returns 1 if a document came next, and 0 if something else does. */
int json_read(struct reader *r)
{
	struct lines *in = &r->in;
	const char *p = lines_ahead(in, 1024) ? in->next : "";
	struct value *root;
	int found;

	if (one_of(*p, " \t,") || *p & 0x80)
		p += strspn(p, BETWEEN);
	if ((*p != '{' && *p != '[') || !strchr(*p == '{' ? "\"}" : "\"{[]", *skip_blanks(p + 1)))
		return 0;
	in->next += p - in->next;
	root = document_read(&r->json, in);
	if (!root)
		return -1;
	in->number++;
	found = walk(r, root, NULL, "", LOOSE);
	in->number--;
	return found < 0 ? -1 : 1;
}
