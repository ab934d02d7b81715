// SPDX-License-Identifier: GPL-2.0
/* One table of options, of which each command takes some. */
#include <getopt.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>

#include "options.h"
#include "shape/kinds.h"
#include "values.h"
#include "words.h"

/* getopt_long() returns an id plus this, to stay clear of characters. */
#define FIRST_CODE 256

/* The last second of the year 9999. */
#define MAX_TIME 253402300799ULL

static const struct {
	const char *name;
	const char *value;
	const char *help;
} table[OPTION_IDS] = {
	[OPT_KEY] = { "--key", "TYPE", "ip (the default), flow, u64 or bytes" },
	[OPT_KIND] = { "--kind", "KIND",
		"exact, block, bloom, cuckoo, semisort, fuse, window or timed\n"
		"(exact for ip keys without --fpr or --bits, else cuckoo)" },
	[OPT_CAPACITY] = { "--capacity", "N",
		"keys that must fit, such as 120k or 10M\n"
		"(10000; for load, what the lists need)" },
	[OPT_FPR] = { "--fpr", "RATE",
		"false-positive rate at capacity, such as 0.1% or 1e-3\n"
		"(0.2%; for bloom, 1/capacity)" },
	[OPT_BITS] = { "--bits", "N",
		"in place of --fpr: the tag width, or bits a key in\n"
		"block, bloom and window" },
	[OPT_HASH] = { "--hash", "HASH",
		"fast, siphash, multiply-shift, jenkins, murmur3,\n"
		"superfast, md5, sha1 or null (fast; for window,\n"
		"siphash)" },
	[OPT_SEED] = { "--seed", "N", "the key of the hash (random)" },
	[OPT_MIN_HASHES] = { "--min-hashes", "N", "bloom: the fewest hashes" },
	[OPT_MAX_HASHES] = { "--max-hashes", "N", "bloom: the most hashes" },
	[OPT_MIN_BYTES] = { "--min-bytes", "N", "bloom: the least size" },
	[OPT_MAX_BYTES] = { "--max-bytes", "N", "bloom: the greatest size" },
	[OPT_LIFETIME] = { "--lifetime", "TIME",
		"make a window that keeps keys for 90s, 10m, 24h..." },
	[OPT_TIMEOUT] = { "--timeout", "TIME",
		"when entries of a timed filter end: 90s, 10m, 24h...,\n"
		"or 0 for never" },
	[OPT_PREFIX] = { "--prefix", "V4,V6",
		"timed: the lengths at which packets add (32,128)" },
	[OPT_SYMMETRIC] = { "--symmetric", NULL,
		"both directions of a flow are one key" },
	[OPT_FILE] = { "--file", "FILE",
		"take keys from a list; - is standard input" },
	[OPT_COLUMN] = { "--column", "N|N-M|all",
		"the column of each line that holds the entry; two that\n"
		"hold a first and last address; or every entry" },
	[OPT_SKIP_INVALID] = { "--skip-invalid", NULL,
		"pass over lines that hold no entry, unless most\n"
		"addresses are on them" },
	[OPT_PCAP] = { "--pcap", "FILE", "take a key from each packet of a capture" },
	[OPT_MATCH] = { "--match", "KEY",
		"the key of a packet: src, dst or flow; attach also takes\n"
		"either (src; on the way out, dst; for flow keys, flow)" },
	[OPT_EXIST] = { "--exist", NULL, "succeed if such a filter exists" },
	[OPT_DRY_RUN] = { "--dry-run", NULL, "check and report, but change nothing" },
	[OPT_ALLOW_SHRINK] = { "--allow-shrink", NULL,
		"accept an empty list, or under half of what was there" },
	[OPT_ANY] = { "--any", NULL, "succeed if one key is found, not only if all are" },
	[OPT_COUNT] = { "--count", NULL, "only count" },
	[OPT_QUIET] = { "--quiet", NULL, "print nothing" },
	[OPT_JSON] = { "--json", NULL, "print a JSON array, for scripts" },
	[OPT_DEV] = { "--dev", "DEV", "the attachment to this device alone" },
	[OPT_FIRST_SEEN] = { "--first-seen", NULL,
		"add each packet's key, and act if it was new" },
	[OPT_DROP] = { "--drop", NULL, "drop the packets that match" },
	[OPT_MARK] = { "--mark", "N[/MASK]", "mark them, for a firewall rule to read" },
	[OPT_FORCE] = { "--force", NULL, "go ahead although a guard refuses" },
	[OPT_LOADED] = { "--loaded", "TIME",
		"the Unix time at which the contents were loaded (now)" },
	[OPT_BRIEF] = { "--brief", NULL, "print one line for each filter" },
	[OPT_ADD] = { "--add", NULL,
		"exempt: add these entries; attach: add each packet's key" },
	[OPT_DEL] = { "--del", NULL, "remove these entries, and keep the other exemptions" },
	[OPT_IF_MARK] = { "--if-mark", "N[/MASK]",
		"with --add: only packets that a firewall rule so marked" },
	[OPT_KEEP_GOING] = { "--keep-going", NULL, "go on after a line that fails" },
	[OPT_HOOK] = { "--hook", "HOOK",
		"prerouting, output, postrouting, ingress or xdp; the\n"
		"last two need --dev (prerouting; for detach, all)" },
	[OPT_GENERIC] = { "--generic", NULL, "xdp: run after the driver, even if it has XDP" },
	[OPT_INVERT] = { "--invert", NULL, "act on packets that are neither listed nor exempt" },
	[OPT_PASS] = { "--pass", NULL, "let matches skip the hook's other attachments" },
	[OPT_LOG] = { "--log", NULL, "log matches, up to ten a second" },
	[OPT_PORT] = { "--port", "PORTS",
		"only these destination ports, such as tcp/22,8000-8099\n"
		"(without a protocol, TCP and UDP)" },
	[OPT_SPARE_REPLIES] = { "--spare-replies", NULL,
		"leave replies and related ICMP errors alone" },
	[OPT_OVER] = { "--over", "N/PERIOD",
		"with --add: add a source once it sends more than that,\n"
		"such as 30/m or 100/10s" },
	[OPT_MEMORY] = { "--memory", "SIZE", "with --over: the bytes in which to count (1Mi)" },
	[OPT_CHANGED] = { "--changed", "TIME", "likewise, when they last differed" },
	[OPT_LAST] = { "--last", NULL, "take the file as it was last applied" },
	[OPT_OFFLINE] = { "--offline", NULL, "download nothing" },
	[OPT_REFRESH] = { "--refresh", NULL, "download every list, due or not" },
	[OPT_OFF] = { "--off", NULL, "drop nothing until the next boot or apply" },
	[OPT_HELP] = { "--help", NULL, "print this" },
};

