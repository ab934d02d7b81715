// SPDX-License-Identifier: GPL-2.0
/*
 * jansson allocates every value, and takes longer over a feed than all the rest of
 * a load. So it only decodes the strings that are not plain ASCII.
 */
#include <jansson.h>

#include "reader.h"

#define MAX_DEPTH	2048
#define MAX_PIPED	(128 << 20)
/* So much is read ahead, that a number does not straddle the end of the buffer. */
#define MAX_NUMBER	512
#define FEW_MEMBERS	16

struct parser {
	struct document *doc;
	struct lines *in;
	size_t count, blanks;
};

static int malformed(const struct parser *ps, const char *why)
{
	const struct lines *in = ps->in;

	if (in->failed)
		return -1;
	return fail("%s:%zu: the JSON is cut off or damaged: %s", in->name, in->number + 1, why);
}

static struct value *value_at(const struct parser *ps, size_t index)
{
	return (struct value *)ps->doc->values.data + index;
}

/* Moves to the next token, and returns its first character, or NUL at the end. */
static inline char peek(struct parser *ps)
{
	struct lines *in = ps->in;

	for (;;) {
		if (*in->next > ' ')
			return *in->next;
		if (in->next == in->end && !lines_ahead(in, 1))
			return '\0';
		if (!*in->next || !one_of(*in->next, " \t\r\n"))
			return *in->next;
		in->number += *in->next++ == '\n';
		if (++ps->blanks > MAX_PIPED && in->limited && !in->failed)
			lines_past_limit(in, "128 MiB of JSON");
	}
}

static int keep(struct parser *ps, const char *text, size_t len, uint32_t *place)
{
	struct buffer *texts = &ps->doc->texts;

	if (ps->in->limited && texts->size + len > MAX_PIPED)
		return lines_past_limit(ps->in, "128 MiB of JSON");
	if (texts->size + len >= UINT32_MAX)
		return fail("%s is past the limit of 4 GiB of JSON; split it", ps->in->name);
	buffer_reserve(texts, len + 1);
	*place = texts->size;
	*(char *)mempcpy(texts->data + texts->size, text, len) = '\0';
	texts->size += len + 1;
	return 0;
}

static int keep_decoded(struct parser *ps, const char *quoted, size_t len, uint32_t *place)
{
	json_error_t error;
	json_auto_t *string = json_loadb(quoted, len, JSON_DECODE_ANY, &error);

	if (!string)
		return malformed(ps, error.text);
	return keep(ps, json_string_value(string), json_string_length(string), place);
}

static int parse_string(struct parser *ps, uint32_t *place)
{
	struct lines *in = ps->in;
	bool plain = true;
	size_t len = 1;

	for (;;) {
		const char *p = in->next + len;

		while ((signed char)*p >= ' ' && *p != '"' && *p != '\\')
			p++;
		len = p - in->next;
		if (*p == '"')
			break;
		if (len > LINES_MAX_LEN - 2)
			return malformed(ps, "a string is longer than a line may be");
		if (p + 1 >= in->end && lines_ahead(in, len + 2) < len + 2)
			return malformed(ps, "a string is left open");
		p = in->next + len;
		if (*p == '\\' || (signed char)*p < ' ') {
			if ((unsigned char)*p < ' ')
				return malformed(ps, "a string holds a line end or control character");
			plain = false;
			len += 1 + (*p == '\\');
		}
	}
	in->next += len + 1;
	if (plain)
		return keep(ps, in->next - len, len - 1, place);
	return keep_decoded(ps, in->next - len - 1, len + 1, place);
}

static const char *skip_digits(const char *p)
{
	return is_digit(*p) ? skip(p, DIGITS) : NULL;
}

static const char *skip_number(const char *p)
{
	p += *p == '-';
	p = *p == '0' ? p + 1 : skip_digits(p);
	if (p && *p == '.')
		p = skip_digits(p + 1);
	if (p && (*p | 0x20) == 'e')
		p = skip_digits(p + 1 + (p[1] == '+' || p[1] == '-'));
	return p;
}

