// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "flow.h"
#include "ip.h"
#include "message.h"

static enum verdict u64_scan(const char *p, struct scanned *out)
{
	const char *digits = p + (*p == '-' || *p == '+');
	bool hex = digits[0] == '0' && (digits[1] | 0x20) == 'x';
	char *end;

	if (!is_digit(*digits))
		return SCAN_NONE;
	errno = 0;
	out->number = htole64(strtoull(digits, &end, hex ? 16 : 10));
	if (!ends_field(*end))
		return SCAN_NONE;
	out->entry = (struct entry){
		&out->number, NULL, sizeof(out->number), p, end - p
	};
	if (digits != p)
		return scan_broken(out, "a u64 key has no sign");
	if (errno)
		return scan_broken(out,
				   "the number is above 18446744073709551615, the largest u64 key");
	return SCAN_FOUND;
}

enum verdict scan_entry(enum amq_key_type type, const char *p,
			struct scanned *out)
{
	if (type == AMQ_KEY_IP)
		return ip_scan(p, out);
	return type == AMQ_KEY_FLOW ? flow_scan(p, out) : u64_scan(p, out);
}

const char *scan_expected(enum amq_key_type type)
{
	if (type == AMQ_KEY_IP)
		return "an IP address, a prefix such as 192.0.2.0/24 or a range FROM-TO";
	if (type == AMQ_KEY_FLOW)
		return "a flow such as 'tcp 192.0.2.1:40000 198.51.100.7:443'";
	return "a decimal or 0x number";
}

/* Scans an argument that holds an entry and nothing else. */
static enum verdict scan_argument(enum amq_key_type type, const char *p,
				  struct scanned *out)
{
	bool bracketed = type == AMQ_KEY_IP && *p == '[';
	enum verdict verdict = scan_entry(type, p + bracketed, out);
	const char *end;
	__be16 port;

	if (verdict != SCAN_FOUND)
		return verdict;
	/* The NAME: of a range belongs to list files. */
	if (out->entry.text != p + bracketed)
		return SCAN_NONE;
	end = out->entry.text + out->entry.text_len;
	out->port |= !strncmp(end, "]:", 2);
	if (bracketed && *end == ']')
		end = scan_port(end + 1, &port) ?: end + 1;
	else if (bracketed && !strchr(p, ']'))
		return SCAN_NONE;
	out->entry.text = p;
	out->entry.text_len = end - p;
	return *skip_blanks(end) ? SCAN_NONE : SCAN_FOUND;
}

int entry_read(enum amq_key_type type, const char *arg, entry_fn *fn,
	       void *ctx)
{
	size_t len = strlen(arg);
	struct scanned key = {};

	if (type == AMQ_KEY_BYTES) {
		if (!len || len > AMQ_MAX_KEY_LEN)
			return fail("bad key '%.100s': it has %zu bytes, and the limit is 1 to %d",
				    arg, len, AMQ_MAX_KEY_LEN);
		return fn(&(struct entry){ arg, NULL, len, arg, len }, ctx);
	}

	switch (scan_argument(type, skip_blanks(arg), &key)) {
	case SCAN_FOUND:
		if (key.port)
			warning("'%.200s': the port is dropped, so this is the address on every port",
				arg);
		return fn(&key.entry, ctx);
	case SCAN_BROKEN:
		return fail("bad key '%.200s': %s", arg, key.why);
	default:
		return fail("bad key '%.200s': expected %s", arg,
			    scan_expected(type));
	}
}

const char *entry_format(enum amq_key_type type, const struct entry *entry,
			 char buf[ENTRY_TEXT_SIZE])
{
	__le64 number;

	if (type == AMQ_KEY_IP) {
		ip_format(entry, buf);
	} else if (type == AMQ_KEY_FLOW) {
		flow_format(entry, buf);
	} else {
		memcpy(&number, entry->key, sizeof(number));
		snprintf(buf, ENTRY_TEXT_SIZE, "%llu",
			 (unsigned long long)le64toh(number));
	}
	return buf;
}
