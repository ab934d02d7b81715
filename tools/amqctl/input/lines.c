// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "lines.h"
#include "message.h"

#define CHUNK (64 * 1024)
#define MAX_LEN ((size_t)LINES_MAX_MIB << 20)

/* The most ranges that a filter holds fit these, which fit 1 GiB of memory. */
#define MAX_UNPACKED	(1 << 30)
#define MAX_ITEMS	32000000
#define MAX_HELD	512000000

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW (MAX_WBITS + 16)
#define UTF8_BOM "\xef\xbb\xbf"

static int past_limit(const struct lines *in, const char *limit)
{
	return fail("%s is past the limit of %s for gzip and pipes; if it is meant to be so large, give it as an unpacked file",
		    in->name, limit);
}

int lines_admit(struct lines *in, const struct entry *entry)
{
	/* An exact filter keeps an IPv6 address as a range. */
	size_t size = entry->last || entry->len == 16 ? 2 * entry->len : entry->len;

	in->held += MAX(size, MAX_HELD / MAX_ITEMS);
	if (in->limited && in->held > MAX_HELD)
		return past_limit(in, "32,000,000 entries or 512 MB of keys");
	return 0;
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

	z->next_out = out;
	z->avail_out = CHUNK;
	while (z->avail_out) {
		int status;

		if (!z->avail_in) {
			ssize_t n = read_file(in, in->packed);

			if (n < 0)
				return -1;
			if (!n && !in->in_member)
				break;
			z->next_in = in->packed;
			z->avail_in = n;
		}
		status = inflate(z, Z_NO_FLUSH);
		if (status == Z_BUF_ERROR)
			return fail("%s: the gzip stream is cut off; download it again",
				    in->name);
		if (status != Z_OK && status != Z_STREAM_END)
			return fail("%s: the gzip stream is damaged (%s); download it again",
				    in->name, z->msg ?: zError(status));
		in->in_member = status == Z_OK;
		if (!in->in_member)
			inflateReset(z);
	}
	in->unpacked += CHUNK - z->avail_out;
	if (in->unpacked > MAX_UNPACKED)
		return past_limit(in, "1 GiB unpacked");
	return CHUNK - z->avail_out;
}

/* Moves the unread text to the front, and reads a chunk in behind it. */
static int refill(struct lines *in)
{
	size_t kept = in->end - in->next;
	ssize_t n;

	if (in->limited && in->number > MAX_ITEMS)
		return past_limit(in, "32,000,000 lines or packets");
	if (in->next != in->buf)
		memmove(in->buf, in->next, kept);
	in->next = in->buf;
	in->end = in->buf + kept;
	n = in->packed ? read_gzip(in, in->end) : read_file(in, in->end);
	if (n < 0)
		return -1;
	in->eof = n < CHUNK;
	in->end += n;
	*in->end = '\0';
	return 0;
}

/* Takes what has been read as the start of a gzip stream. */
static int start_gzip(struct lines *in)
{
	in->packed = malloc(CHUNK);
	if (!in->packed || inflateInit2(&in->gzip, GZIP_WINDOW) != Z_OK)
		return fail("out of memory");
	in->gzip.avail_in = in->end - in->buf;
	in->gzip.next_in = memcpy(in->packed, in->buf, in->gzip.avail_in);
	in->end = in->buf;
	in->limited = true;
	return refill(in);
}

int lines_open(struct lines *in, const char *path)
{
	bool is_stdin = !strcmp(path, "-");
	struct stat st;

	*in = (struct lines){
		.name = is_stdin ? "standard input" : path,
		.file = is_stdin ? stdin : fopen(path, "re"),
	};
	if (!in->file)
		return fail("cannot open %s: %s", path, strerror(errno));
	if (!fstat(fileno(in->file), &st) && S_ISREG(st.st_mode))
		in->size = st.st_size;
	in->limited = !in->size;

	/* Only the pages that the longest line reaches are ever touched. */
	in->buf = calloc(1, MAX_LEN + strlen("\r") + CHUNK + LINES_SLACK);
	if (!in->buf)
		return fail("out of memory");
	in->next = in->buf;
	in->end = in->buf;
	if (refill(in))
		return -1;
	return strncmp(in->buf, GZIP_MAGIC, 2) ? 0 : start_gzip(in);
}

void lines_close(struct lines *in)
{
	if (in->file && in->file != stdin)
		fclose(in->file);
	if (in->packed)
		inflateEnd(&in->gzip);
	free(in->packed);
	free(in->buf);
}

ssize_t lines_read(struct lines *in, char *out, size_t size)
{
	if (in->next == in->end && !in->eof && refill(in))
		return -1;
	size = MIN(size, (size_t)(in->end - in->next));
	memcpy(out, in->next, size);
	in->next += size;
	return size;
}

/* Returns the line's length, having read far enough to tell CR from CRLF. */
static ssize_t measure(struct lines *in)
{
	size_t len = 0;

	in->has_nul = false;
	for (;;) {
		const char *stop = in->next + len;

		stop += strcspn(stop, "\r\n");
		len = stop - in->next;
		if (len > MAX_LEN)
			return fail("%s:%zu: the line is longer than the limit of %d MiB; split it",
				    in->name, in->number + 1, LINES_MAX_MIB);
		if (!*stop && stop < in->end) {
			in->has_nul = true;
			while (!*stop && stop < in->end)
				stop++;
			len = stop - in->next;
		} else if (in->eof || stop + (*stop == '\r') < in->end) {
			return len;
		} else if (refill(in)) {
			return -1;
		}
	}
}

int lines_next(struct lines *in)
{
	ssize_t len = measure(in);
	char *stop;

	if (len < 0)
		return -1;
	if (in->next == in->end)
		return 0;

	in->text = in->next;
	stop = in->next + len;
	in->unfinished = stop == in->end;
	if (!lines_skip_to(in, stop)) {
		in->next = stop + !in->unfinished;
		in->number++;
	}
	*stop = '\0';

	/* Files that were joined have a mark on more than the first line. */
	if (!strncmp(in->text, UTF8_BOM, strlen(UTF8_BOM)))
		in->text += strlen(UTF8_BOM);
	in->len = stop - in->text;
	return 1;
}

int lines_fail(const struct lines *in, const char *fmt, ...)
{
	char cause[512];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);
	return fail("%s:%zu: '%.*s%s': %s", in->name, in->number,
		    LINES_MAX_SHOWN, in->text,
		    in->len > LINES_MAX_SHOWN || in->has_nul ? "..." : "",
		    cause);
}
