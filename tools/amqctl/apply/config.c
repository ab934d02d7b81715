// SPDX-License-Identifier: GPL-2.0
/* The file's lines and sections. keys.c has what stands in a section. */
#include <ctype.h>
#include <ini.h>

#include "config.h"

#define MAX_LINE	65536
#define BLANKS		" \t"
#define NO_BREAK_SPACE	"\xc2\xa0"

const char *const section_words[] = { "allow", "block", "only", "ban", NULL };

struct parser {
	struct config *config;
	const char *next;
	unsigned int line;
	struct section *section;
	bool awaits_key;	/* inih has a line that should be one */
	int err;
};

const struct section *config_section(const struct config *c, const char *filter)
{
	const struct section *s;

	for_each_in(s, &c->sections)
		if (!strcmp(s->like.filter, filter))
			return s;
	return NULL;
}

/* The others need to know what [allow] has, so it goes first. */
static void add_section(struct parser *p, enum section_type type, const char *name)
{
	struct buffer *all = &p->config->sections;
	struct section *s;

	buffer_reserve(all, sizeof(*s));
	s = (struct section *)(all->data + (type == SECTION_ALLOW ? 0 : all->size));
	if (type == SECTION_ALLOW)
		memmove(s + 1, s, all->size);
	all->size += sizeof(*s);
	memset(s, 0, sizeof(*s));
	s->type = type;
	s->line = p->line;
	s->refresh = 6 * 3600;
	s->timeout = 3600;
	s->prefix = 32 + 256 * 64;
	strcpy(s->like.filter, name);
	snprintf(s->title, sizeof(s->title), type == SECTION_ALLOW ? "[%s]" : "[%s %s]",
		 section_words[type], name);
	s->addresses = keyset_new();
	p->section = s;
}

static int check_name(const struct parser *p, const char *type, const char *name)
{
	const struct config *c = p->config;
	const struct section *other;
	const char *at;

	if (!name)
		return config_fail(c, p->line, "[%s] needs a name, as in [%s mine]", type, type);
	for (at = name; *at; at++)
		if (!isascii(*at) || !(isalnum(*at) || (at > name && strchr("-_.", *at))))
			return config_fail(c, p->line, "the name '%s' must start with a letter or digit, and have only those, '-', '_' and '.'",
					   name);
	if (strlen(name) > AMQ_MAX_NAME_LEN)
		return config_fail(c, p->line, "the name is past the limit of %d bytes",
				   AMQ_MAX_NAME_LEN);
	if (!strcmp(name, section_words[SECTION_ALLOW]))
		return config_fail(c, p->line, "the name '%s' belongs to [allow]; choose another",
				   name);
	other = config_section(c, name);
	if (other)
		return config_fail(c, p->line, "line %u has the name '%s' too; join the two sections, or rename one",
				   other->line, name);
	return 0;
}

/* inih says nothing of a section without keys, and cuts a long heading short. */
static int take_heading(struct parser *p, char *text)
{
	char *at, *word, *name, *end = strchr(text, ']');
	const struct config *c = p->config;
	enum section_type type = 0;

	if (!end)
		return config_fail(c, p->line, "the heading lacks its ]");
	if (!strchr("#;", end[1 + strspn(end + 1, BLANKS)]))
		return config_fail(c, p->line, "text follows the heading; give it a line of its own");
	*end = '\0';
	for (at = text; *at; at++)
		*at = tolower((u8)*at);
	word = strtok_r(text, BLANKS, &at) ?: "";
	name = strtok_r(NULL, BLANKS, &at);
	while (section_words[type] && strcmp(word, section_words[type]))
		type++;
	if (!section_words[type])
		return config_fail(c, p->line, "'%s' is no type of section; did you mean '%s'? There are [allow], [block NAME], [only NAME] and [ban NAME]",
				   word, nearest_word(word, section_words) ?: "block");
	if (strtok_r(NULL, BLANKS, &at))
		return config_fail(c, p->line, "a name is one word; join its parts with '-'");
	if (type == SECTION_ALLOW && name)
		return config_fail(c, p->line, "[allow] holds for every section, and takes no name");
	if (type != SECTION_ALLOW && check_name(p, word, name))
		return -1;
	p->section = (struct section *)config_section(c, name ?: word);
	if (!p->section)
		add_section(p, type, name ?: word);
	return 0;
}

static char *next_line(char *line, int room, void *ctx)
{
	struct parser *p = ctx;
	size_t len = strcspn(p->next, "\r\n");
	char *start;

	if (p->awaits_key && !p->err)
		p->err = config_fail(p->config, p->line, "write each line as KEY = VALUE, or start a comment with #");
	if (p->err || !*p->next)
		return NULL;
	p->line++;
	if (len >= (size_t)room - 1) {
		p->err = config_fail(p->config, p->line, "the line is past the limit of %d bytes; repeat the key on the next",
				     room - 2);
		return NULL;
	}
	*(char *)mempcpy(line, p->next, len) = '\0';
	p->next += len + !!p->next[len] + !strncmp(p->next + len, "\r\n", 2);

	/* These come with text that was copied from a web page, or joined from two files. */
	while ((start = strstr(line, NO_BREAK_SPACE)))
		memset(start, ' ', strlen(NO_BREAK_SPACE));
	if (!strncmp(line, "\xef\xbb\xbf", 3))
		memset(line, ' ', 3);
	start = line + strspn(line, BLANKS "\f\v");
	p->awaits_key = !strchr("#;[", *start);
	if (*start == '[') {
		p->err = take_heading(p, start + 1);
		*line = '\0';
	}
	return line;
}

static int take_key(void *ctx, const char *heading, const char *key, const char *value)
{
	struct parser *p = ctx;

	p->awaits_key = false;
	if (p->section)
		p->err = section_take(p->config, p->section, p->line, key, (char *)value);
	else
		p->err = config_fail(p->config, p->line, "'%s' is in no section; put a heading such as [block NAME] above it",
				     key);
	return !p->err;
}

int config_parse(struct config *c)
{
	struct parser p = { c, (char *)c->text.data };
	const struct section *s;

	if (strlen(p.next) < c->text.size)
		return config_fail(c, 1, "the file has a NUL byte, so it is binary or UTF-16; save it as UTF-8");
	ini_max_line = MAX_LINE;
	ini_allow_multiline = false;
	ini_inline_comment_prefixes = "#;";
	if (ini_parse_stream(next_line, &p, take_key, &p) && !p.err)
		return fail("%s: cannot parse it", c->path);
	if (p.err)
		return -1;
	for_each_in(s, &c->sections)
		if (section_check(c, s) || keyset_merge_all(s->addresses, s->title))
			return -1;
	return 0;
}

void config_free(struct config *c)
{
	struct section *s;
	struct list *l;

	for_each_in(s, &c->sections) {
		for_each_in(l, &s->lists) {
			free(l->source);
			free(l->name);
		}
		free(s->lists.data);
		free(s->devices.data);
		keyset_free(&s->addresses);
	}
	free(c->sections.data);
	free(c->text.data);
	free(c->path);
	*c = (struct config){};
}
