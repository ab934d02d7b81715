// SPDX-License-Identifier: GPL-2.0
/* list and save, in ipset's three formats. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "entries/timed.h"
#include "ipset.h"

static void put_name(const struct ipset *s, const char *before, const char *name,
		     const char *after)
{
	const char *markup = s->opts.format == IPSET_XML ? "<>&\"" : "";
	size_t len;

	fputs(before, stdout);
	for (; *name; name += len) {
		len = strcspn(name, markup);
		put_escaped(stdout, name, len);
		if (name[len])
			printf("&#%d;", name[len++]);
	}
	fputs(after, stdout);
}

static void put_field(const struct ipset *s, const char *name, const char *value)
{
	if (s->opts.format == IPSET_XML)
		printf("<%s>%s</%s>", name, value, name);
	else
		printf(" %s %s", name, value);
}

static void put_number(const struct ipset *s, const char *name, u32 value)
{
	char text[16];

	sprintf(text, "%u", value);
	put_field(s, name, text);
}

static void put_parameters(const struct ipset *s, const struct ipset_header *h)
{
	char initval[16];

	put_field(s, "family", h->inet6 ? "inet6" : "inet");
	put_number(s, "hashsize", 1U << h->hash_bits);
	put_number(s, "maxelem", h->maxelem);
	if (h->netmask)
		put_number(s, "netmask", h->netmask);
	if (h->has_timeouts)
		put_number(s, "timeout", h->timeout);
	put_number(s, "bucketsize", h->bucketsize);
	sprintf(initval, "0x%08x", h->initval);
	put_field(s, "initval", initval);
	putchar('\n');
}

static void put_header(const struct ipset *s, const struct filter *f,
		       const struct ipset_header *h, u64 count)
{
	const char *type = ipset_type_names[h->type];
	int revision = h->type == IPSET_HASH_IP ? 5 : 7;
	bool xml = s->opts.format == IPSET_XML;

	if (s->opts.format == IPSET_SAVE) {
		put_name(s, "create ", f->name, " ");
		fputs(type, stdout);
		put_parameters(s, h);
		return;
	}
	put_name(s, xml ? "<ipset name=\"" : "Name: ", f->name, xml ? "\">\n" : "\n");
	printf(xml ? "<type>%s</type>\n<revision>%d</revision>\n<header>" :
		     "Type: %s\nRevision: %d\nHeader:", type, revision);
	put_parameters(s, h);
	printf(xml ? "<memsize>%llu</memsize>\n" : "Size in memory: %llu\n", f->info.bytes);
	printf(xml ? "<references>%u</references>\n" : "References: %u\n", ipset_references(f));
	printf(xml ? "<numentries>%llu</numentries>\n</header>\n" : "Number of entries: %llu\n",
	       count);
}

static void put_member(const struct ipset *s, const struct filter *f,
		       const struct ipset_header *h, struct amq_entry e, s64 now)
{
	bool xml = s->opts.format == IPSET_XML;
	char text[ENTRY_TEXT_SIZE];

	if (h->netmask && e.prefix_len == h->netmask)
		e.prefix_len = 8 * e.key_len;
	if (s->opts.format == IPSET_SAVE)
		put_name(s, "add ", f->name, " ");
	printf(xml ? "<member><elem>%s</elem>" : "%s", timed_format(AMQ_KEY_IP, &e, text));
	/* An entry's last second is a spare one, and 0 would mean for ever. */
	if (h->has_timeouts)
		put_number(s, "timeout",
			   e.time ? clamp_t(s64, e.time - now - 1, 1, IPSET_MAX_TIMEOUT) : 0);
	puts(xml ? "</member>" : "");
}

static int put_set(struct ipset *s, struct filter *f, size_t index)
{
	bool xml = s->opts.format == IPSET_XML, plain = s->opts.format == IPSET_PLAIN;
	bool whole = s->opts.format == IPSET_SAVE || !s->opts.terse;
	struct ipset_header h = ipset_header_of(f);
	struct buffer members __cleanup(buffer_free) = {};
	struct amq_entry *e;
	struct timespec now;

	if (s->opts.names && s->opts.format != IPSET_SAVE) {
		put_name(s, xml ? "<ipset name=\"" : "", f->name, xml ? "\"/>\n" : "\n");
		return 0;
	}
	if (whole && !filter_contents(f))
		return IPSET_FAILED;
	if (whole)
		members = timed_list(filter_contents(f)->table);
	clock_gettime(CLOCK_REALTIME, &now);

	progress_end();
	if (plain && index)
		putchar('\n');
	put_header(s, f, &h, whole ? members.size / sizeof(*e) : amq_head_count(&f->info.head));
	if (whole)
		fputs(xml ? "<members>\n" : plain ? "Members:\n" : "", stdout);
	for_each_in(e, &members)
		put_member(s, f, &h, *e, now.tv_sec);
	if (xml)
		puts(whole ? "</members>\n</ipset>" : "</ipset>");
	return 0;
}

static int redirect(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
	int err = fd < 0 || dup2(fd, STDOUT_FILENO) < 0 ? fail("%s: cannot write it: %m", path) : 0;

	if (fd > STDOUT_FILENO)
		close(fd);
	return err;
}

static int list_as(struct ipset *s, const char *name, enum ipset_format usual)
{
	int err;

	if (s->opts.file && strcmp(s->opts.file, "-") && redirect(s->opts.file))
		return IPSET_FAILED;
	s->opts.format = s->opts.format ?: usual;
	if (s->opts.format == IPSET_XML)
		puts("<ipsets>");
	err = ipset_each(s, name, FILTER_READ, put_set);
	if (s->opts.format == IPSET_XML)
		puts("</ipsets>");
	return err;
}

int ipset_list(struct ipset *s, char **args)
{
	return list_as(s, args[0], IPSET_PLAIN);
}

int ipset_save(struct ipset *s, char **args)
{
	return list_as(s, args[0], IPSET_SAVE);
}
