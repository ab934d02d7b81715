// SPDX-License-Identifier: GPL-2.0
/* The keys of a section. Those that are options too are read as the options are. */
#include <ctype.h>

#include "config.h"
#include "notes.h"
#include "options.h"
#include "values.h"
#include "words.h"

#define SEPARATORS	" \t,"
#define MAX_WORDS	64

#define IN(type)	BIT(SECTION_##type)
#define LISTING		(IN(ALLOW) | IN(BLOCK) | IN(ONLY))
#define DROPPING	(IN(BLOCK) | IN(ONLY) | IN(BAN))

static const char *const key_words[CONFIG_KEYS + 1] = {
	"address", "list", "country", "asn", "refresh", "direction", "port", "dev", "log", "hook",
	"private", "over", "timeout", "prefix",
};

static const struct {
	unsigned int sections;
	enum { ONCE, LINES, WORDS } repeats;
} keys[CONFIG_KEYS] = {
	[KEY_ADDRESS]	= { LISTING, WORDS },
	[KEY_LIST]	= { LISTING, LINES },
	[KEY_COUNTRY]	= { LISTING, WORDS },
	[KEY_ASN]	= { LISTING, WORDS },
	[KEY_REFRESH]	= { LISTING },
	[KEY_DIRECTION]	= { IN(BLOCK) },
	[KEY_PORT]	= { DROPPING, LINES },
	[KEY_DEV]	= { DROPPING, WORDS },
	[KEY_LOG]	= { DROPPING },
	[KEY_HOOK]	= { IN(BLOCK) | IN(BAN) },
	[KEY_PRIVATE]	= { IN(BLOCK) },
	[KEY_OVER]	= { IN(BAN) },
	[KEY_TIMEOUT]	= { IN(BAN) },
	[KEY_PREFIX]	= { IN(BAN) },
};

/* The letters to add, drop or change, counted no further than @most. */
static int distance(const char *a, const char *b, int most)
{
	while (*a && tolower((u8)*a) == *b)
		a++, b++;
	if (!most || !*a || !*b)
		return min_t(size_t, max(strlen(a), strlen(b)), most);
	return 1 + min(distance(a + 1, b + 1, most - 1),
		       min(distance(a + 1, b, most - 1), distance(a, b + 1, most - 1)));
}

const char *nearest_word(const char *word, const char *const *words)
{
	const char *best = NULL;
	int far, least = 4;

	for (; *words; words++) {
		far = strcasestr(word, *words) ? 1 : distance(word, *words, least);
		if (far < least && 2 * far <= (int)strlen(*words)) {
			least = far;
			best = *words;
		}
	}
	return best;
}

static void add_list(struct section *s, struct list l, const char *source)
{
	const struct list_column *c = &l.options.column;
	const struct list *twin;
	char *host, *user_end;

	digest_text(l.key, "%u %u %d %d %s", c->first, c->last, c->all, l.options.skip_invalid,
		    source);
	for_each_in(twin, &s->lists)
		if (!strcmp(twin->key, l.key))
			return;
	l.source = checked(strdup(source));
	l.name = checked(strdup(source));
	if (l.origin == LIST_URL) {
		host = strstr(l.name, "//") + 2;
		user_end = memrchr(host, '@', strcspn(host, "/?#"));
		if (user_end)
			memmove(host, user_end + 1, strlen(user_end));
	}
	buffer_append(&s->lists, &l, sizeof(l));
}

static size_t url_scheme(const char *text)
{
	if (!strncasecmp(text, "http://", strlen("http://")))
		return strlen("http://");
	return strncasecmp(text, "https://", strlen("https://")) ? 0 : strlen("https://");
}

static int add_source(const struct config *c, struct section *s, struct list l, char *word)
{
	size_t i, scheme = url_scheme(word);
	int folder = scheme || *word == '/' ? 0 : strrchr(c->path, '/') + 1 - c->path;

	if (scheme ? !word[scheme] : strstr(word, ":/") || !*word)
		return fail("'%s' is neither a path nor a URL that starts with http:// or https://",
			    word);
	for (i = 0; i < scheme; i++)
		word[i] = tolower((u8)word[i]);
	l.origin = scheme ? LIST_URL : LIST_PATH;
	if (asprintf(&word, "%.*s%s", folder, c->path, word) < 0)
		out_of_memory();
	add_list(s, l, word);
	free(word);
	return 0;
}

/* A URL may have commas, so there one parts two values only before a space or another URL. */
static char *word_end(char *word)
{
	char *p = word;

	for (; *p && !isblank((u8)*p); p++)
		if (*p == ',' && (!url_scheme(word) || strchr(" \t", p[1]) || url_scheme(p + 1)))
			break;
	return p;
}

