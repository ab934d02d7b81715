// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "input/capture.h"
#include "message.h"
#include "sources.h"
#include "table/key.h"
#include "words.h"

struct reading {
	const struct options *opts;
	enum source_use use;
	enum amq_key_type type;
	entry_fn *fn;
	void *ctx;
	size_t mapped;
};

int sources_match(const struct options *opts, enum amq_key_type type)
{
	bool flows = type == amq_match_key_type(AMQ_MATCH_FLOW);
	int match = opts->value[OPT_MATCH];

	if (type != AMQ_KEY_IP && !flows)
		return fail("packets give ip or flow keys, and this filter has %s keys",
			    amq_key_types[type].name);
	if (match == AMQ_MATCH_EITHER && !flows)
		return fail("--match either is for attach; a capture gives one key a packet");
	if (match && amq_match_key_type(match) != type)
		return fail("--match %s does not suit a filter of %s keys",
			    match_words[match], amq_key_types[type].name);
	return match ?: flows ? AMQ_MATCH_FLOW : AMQ_MATCH_SRC;
}

static void report(const char *path, size_t entries, size_t skipped,
		   const char *unit, const char *fate)
{
	progress_end();
	put_escaped(stdout, path, strlen(path));
	printf(": %zu entr%s, %zu %s%s %s\n", entries, entries == 1 ? "y" : "ies",
	       skipped, unit, skipped == 1 ? "" : "s", fate);
}

static int refuse_empty(const struct reading *r, const char *path)
{
	if (r->use == SOURCES_FEEDS && r->opts->given & OPT(ALLOW_SHRINK))
		return 0;
	return fail("%s: no entries; did its download fail?%s", path,
		    r->use == SOURCES_FEEDS ? " --allow-shrink accepts it" : "");
}

/* In a feed, a port tells where a bad host was seen. Whoever types one means that port. */
static int take_operand(const struct entry *entry, void *ctx)
{
	struct reading *r = ctx;

	if (entry->port && r->use != SOURCES_QUERIES)
		return fail("bad key '%.*s': a filter holds no ports, so this would be the address on every port; give it alone, and name the port with 'amqctl attach --port'",
			    (int)entry->text_len, entry->text);
	return r->fn(entry, r->ctx);
}

/* No key can stand for an IPv6 packet's ::ffff:a.b.c.d: it would be that IPv4 host's. */
static int take_packet(const struct entry *packet, void *ctx)
{
	struct reading *r = ctx;
	size_t len = packet->len;

	if (amq_unmap(r->type, packet->key, &len) == packet->key)
		return r->fn(packet, r->ctx);
	r->mapped++;
	return 0;
}

static int read_capture(struct reading *r, const char *path)
{
	int match = sources_match(r->opts, r->type);
	struct capture_stats stats = {};

	r->mapped = 0;
	if (match < 0 || capture_read(path, match, take_packet, r, &stats))
		return -1;
	stats.keyless += r->mapped;
	if (stats.packets == stats.keyless && (stats.packets || r->use == SOURCES_FEEDS) &&
	    refuse_empty(r, path))
		return -1;
	if (r->use == SOURCES_FEEDS)
		report(path, stats.packets - stats.keyless, stats.keyless,
		       "packet", "without a key");
	else if (stats.keyless)
		warning("%s: %zu of %zu packets are without a key", path,
			stats.keyless, stats.packets);
	return 0;
}

static int read_list(struct reading *r, const char *path)
{
	const struct list_options options = {
		.type		= r->type,
		.column		= r->opts->column,
		.skip_invalid	= r->opts->given & OPT(SKIP_INVALID),
		.skip_timeouts	= r->use == SOURCES_QUERIES,
	};
	bool feed = r->use == SOURCES_FEEDS;
	struct list_stats stats = {};

	if (list_read(path, &options, r->fn, r->ctx, &stats))
		return -1;
	if (!stats.entries && (stats.skipped || (feed && !stats.comments))) {
		if (refuse_empty(r, path))
			return -1;
	} else if (!stats.entries && feed) {
		warning("%s: only comments, and no entries", path);
	}
	if (feed)
		report(path, stats.entries, stats.skipped, "line", "skipped");
	return 0;
}

int sources_read(const struct options *opts, enum source_use use,
		 enum amq_key_type type, entry_fn *fn, void *ctx)
{
	struct reading r = { opts, use, type, fn, ctx };
	const struct source *source = (void *)opts->sources.data;
	int i, err = 0, count = opts->sources.size / sizeof(*source);
	bool keys = use == SOURCES_KEYS || use == SOURCES_QUERIES;

	if (opts->arg_count < 2 && !count)
		return fail("%s", keys ?
			    "no keys: give a KEY, --file FILE or --pcap FILE" :
			    "no lists: give a FILE, - for standard input, or --pcap FILE");
	if (opts->given & OPT(MATCH) && !(opts->given & OPT(PCAP)))
		return fail("--match needs --pcap");

	for (i = 1; i < opts->arg_count && !err; i++)
		err = keys ? entry_read(type, opts->args[i], take_operand, &r) :
			     read_list(&r, opts->args[i]);
	for (i = 0; i < count && !err; i++)
		err = (source[i].is_capture ? read_capture : read_list)(&r, source[i].path);
	return err;
}