const char *option_name(enum option_id id)
{
	return table[id].name;
}

void options_help(u64 allowed)
{
	int id;

	for (id = 0; id < OPTION_IDS; id++) {
		const char *help = table[id].help;
		int used, len;

		if (!((allowed | OPT(HELP)) & BIT_ULL(id)))
			continue;
		used = printf("  %s %s", table[id].name, table[id].value ?: "");
		for (; *help; help += len + !!help[len], used = 0) {
			len = strcspn(help, "\n");
			printf("%*s%.*s\n", 24 - used, "", len, help);
		}
	}
}

static int take_mark(const char *name, char *text, u64 *value, u64 *mask)
{
	const char *mark = strsep(&text, "/");

	*mask = UINT32_MAX;
	if (value_number(name, mark, 0, UINT32_MAX, value) ||
	    (text && value_number("the mask", text, 1, UINT32_MAX, mask)))
		return -1;
	if (*value & ~*mask)
		return fail("%s %s has bits outside its mask %s", name, mark, text);
	return 0;
}

static int take_prefix(char *text, u64 *value)
{
	const char *first = strsep(&text, ",");
	u64 second;

	if (!text)
		return fail("--prefix needs a length for IPv4 and one for IPv6, as in 24,64");
	if (value_number("the IPv4 length of --prefix", first, 1, 32, value) ||
	    value_number("the IPv6 length of --prefix", text, 1, 128, &second))
		return -1;
	*value += 256 * second;
	return 0;
}

static int take_kind(const char *text, u64 *value)
{
	const char *words[KINDS + 1] = { "" };
	int kind;

	for (kind = 1; kind < KINDS; kind++)
		words[kind] = kind_name(kind);
	return value_word("--kind", text, words, value);
}