/* Returns how many words there are, with the first that @words has; or -1. */
static int split_list(char *p, char **words)
{
	int count = 1;
	char *end;

	for (; *(p += strspn(p, SEPARATORS)); p = end + 1) {
		if (count == MAX_WORDS)
			return fail("the line has too many words; repeat the key on the next");
		end = strchr("\"'", *p) ? strchr(p + 1, *p) : word_end(p);
		if (!end)
			return fail("a quote is left open; close it");
		words[count++] = strchr("\"'", *p) ? p + 1 : p;
		if (!*end)
			break;
		*end = '\0';
	}
	return count;
}

static int take_list(const struct config *c, struct section *s, unsigned int line, char *value)
{
	char *words[MAX_WORDS + 1] = { "list" };
	int i, count = split_list(value, words);
	struct options opts = {};
	struct list l;

	if (count < 0)
		return -1;
	for (i = 1; i < count; i++)
		if (!strncmp(words[i], "--", 2) || (i > 1 && !strcmp(words[i - 1], "--column")))
			for (value = words[i]; *value; value++)
				*value = tolower((u8)*value);
	if (options_parse(count, words, OPT(COLUMN) | OPT(SKIP_INVALID) | OPT(ALLOW_SHRINK), &opts))
		return -1;
	if (!opts.arg_count)
		return fail("list needs a path or a URL before its options");
	l = (struct list){
		.options	= { AMQ_KEY_IP, opts.column, opts.given & OPT(SKIP_INVALID) },
		.may_shrink	= opts.given & OPT(ALLOW_SHRINK),
		.line		= line,
	};
	for (i = 0; i < opts.arg_count; i++)
		if (add_source(c, s, l, opts.args[i]))
			return -1;
	return 0;
}

static int take_address(const struct entry *entry, void *addresses)
{
	if (entry->port)
		return fail("'%.*s' has a port; give the address alone, and the port with port = PORT",
			    (int)entry->text_len, entry->text);
	return keyset_take(entry, addresses);
}

static int take_country(struct section *s, unsigned int line, const char *word)
{
	char code[] = { toupper((u8)word[0]), toupper((u8)word[1]), '\0' };

	if (strlen(word) != 2 || !isupper((u8)code[0]) || !isalnum((u8)code[1]))
		return fail("'%s' is not a country's code of two letters, such as DE", word);
	add_list(s, (struct list){ LIST_LOCATION, .line = line, .options.type = AMQ_KEY_IP }, code);
	return 0;
}

static int take_asn(struct section *s, unsigned int line, const char *word)
{
	char code[sizeof("AS4294967295")];
	u64 number;

	if (value_number("asn", word + (strncasecmp(word, "AS", 2) ? 0 : 2), 1, U32_MAX, &number))
		return -1;
	sprintf(code, "AS%u", (u32)number);
	add_list(s, (struct list){ LIST_LOCATION, .line = line, .options.type = AMQ_KEY_IP }, code);
	return 0;
}

static int take_device(struct section *s, unsigned int line, const char *name)
{
	struct device new = { .line = line };
	const struct device *dev;

	if (strlen(name) >= sizeof(new.name) || strpbrk(name, "/:"))
		return fail("no device can have the name '%s'; 'ip link' shows their names", name);
	if (!strcmp(name, "lo"))
		return fail("loopback is never filtered; name another device");
	for_each_in(dev, &s->devices)
		if (!strcmp(dev->name, name))
			return 0;
	strcpy(new.name, name);
	buffer_append(&s->devices, &new, sizeof(new));
	return 0;
}

static int take_flag(const char *key, const char *value, bool *flag)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1",
					     NULL };
	u64 number;

	if (value_word(key, value, words, &number))
		return -1;
	*flag = number % 2;
	return 0;
}

static int take_option(const char *option, char *value, struct options *opts)
{
	return options_parse(3, (char *[]){ "", (char *)option, value, NULL }, ~0ULL, opts);
}

static int take_prefix(struct section *s, char *value)
{
	char *rest, *first = strtok_r(value, SEPARATORS "/", &rest);
	struct options opts = {};
	char both[64];

	snprintf(both, sizeof(both), *rest ? "%s,%s" : "%s", first ?: "",
		 rest + strspn(rest, SEPARATORS "/"));
	if (take_option("--prefix", both, &opts))
		return -1;
	s->prefix = opts.value[OPT_PREFIX];
	return 0;
}

static int take_value(const struct config *c, struct section *s, unsigned int line,
		      enum config_key key, char *value)
{
	static const char *const directions[] = { "in", "out", "both", NULL };
	static const char *const hooks[] = { "ingress", "xdp", NULL };
	struct options opts = {};
	u64 number = 0;
	int err;

