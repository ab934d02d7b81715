// SPDX-License-Identifier: GPL-2.0
/* The types, parameters and elements of ipset's commands. */
#include <netdb.h>
#include <sodium/randombytes.h>

#include "input/address.h"
#include "ipset.h"

const char *const ipset_type_names[IPSET_TYPES] = {
	[IPSET_HASH_IP] = "hash:ip", [IPSET_HASH_NET] = "hash:net",
};

enum parameter {
	TIMEOUT, FAMILY, HASHSIZE, MAXELEM, NETMASK, BUCKETSIZE, INITVAL, PROBES, RESIZE, GC,
	PARAMETERS
};

static const char *const parameters[] = {
	"timeout", "family", "hashsize", "maxelem", "netmask", "bucketsize", "initval",
	"probes", "resize", "gc", NULL
};

static const char *const extensions[] = {
	"nomatch", "comment", "counters", "packets", "bytes", "skbinfo", "skbmark", "skbprio",
	"skbqueue", "forceadd", "bitmask", NULL
};

static const char *const other_types[] = {
	"bitmap:ip", "bitmap:ip,mac", "bitmap:port", "hash:mac", "hash:ip,mac", "hash:ip,mark",
	"hash:ip,port", "hash:ip,port,ip", "hash:ip,port,net", "hash:net,net", "hash:net,port",
	"hash:net,port,net", "hash:net,iface", "list:set", NULL
};

/* The index of @word, or of the NULL that ends @words. */
static size_t find(const char *word, const char *const *words)
{
	size_t i = 0;

	while (words[i] && strcmp(word, words[i]))
		i++;
	return i;
}

static bool is_among(const char *word, const char *const *words)
{
	return words[find(word, words)];
}

/* For an option that ipset has and amq lacks, any advice to follow its name. Otherwise NULL. */
const char *ipset_lacked_option(const char *name)
{
	if (!is_among(name, extensions))
		return NULL;
	return strcmp(name, "nomatch") ? "" : "; see 'amqctl exempt --help'";
}

static int read_u32(struct ipset *s, const char *text, u32 least, u32 most, u32 *value)
{
	char *end;
	u64 n = strtoull(text, &end, 0);

	if (*end || end == text)
		return ipset_fail(s, "Syntax error: '%s' is invalid as number", text);
	if (n < least || n > most)
		return ipset_fail(s, "Syntax error: '%s' is out of range %u-%u", text, least, most);
	*value = n;
	return 0;
}

/* Finds the value of each of the first @count parameters. */
static int gather(struct ipset *s, char **args, size_t count, const char **values)
{
	while (*args) {
		const char *word = *args++, *name = word + (strncmp(word, "--", 2) ? 0 : 2);
		bool is_family = !strcmp(word, "-4") || !strcmp(word, "-6");
		size_t id = is_family ? FAMILY : find(name, parameters);
		const char *hint = ipset_lacked_option(name);

		if (hint)
			return ipset_fail(s, "amq does not support `%s'%s", name, hint);
		if (id >= count)
			return ipset_misuse(s, "Unknown argument: `%s'", word);
		if (!is_family && !*args)
			return ipset_misuse(s, "Missing mandatory argument of option `%s'", name);
		if (values[id])
			return ipset_fail(s, "Syntax error: %s already specified", parameters[id]);
		values[id] = is_family ? word : *args++;
	}
	return 0;
}

/* Leaves @timeout alone unless @args have one. If it is NULL, they may not. */
int ipset_parse_timeout(struct ipset *s, char **args, u32 *timeout)
{
	const char *text = NULL;

	return gather(s, args, timeout ? TIMEOUT + 1 : 0, &text) ?:
	       text ? read_u32(s, text, 0, IPSET_MAX_TIMEOUT, timeout) : 0;
}

enum ipset_type ipset_type_named(const char *word)
{
	if (!strcmp(word, "hash:ip") || !strcmp(word, "iphash"))
		return IPSET_HASH_IP;
	if (!strcmp(word, "hash:net") || !strcmp(word, "nethash"))
		return IPSET_HASH_NET;
	return IPSET_NONE;
}

static int parse_type(struct ipset *s, const char *word, enum ipset_type *type)
{
	*type = ipset_type_named(word);
	if (*type)
		return 0;
	if (is_among(word, other_types))
		return ipset_fail(s, "amq does not support the type %s, only hash:ip and hash:net",
				  word);
	return ipset_fail(s, "Syntax error: typename '%s' is unknown", word);
}

