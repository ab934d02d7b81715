// SPDX-License-Identifier: GPL-2.0
/* A file or pipe, which may be packed with gzip, its limits and its lines. */
#include <errno.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "reader.h"

#define CHUNK		(64 * 1024)
/* The most ranges that a filter holds fit these, which fit 1 GiB of memory. */
#define MAX_UNPACKED	0x40000000
#define MAX_ITEMS	32000000

int lines_past_limit(struct lines *in, const char *limit)
{
	in->failed = true;
	return fail("%s is past the limit of %s for gzip and pipes; if it is meant to be so large, give it as an unpacked file",
		    in->name, limit);
}

/* An entry counts as at least 16 bytes. An exact filter keeps an IPv6 address as a range. */
int lines_admit(struct lines *in, const struct entry *entry)
{
	in->held += entry->len < IPV6_LEN ? 16 : entry->len == IPV6_LEN ? 32 : entry->len;
	return in->limited && in->held > 16 * MAX_ITEMS ?
	       lines_past_limit(in, "32,000,000 entries or 512 MB of keys") : 0;
}

static ssize_t read_file(struct lines *in, void *out)
{
	size_t n = fread(out, 1, CHUNK, in->file);

	if (ferror(in->file))
		return fail("cannot read %s: %s", in->name, strerror(errno));
	in->done += n;
	progress(in->name, in->done, in->size);
	return n;
}

/* gzread() will not do, since it drops whatever trails the last member. */
static ssize_t read_gzip(struct lines *in, void *out)
{
	z_stream *z = &in->gzip;

	for (z->next_out = out, z->avail_out = CHUNK; z->avail_out;) {
		ssize_t n = (ssize_t)z->avail_in ?: read_file(in, z->next_in = in->packed);
		int status;

		if (n < 0 || (!n && !in->in_member))
			return n ?: CHUNK - (int)z->avail_out;
		z->avail_in = n;
		status = inflate(z, Z_NO_FLUSH);
		if (status != Z_OK && status != Z_STREAM_END)
			return fail("%s: the gzip stream is %s; download it again", in->name,
				    status == Z_BUF_ERROR ? "cut off" : "damaged");
		in->in_member = status == Z_OK || inflateReset(z) != Z_OK;
	}
	in->unpacked += CHUNK;
	return CHUNK;
}

/* Returns how much lies at in->next, having read on if that was less than @wanted. */
size_t lines_ahead(struct lines *in, size_t wanted)
{
	size_t kept = in->end - in->next;
	ssize_t n;

	if (kept >= wanted || in->eof || in->failed)
		return in->failed ? 0 : kept;
	if (in->next != in->buf)
		in->next = memmove(in->buf, in->next, kept);
	if (in->unpacked > MAX_UNPACKED || (in->limited && in->number > MAX_ITEMS))
		n = lines_past_limit(in, in->number > MAX_ITEMS ? "32,000,000 lines or packets" :
								  "1 GiB unpacked");
	else
		n = (in->packed ? read_gzip : read_file)(in, in->buf + kept);
	in->failed = n < 0;
	in->eof = n < CHUNK;
	in->end = in->buf + (n < 0 ? 0 : kept + n);
	*in->end = '\0';
	return in->end - in->next;
}

int lines_open(struct lines *in, const char *path)
{
	struct stat st;

	*in = (struct lines){ .file = strcmp(path, "-") ? fopen(path, "re") : stdin };
	in->name = in->file == stdin ? "standard input" : path;
	if (!in->file)
		return fail("cannot open %s: %s", path, strerror(errno));
	in->size = !fstat(fileno(in->file), &st) && S_ISREG(st.st_mode) ? st.st_size : 0;
	in->limited = !in->size;
	/* Only the pages that the longest line reaches are ever touched. */
	in->buf = checked(malloc(LINES_MAX_LEN + CHUNK + sizeof("\r")));
	in->next = in->buf;
	in->end = in->buf;
	if (lines_ahead(in, 1) < 2 || strncmp(in->buf, "\x1f\x8b", 2))
		return -in->failed;
	in->packed = checked(malloc(CHUNK));
	if (inflateInit2(&in->gzip, MAX_WBITS + 16) != Z_OK)
		out_of_memory();
	in->gzip.avail_in = in->end - in->buf;
	in->gzip.next_in = memcpy(in->packed, in->buf, in->gzip.avail_in);
	in->end = in->buf;
	in->eof = false;
	in->limited = true;
	return lines_ahead(in, 1) ? 0 : -in->failed;
}

void lines_close(struct lines *in)
{
	if (in->file && in->file != stdin)
		fclose(in->file);
	inflateEnd(&in->gzip);
	free(in->packed);
	free(in->buf);
}

/* Makes the next line the current one, or with @join, part of it. False if there is none. */
bool lines_next(struct lines *in, bool join)
{
	size_t kept = join ? in->next - in->text : 0, len = kept;
	char *stop;

	in->next -= kept;
	if (join)
		memset(in->next + in->len, ' ', kept - in->len);
	for (;;) {
		len += strcspn(in->next + len, "\r\n");
		stop = in->next + len;
		if (len > LINES_MAX_LEN)
			in->failed = fail("%s:%zu: the line is longer than the limit of %d MiB; split it",
					  in->name, in->number + 1, LINES_MAX_MIB);
		else if (!*stop && stop < in->end)
			len++;
		else if (in->eof || stop + (*stop == '\r') < in->end)
			break;	/* far enough to tell CR from CRLF */
		if (!lines_ahead(in, len + 2))
			return false;
	}
	if (in->failed || in->next + kept == in->end)
		return false;
	/* Files that were joined have a byte-order mark on more than the first line. */
	in->text = in->next;
	if (*in->text & 0x80 && !strncmp(in->text, "\xef\xbb\xbf", 3))
		in->text += 3;
	in->len = stop - in->text;
	in->next = stop + (stop < in->end) + (*stop == '\r' && stop[1] == '\n');
	in->number++;
	*stop = '\0';
	return true;
}

/* Reports an error after the current line's file, number and text. */
int lines_fail(const struct lines *in, const char *fmt, ...)
{
	char cause[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);
	return fail("%s:%zu: '%.100s%s': %s", in->name, in->number, in->text,
		    strlen(in->text) > 100 ? "..." : "", cause);
}
