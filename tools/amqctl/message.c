// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "memory.h"

#define PROGRESS_INTERVAL_MS 200

static const char warning_prefix[] = "amqctl: warning: ";
static bool progress_shown;
static char *caught;

void put_escaped(FILE *out, const char *text, size_t len)
{
	while (len) {
		mbstate_t state = {};
		wchar_t c = (unsigned char)*text;
		size_t n = c < 0x80 ? 1 : mbrtowc(&c, text, len, &state);

		if (n <= len && iswprint(c)) {
			fwrite_unlocked(text, 1, n, out);
		} else {
			fprintf(out, "\\x%02x", (unsigned char)*text);
			n = 1;
		}
		text += n;
		len -= n;
	}
}

char *escaped(const char *text)
{
	char *copy = NULL;
	size_t size;
	FILE *out = checked(open_memstream(&copy, &size));

	put_escaped(out, text, strlen(text));
	return checked(fclose(out) ? NULL : copy);
}

static __attribute__((format(printf, 2, 0))) void
report(const char *prefix, const char *fmt, va_list args)
{
	char text[8192];

	vsnprintf(text, sizeof(text), fmt, args);
	progress_end();
	fflush(stdout);
	fputs(prefix, stderr);
	put_escaped(stderr, text, strlen(text));
	fputc('\n', stderr);
}

char *message_catch(char *room)
{
	char *before = caught;

	caught = room;
	if (room)
		*room = '\0';
	return before;
}

int fail(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (!caught)
		report("amqctl: ", fmt, args);
	else if (!*caught)
		vsnprintf(caught, MESSAGE_SIZE_MAX, fmt, args);
	va_end(args);
	return -1;
}

void out_of_memory(void)
{
	caught = NULL;
	fail("out of memory");
	exit(2);
}

void warning(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(warning_prefix, fmt, args);
	va_end(args);
}

void progress(const char *what, size_t done, size_t total)
{
	static long long due;
	struct timespec clock;
	long long now;
	bool first = !due;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
	now = clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
	if (now < due)
		return;
	due = now + PROGRESS_INTERVAL_MS;
	/* Work that ends within the first interval shows nothing. */
	if (first || !isatty(STDERR_FILENO))
		return;

	fputs("\r\033[K", stderr);
	put_escaped(stderr, what, strlen(what));
	if (total)
		fprintf(stderr, ": %.0f%%", 100.0 * done / total);
	else
		fprintf(stderr, ": %zu", done);
	fflush(stderr);
	progress_shown = true;
}

void progress_end(void)
{
	if (!progress_shown)
		return;
	fputs("\r\033[K", stderr);
	fflush(stderr);
	progress_shown = false;
}