static int parse_scalar(struct parser *ps, struct value *v)
{
	static const char *const words[] = { "null", "false", "true" };
	const char *p = lines_ahead(ps->in, MAX_NUMBER) ? ps->in->next : "", *end = skip_number(p);

	if (end) {
		v->type = VALUE_NUMBER;
		ps->in->next += end - p;
		return keep(ps, p, end - p, &v->text);
	}
	for (v->type = VALUE_NULL; v->type <= VALUE_TRUE; v->type++) {
		if (!strncmp(p, words[v->type], strlen(words[v->type]))) {
			ps->in->next += strlen(words[v->type]);
			return 0;
		}
	}
	return malformed(ps, "a value was expected");
}

/* Of two members with one name, a reader would see only one. */
static int check_names(const struct parser *ps, struct value *object, size_t members)
{
	const char *texts = (char *)ps->doc->texts.data;
	json_t *seen = members > FEW_MEMBERS ? json_object() : NULL;
	bool twice = false;

	for (struct value *v = object + 1; v < value_after(object); v = value_after(v)) {
		const char *name = texts + v->name;

		if (seen) {
			twice |= !!json_object_get(seen, name);
			json_object_set_new_nocheck(seen, name, json_null());
			continue;
		}
		for (struct value *old = object + 1; old < v; old = value_after(old))
			twice |= texts[old->name] == *name && !strcmp(texts + old->name, name);
	}
	json_decref(seen);
	return twice ? malformed(ps, "an object has a duplicate member") : 0;
}

static int parse_value(struct parser *ps, uint32_t name, int depth);

static int parse_member(struct parser *ps, int depth)
{
	uint32_t name = 0;

	if (peek(ps) != '"')
		return malformed(ps, "a name in quotes was expected");
	if (parse_string(ps, &name))
		return -1;
	if (peek(ps) != ':')
		return malformed(ps, "a colon was expected");
	ps->in->next++;
	return parse_value(ps, name, depth);
}

/* The last value so far is the array or object, and in->next its opening bracket. */
static int parse_inside(struct parser *ps, bool object, int depth)
{
	size_t index = ps->count - 1, members = 0;
	char closing = object ? '}' : ']';
	struct lines *in = ps->in;

	if (depth > MAX_DEPTH)
		return malformed(ps, "it is nested too deeply");
	for (in->next++; peek(ps) != closing; members++) {
		if (members && peek(ps) != ',')
			return malformed(ps, "a comma or a closing bracket was expected");
		in->next += !!members;
		if (object ? parse_member(ps, depth) : parse_value(ps, 0, depth))
			return -1;
	}
	in->next++;
	value_at(ps, index)->size = ps->count - index;
	return object ? check_names(ps, value_at(ps, index), members) : 0;
}

static int parse_value(struct parser *ps, uint32_t name, int depth)
{
	char first = peek(ps);
	struct value *v;

	if (ps->in->limited && ps->count >= 3000000)
		return lines_past_limit(ps->in, "3,000,000 values of JSON");
	if (ps->count == UINT32_MAX)
		return malformed(ps, "it has too many values");
	buffer_reserve(&ps->doc->values, sizeof(*v));
	ps->doc->values.size += sizeof(*v);
	v = value_at(ps, ps->count++);
	*v = (struct value){ .name = name, .size = 1, .type = VALUE_STRING,
			     .senses = senses_in_name((char *)ps->doc->texts.data + name) };
	if (first == '"')
		return parse_string(ps, &v->text);
	if (first != '{' && first != '[')
		return parse_scalar(ps, v);
	v->type = first == '{' ? VALUE_OBJECT : VALUE_ARRAY;
	return parse_inside(ps, first == '{', depth + 1);
}

struct value *document_read(struct document *doc, struct lines *in)
{
	struct parser ps = { doc, in };

	doc->values.size = 0;
	doc->texts.size = 0;
	buffer_append(&doc->texts, "", 1);
	return parse_value(&ps, 0, 0) ? NULL : value_at(&ps, 0);
}