/* @args start with the type. */
int ipset_parse_header(struct ipset *s, char **args, struct ipset_header *h)
{
	static const char *const inet[] = { "inet", "ipv4", "-4", NULL };
	static const char *const inet6[] = { "inet6", "ipv6", "-6", NULL };
	u32 n[PARAMETERS] = { [HASHSIZE] = 1024, [MAXELEM] = 65536, [BUCKETSIZE] = 12,
			      [INITVAL] = randombytes_random() };
	const char *values[PARAMETERS] = {};
	int id, err;
	u32 bits;

	*h = (struct ipset_header){};
	err = parse_type(s, args[0], &h->type) ?: gather(s, args + 1, PARAMETERS, values);
	if (err)
		return err;
	if (values[NETMASK] && h->type != IPSET_HASH_IP)
		return ipset_misuse(s, "Unknown argument: `netmask'");
	h->inet6 = values[FAMILY] && !is_among(values[FAMILY], inet);
	if (h->inet6 && !is_among(values[FAMILY], inet6))
		return ipset_fail(s, "Syntax error: unknown inet family %s", values[FAMILY]);
	bits = h->inet6 ? 128 : 32;

	for (id = 0; id < PARAMETERS; id++) {
		u32 most = id == TIMEOUT ? IPSET_MAX_TIMEOUT : id == NETMASK ? bits : U32_MAX;

		if (values[id] && id != FAMILY &&
		    read_u32(s, values[id], id == NETMASK, most, &n[id]))
			return IPSET_FAILED;
	}
	h->has_timeouts = values[TIMEOUT];
	h->timeout = n[TIMEOUT];
	h->maxelem = n[MAXELEM];
	h->initval = n[INITVAL];
	h->netmask = n[NETMASK] % bits;
	h->bucketsize = (clamp_t(u32, n[BUCKETSIZE], 2, 12) + 1) & ~1;
	for (h->hash_bits = 6; h->hash_bits < 31 && 1U << h->hash_bits < n[HASHSIZE];)
		h->hash_bits++;
	return 0;
}

/* As in ipset, a host name stands for its first address, and may be in brackets. */
static int resolve(struct ipset *s, char *text, u8 *address)
{
	struct addrinfo *found, hints = { .ai_family = s->header.inet6 ? AF_INET6 : AF_INET,
					  .ai_socktype = SOCK_DGRAM };
	size_t len = strlen(text);

	if (inet_pton(hints.ai_family, text, address) > 0)
		return 0;
	if (*text == '[' && text[len - 1] == ']') {
		text[len - 1] = '\0';
		text++;
	}
	if (getaddrinfo(text, NULL, &hints, &found))
		return ipset_fail(s, "Syntax error: cannot parse %s: resolving to IPv%d address failed",
				  text, s->header.inet6 ? 6 : 4);
	if (s->header.inet6)
		memcpy(address, &((struct sockaddr_in6 *)found->ai_addr)->sin6_addr, IPV6_LEN);
	else
		memcpy(address, &((struct sockaddr_in *)found->ai_addr)->sin_addr, IPV4_LEN);
	if (found->ai_next)
		ipset_say(s, "Warning: %s resolves to multiple addresses: using only the first one returned by the resolver.",
			  text);
	freeaddrinfo(found);
	return 0;
}

/* Takes in all of the prefixes of that length in which the two ends lie. */
void ipset_widen(struct ipset_element *e, unsigned int bits)
{
	amq_addr_fill(e->first, e->len, bits, 0);
	amq_addr_fill(e->last, e->len, bits, 0xff);
}

static int parse_range(struct ipset *s, char *from, char *to, struct ipset_element *e)
{
	u8 other[IPV4_LEN];

	if (resolve(s, from, e->first) || resolve(s, to, e->last))
		return IPSET_FAILED;
	if (memcmp(e->first, e->last, IPV4_LEN) > 0) {
		memcpy(other, e->first, IPV4_LEN);
		memcpy(e->first, e->last, IPV4_LEN);
		memcpy(e->last, other, IPV4_LEN);
	}
	return 0;
}

/* Parses an element of @s->set. */
int ipset_parse_element(struct ipset *s, const char *text, struct ipset_element *e)
{
	const struct ipset_header *h = &s->header;
	char copy[2 * NI_MAXHOST], *rest;
	u32 bits = h->inet6 ? 128 : 32;
	char separator;

	*e = (struct ipset_element){ .len = bits / 8 };
	if (strlen(text) >= sizeof(copy))
		return ipset_fail(s, "Syntax error: the element %.40s... is too long", text);
	if (strchr(text, ','))
		return ipset_fail(s, "Syntax error: Elem separator in %s, but settype %s supports none.",
				  text, ipset_type_names[h->type]);
	strcpy(copy, text);
	rest = *copy == '[' ? strchrnul(copy, ']') : copy;
	rest += strcspn(rest, "/-");
	separator = *rest;
	*rest++ = '\0';

	if (h->inet6 && h->type == IPSET_HASH_IP && separator &&
	    (separator != '/' || strcmp(rest, "128")))
		return ipset_fail(s, "Syntax error: plain IP address must be supplied: %s", text);
	if (h->inet6 && separator == '-')
		return ipset_fail(s, "Syntax error: IP address or IP/cidr must be specified: %s",
				  text);
	if (separator == '-')
		return parse_range(s, copy, rest, e);

	if ((separator && read_u32(s, rest, 0, bits, &bits)) || resolve(s, copy, e->first))
		return IPSET_FAILED;
	if (!bits)
		return ipset_fail(s, "The value of the CIDR parameter of the IP address is invalid");
	e->bits = bits;
	memcpy(e->last, e->first, e->len);
	ipset_widen(e, bits);
	if (h->inet6 && address_is_mapped(e->first) && bits > 96)
		return ipset_fail(s, "amq does not support the mapped address %s; put it in an inet set, as IPv4",
				  text);
	return 0;
}