static int take_key_type(const char *text, u64 *value)
{
	const char *words[ARRAY_SIZE(amq_key_types) + 1] = { "" };
	size_t type;

	for (type = 1; type < ARRAY_SIZE(amq_key_types); type++)
		words[type] = amq_key_types[type].name;
	return value_word("--key", text, words, value);
}

static int take(enum option_id id, char *text, struct options *opts)
{
	const char *name = table[id].name;
	u64 *value = &opts->value[id];
	u32 timeout;

	switch (id) {
	case OPT_KEY:
		return take_key_type(text, value);
	case OPT_KIND:
		return take_kind(text, value);
	case OPT_HASH:
		return value_word(name, text, hash_words, value);
	case OPT_MATCH:
		return value_word(name, text, match_words, value);
	case OPT_HOOK:
		return value_word(name, text, hook_words, value);
	case OPT_CAPACITY:
		return value_amount(name, text, AMQ_MAX_CAPACITY, value);
	case OPT_MEMORY:
	case OPT_MIN_BYTES:
	case OPT_MAX_BYTES:
		return value_amount(name, text, AMQ_MAX_TABLE_BYTES, value);
	case OPT_FPR:
		return value_rate(name, text, value);
	case OPT_BITS:
		return value_number(name, text, 1, AMQ_MAX_BITS, value);
	case OPT_SEED:
		return value_number(name, text, 0, UINT64_MAX, value);
	case OPT_OVER:
		return value_over(name, text, value, &opts->period);
	case OPT_CHANGED:
	case OPT_LOADED:
		return value_number(name, text, 1, MAX_TIME, value);
	case OPT_MIN_HASHES:
	case OPT_MAX_HASHES:
		return value_number(name, text, 1, AMQ_MAX_PROBES, value);
	case OPT_LIFETIME:
		return value_duration(name, text, value);
	case OPT_TIMEOUT:
		*value = 0;
		return scan_timeout(text, &timeout) && !timeout ? 0 :
		       value_duration(name, text, value);
	case OPT_PREFIX:
		return take_prefix(text, value);
	case OPT_PORT:
		return ports_parse(text, opts->ports);
	case OPT_COLUMN:
		return list_column_parse(text, &opts->column);
	case OPT_MARK:
	case OPT_IF_MARK:
		return take_mark(name, text, value, &opts->mask);
	case OPT_DEV:
		opts->dev = text;
		if (!*text || strlen(text) >= IFNAMSIZ)
			return fail("--dev '%s': a device name has from 1 byte to the limit of %d",
				    text, IFNAMSIZ - 1);
		return 0;
	case OPT_FILE:
	case OPT_PCAP:
		buffer_append(&opts->sources, &(struct source){ text, id == OPT_PCAP },
			      sizeof(struct source));
		return 0;
	default:
		return 0;
	}
}

static int refuse(int code, char **argv)
{
	if (code == ':')
		return fail("%s needs a value", argv[optind - 1]);
	if (optopt >= FIRST_CODE)
		return fail("%s takes no value", table[optopt - FIRST_CODE].name);
	if (optopt)
		return fail("%s has no option -%c; put -- before a key or name that starts with -",
			    argv[0], optopt);
	return fail("%s has no option %s; see 'amqctl %s --help'", argv[0],
		    argv[optind - 1], argv[0]);
}

int options_parse(int argc, char **argv, u64 allowed, struct options *opts)
{
	struct option longs[OPTION_IDS + 1] = {}, *next = longs;
	int id, code;

	for (id = 0; id < OPTION_IDS; id++)
		if ((allowed | OPT(HELP)) & BIT_ULL(id))
			*next++ = (struct option){ table[id].name + 2,
						   !!table[id].value, NULL,
						   FIRST_CODE + id };

	/* This makes getopt_long() forget any earlier command line. */
	optind = 0;
	while ((code = getopt_long(argc, argv, ":h", longs, NULL)) != -1) {
		id = code == 'h' ? OPT_HELP : code - FIRST_CODE;
		if (id < 0)
			return refuse(code, argv);
		if (take(id, optarg, opts))
			return -1;
		opts->given |= BIT_ULL(id);
	}
	opts->args = argv + optind;
	opts->arg_count = argc - optind;
	return 0;
}
