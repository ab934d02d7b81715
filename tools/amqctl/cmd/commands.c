// SPDX-License-Identifier: GPL-2.0
/* The table of subcommands, and the help that is made from it. */
#include <limits.h>

#include "commands.h"
#include "version.h"

#define MANY INT_MAX

static const struct command {
	const char *name;
	command_fn *run;
	int least_args;
	int most_args;
	u64 options;
	const char *operands;
	const char *summary;
	const char *details;
} commands[] = {
	{ "apply", cmd_apply, 0, 1,
	  OPT(LAST) | OPT(DRY_RUN) | OPT(OFFLINE) | OPT(REFRESH) | OPT(FORCE) | OPT(OFF), "[FILE]",
	  "Make the kernel match /etc/amq.conf",
	  "It downloads the lists that are due. If one fails, its last good copy stands in,\n"
	  "and the status is 1. amq.conf(5) describes the file." },
	{ "status", cmd_status, 0, 0, OPT(JSON), "", "Show the file's sections and their lists",
	  "The status is 1 if a list is stale or a section is not in force." },
	{ "create", cmd_create, 1, 1, OPTS_SHAPE | OPT(EXIST), "NAME",
	  "Make an empty filter" },
	{ "load", cmd_load, 1, MANY,
	  OPTS_SHAPE | OPTS_LIST | OPT(DRY_RUN) | OPT(ALLOW_SHRINK) | OPT(FORCE), "NAME FILE...",
	  "Replace the contents with lists, in one step",
	  "It makes the filter if need be, and sizes it to fit. A filter that exists\n"
	  "keeps its exemptions, and the shape that no option names. A FILE may be\n"
	  "gzipped, and - is standard input. A failure leaves the old contents." },
	{ "add", cmd_add, 1, MANY, OPTS_KEYS | OPT(TIMEOUT) | OPT(FORCE), "NAME [KEY...]", "Add keys",
	  "A KEY is 192.0.2.1, 2001:db8::/32, 192.0.2.1-192.0.2.9, a number, any text\n"
	  "or 'tcp 192.0.2.1:40000 198.51.100.7:443', as the filter's key type says." },
	{ "del", cmd_del, 1, MANY, OPTS_KEYS | OPT(FORCE), "NAME [KEY...]", "Remove keys",
	  "From cuckoo and semisort, delete only keys that were added: any other may\n"
	  "take away a key that looks like it. There, an absent key gives status 1." },
	{ "test", cmd_test, 1, MANY, OPTS_KEYS | OPT(ANY) | OPT(COUNT) | OPT(QUIET) | OPT(JSON),
	  "NAME [KEY...]", "Ask whether keys are in a filter",
	  "It prints each key with yes, maybe or no; --count prints only how many were\n"
	  "found. A prefix or range is found if all of its addresses are." },
	{ "why", cmd_why, 1, MANY, OPT(JSON), "ADDRESS [NAME...]",
	  "Show the filters that list or exempt an address",
	  "Without a NAME it asks every filter in the kernel. The status is 0 if one matches." },
	{ "list", cmd_list, 0, MANY, OPT(JSON) | OPT(BRIEF), "[NAME...]", "Describe filters" },
	{ "keys", cmd_keys, 1, 1, OPT(JSON), "NAME",
	  "Print an exact or timed filter, for load to read" },
	{ "exempt", cmd_exempt, 1, MANY,
	  OPTS_KEYS | OPT(ADD) | OPT(DEL) | OPT(ALLOW_SHRINK) | OPT(FORCE), "NAME [FILE...]",
	  "Set the addresses that never match, or print them",
	  "The lists replace all earlier exemptions; to clear them, give /dev/null and\n"
	  "--allow-shrink. They stay with the name through load, flush and swap.\n"
	  "With --add or --del, the operands are entries, and the other exemptions stay:\n"
	  "  amqctl exempt NAME --add 192.168.0.0/16" },
	{ "flush", cmd_flush, 1, 1, OPT(FORCE), "NAME", "Empty a filter" },
	{ "destroy", cmd_destroy, 1, 1, 0, "NAME", "Remove a filter" },
	{ "rename", cmd_rename, 2, 2, 0, "FROM TO", "Give a filter a new name" },
	{ "swap", cmd_swap, 2, 2, OPT(FORCE), "A B", "Exchange the contents of two filters" },
	{ "copy", cmd_copy, 2, 2, OPT(FORCE), "FROM TO", "Copy a filter, with any exemptions" },
	{ "save", cmd_save, 2, 2, 0, "NAME FILE", "Copy a filter to a snapshot file" },
	{ "restore", cmd_restore, 2, 2, OPT(LOADED) | OPT(CHANGED) | OPT(FORCE), "NAME FILE",
	  "Copy a snapshot file to a filter" },
	{ "union", cmd_union, 2, 2, OPT(FORCE), "DEST SRC",
	  "Add a like block or bloom filter to DEST" },
	{ "intersect", cmd_intersect, 2, 2, 0, "DEST SRC",
	  "Keep in DEST what SRC has too" },
	{ "xor", cmd_xor, 2, 2, 0, "DEST SRC", "Keep in DEST the bits that differ",
	  "The result can miss keys of either filter." },
	{ "equal", cmd_equal, 2, 2, 0, "A B",
	  "Ask whether two like block or bloom filters agree" },
	{ "compress", cmd_compress, 2, 2, 0, "NAME PERCENT",
	  "Shrink a bloom filter, keeping every key" },
	{ "attach", cmd_attach, 1, 1,
	  OPT(HOOK) | OPT(DEV) | OPT(GENERIC) | OPT(MATCH) | OPT(INVERT) | OPT(FIRST_SEEN) |
	  OPT(LOG) | OPT(DROP) | OPT(PASS) | OPT(MARK) | OPT(COUNT) | OPT(ADD) | OPT(IF_MARK) |
	  OPT(PORT) | OPT(SPARE_REPLIES) | OPT(OVER) | OPT(MEMORY) | OPT(FORCE), "NAME",
	  "Drop, mark or count packets, or add their keys",
	  "Give one of --drop, --pass, --mark, --count and --add. --drop also drops replies\n"
	  "to the host's own connections, unless you give --spare-replies. It replaces only\n"
	  "an attachment with the same hook, device, match and ports." },
	{ "detach", cmd_detach, 1, 1, OPT(HOOK) | OPT(DEV) | OPT(MATCH) | OPT(PORT) | OPT(FORCE),
	  "NAME", "Remove a filter's attachments",
	  "With options, only those that agree in all of them." },
	{ "top", cmd_top, 0, 1, OPT(JSON), "[NAME]", "Show the busiest sources that --over has seen",
	  "Each has its packets in this period or the last, whichever are more." },
	{ "id", cmd_id, 1, 1, 0, "NAME", "Print the number by which BPF programs know a filter" },
	{ "metrics", cmd_metrics, 0, MANY, 0, "[NAME...]",
	  "Print metrics in the Prometheus text format" },
	{ "batch", cmd_batch, 0, 1, OPT(KEEP_GOING), "[FILE]",
	  "Run commands from a file or a pipe",
	  "Each line is a command without the word amqctl, and is applied as it arrives.\n"
	  "Quotes and # work as in a shell, but nothing is expanded. The default FILE is\n"
	  "standard input. It stops at the first error, and names the line." },
	{ "ipset", cmd_ipset, 0, MANY, 0, "ARGUMENT...",
	  "Take ipset's own command line",
	  "    create SET hash:ip|hash:net [family inet|inet6] [timeout SECONDS]\n"
	  "                                [maxelem N] [netmask BITS] [hashsize N]\n"
	  "    add SET ENTRY [timeout SECONDS]\n"
	  "    del|test SET ENTRY\n"
	  "    list|save|flush|destroy [SET]\n"
	  "    rename|swap FROM TO\n"
	  "    restore|-|help|version\n"
	  "with -exist, -quiet, -name, -terse, -sorted, -output plain|save|xml and\n"
	  "-file FILE. Rules with -m set do not see these sets: attach them, or use -m amq." },
};