	switch (key) {
	case KEY_ADDRESS:
		return entry_read(AMQ_KEY_IP, value, take_address, s->addresses);
	case KEY_LIST:
		return take_list(c, s, line, value);
	case KEY_COUNTRY:
		return take_country(s, line, value);
	case KEY_ASN:
		return take_asn(s, line, value);
	case KEY_REFRESH:
		return value_duration("refresh", value, &s->refresh);
	case KEY_DIRECTION:
		err = value_word("direction", value, directions, &number);
		s->direction = number;
		return err;
	case KEY_PORT:
		return ports_parse(value, s->like.ports);
	case KEY_DEV:
		return take_device(s, line, value);
	case KEY_LOG:
		return take_flag("log", value, &s->like.log);
	case KEY_HOOK:
		err = value_word("hook", value, hooks, &number);
		s->like.hook = number ? AMQ_HOOK_XDP : AMQ_HOOK_INGRESS;
		return err;
	case KEY_PRIVATE:
		return take_flag("private", value, &s->blocks_private);
	case KEY_OVER:
		err = value_over("over", value, &number, &opts.period);
		s->like.over = number;
		s->like.period = opts.period;
		return err;
	case KEY_TIMEOUT:
		err = take_option("--timeout", value, &opts);
		s->timeout = opts.value[OPT_TIMEOUT];
		return err;
	default:
		return take_prefix(s, value);
	}
}

static int refuse_key(const struct section *s, const char *word, enum config_key key)
{
	const char *near = nearest_word(word, key_words);
	char choices[256] = "", *end = choices;
	enum config_key other;

	for (other = 0; other < CONFIG_KEYS; other++)
		if (keys[other].sections & BIT(s->type))
			end += sprintf(end, "%s%s", *choices ? ", " : "", key_words[other]);
	if (key < CONFIG_KEYS)
		return fail("%s does not belong in %s, which takes %s", word, s->title, choices);
	if (near)
		return fail("the key '%s' is unknown; did you mean '%s'?", word, near);
	return fail("the key '%s' is unknown; start each line with one of %s", word, choices);
}

static char *unquoted(char *value)
{
	size_t len = strlen(value);

	if (!len || !strchr("\"'", *value) || strchr(value + 1, *value) != value + len - 1)
		return value;
	value[len - 1] = '\0';
	return value + 1;
}

static int take_line(const struct config *c, struct section *s, unsigned int line,
		     const char *word, char *value)
{
	enum config_key key = 0;
	char *rest;

	while (key < CONFIG_KEYS && strcasecmp(word, key_words[key]))
		key++;
	if (key == CONFIG_KEYS || !(keys[key].sections & BIT(s->type)))
		return refuse_key(s, word, key);
	/* Quotes keep a path whole, unless they go round its options too. */
	if (key != KEY_LIST || strstr(value, " --"))
		value = unquoted(value);
	if (!value[strspn(value, SEPARATORS)] || *value == '#')
		return fail("%s has no value; give it one, or remove the line", word);
	if (s->lines[key] && keys[key].repeats == ONCE)
		return fail("line %u has %s too; keep one of them", s->lines[key], word);
	s->lines[key] = line;
	if (keys[key].repeats != WORDS)
		return take_value(c, s, line, key, value);
	for (; (value = strtok_r(value, SEPARATORS, &rest)); value = NULL)
		if (take_value(c, s, line, key, unquoted(value)))
			return -1;
	return 0;
}

int section_take(const struct config *c, struct section *s, unsigned int line, const char *key,
		 char *value)
{
	char cause[MESSAGE_SIZE_MAX], *dashes;
	int err;

	message_catch(cause);
	err = take_line(c, s, line, key, value);
	message_catch(NULL);
	/* A key that was read as an option is named as one. */
	dashes = strstr(cause, "--");
	if (dashes && *key && !strncasecmp(dashes + 2, key, strlen(key)))
		memmove(dashes, dashes + 2, strlen(dashes + 1));
	return err ? config_fail(c, line, "%s", cause) : 0;
}

int section_check(const struct config *c, const struct section *s)
{
	const unsigned int *has = s->lines;

	if ((s->type == SECTION_BLOCK || s->type == SECTION_ONLY) && !has[KEY_ADDRESS] &&
	    !s->lists.size)
		return config_fail(c, s->line, "%s lists nothing; give it an address, list, country or asn",
				   s->title);
	if (s->type == SECTION_ONLY && !has[KEY_PORT] && !has[KEY_DEV])
		return config_fail(c, s->line, "%s would shut out everyone else everywhere; give it a port or a dev",
				   s->title);
	if (has[KEY_HOOK] && !has[KEY_DEV])
		return config_fail(c, has[KEY_HOOK], "hook needs a device; add dev = DEVICE");
	if (s->blocks_private && !has[KEY_DEV])
		return config_fail(c, has[KEY_PRIVATE], "private = yes needs the uplink's name; add dev = DEVICE");
	if (has[KEY_HOOK] && s->direction == DIRECTION_OUT)
		return config_fail(c, has[KEY_HOOK], "hook drops what arrives, and direction = out what leaves; remove one");
	if (s->like.hook == AMQ_HOOK_XDP && s->like.log && !s->like.over)
		return config_fail(c, has[KEY_LOG], "log does not work with hook = xdp; use hook = ingress");
	return 0;
}