static void overview(FILE *out)
{
	size_t i;

	fputs("Usage: amqctl COMMAND [OPERAND...] [OPTION...]\n\n", out);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %-17s  %s\n", commands[i].name,
			commands[i].operands, commands[i].summary);
	fputs("\nA NAME with a / in it is a snapshot file, which needs neither root nor the\n"
	      "module. The status is 0 for success or found, 1 for not so, 2 for an error.\n"
	      "'amqctl COMMAND --help' has each command's options.\n", out);
}

static int help(const struct command *c)
{
	printf("Usage: amqctl %s %s [OPTION...]\n\n%s.\n", c->name, c->operands,
	       c->summary);
	if (c->details)
		puts(c->details);
	putchar('\n');
	options_help(c->options);
	return 0;
}

static const struct command *find(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i].name))
			return &commands[i];
	fail("unknown command '%s'; see 'amqctl --help'", name);
	return NULL;
}

static int run_parsed(struct kernel *kernel, const struct command *c, struct options *opts)
{
	struct filter f = filter_named(kernel, opts->args[0]);
	struct filter other = filter_named(kernel, f.name ? opts->args[1] : NULL);

	f.force = opts->given & OPT(FORCE);
	other.force = f.force;
	if (opts->given & OPT(HELP))
		return help(c);
	if (opts->arg_count < c->least_args || opts->arg_count > c->most_args)
		return fail("too %s operands; usage: amqctl %s %s",
			    opts->arg_count < c->least_args ? "few" : "many", c->name, c->operands);
	return filter_close(&f, filter_close(&other, c->run(opts, &f, &other)));
}

static int run(struct kernel *kernel, int argc, char **argv)
{
	bool wants_help = argc && !strcmp(argv[0], "help");
	struct options opts = {};
	const struct command *c;
	int ret;

	if (!argc || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") ||
	    (wants_help && argc == 1)) {
		overview(argc ? stdout : stderr);
		return argc ? 0 : -1;
	}
	if (!strcmp(argv[0], "--version"))
		return puts("amqctl " AMQ_VERSION) < 0;

	c = find(argv[wants_help]);
	if (!c || wants_help)
		return c ? help(c) : -1;
	/* ipset has options of its own. */
	if (c->run == cmd_ipset)
		return run_parsed(kernel, c, &(struct options){ .args = argv + 1 });
	ret = options_parse(argc, argv, c->options, &opts) ?: run_parsed(kernel, c, &opts);
	free(opts.sources.data);
	return ret;
}

int command_run(struct kernel *kernel, int argc, char **argv)
{
	int ret = run(kernel, argc, argv);

	progress_end();
	return fflush(stdout) || ferror(stdout) ? fail("cannot write the output: %m") : ret;
}
