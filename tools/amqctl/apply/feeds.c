// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fcntl.h>
#include <linux/stringify.h>
#include <time.h>
#include <unistd.h>

#include "child.h"
#include "feeds.h"
#include "version.h"

#define HOUR		3600
#define AT_ONCE		32
#define MAX_VALIDATOR	512

/* curl's own statuses. */
#define CURL_HTTP_ERROR	22
#define CURL_WRITE_ERROR 23

struct download {
	const struct list *list;
	char digest[DIGEST_SIZE];
	char part[PATH_MAX];
	bool is_conditional;
	struct child curl;
};

json_t *feed_entry(struct notes *n, const struct list *l)
{
	char digest[DIGEST_SIZE];

	digest_text(digest, "%s", l->source);
	return notes_entry(n, NOTE_FEEDS, digest);
}

const char *feed_file(const struct notes *n, const struct list *l, char path[PATH_MAX])
{
	char digest[DIGEST_SIZE];

	digest_text(digest, "%s", l->source);
	return notes_find(n, digest, ".feed", path);
}

/* A server may give a page of errors the same ETag as the list that it mends it with. */
void feed_judged(struct notes *n, const struct list *l, bool good)
{
	json_t *feed = feed_entry(n, l);

	if (!noted_text(feed, "error"))
		note_number(feed, "wait", good ? 0 : HOUR);
	if (good)
		return;
	note_text(feed, "etag", NULL);
	note_text(feed, "modified", NULL);
}

/* A time to come means that the clock has been set back, as a boot without a battery does. */
static bool has_passed(time_t since, time_t wait)
{
	time_t now = time(NULL);
	struct timespec up;

	clock_gettime(CLOCK_BOOTTIME, &up);
	return (now < since ? up.tv_sec : now - since) >= wait;
}

static bool is_due(struct notes *n, const struct section *s, const struct list *l,
		   enum asking asking)
{
	const json_t *feed = feed_entry(n, l);
	time_t wait = noted_number(feed, "wait"), trying = noted_number(feed, "trying");
	char path[PATH_MAX];

	if (asking == ASK_ALL)
		return true;
	if (asking == ASK_UNATTENDED && trying && !has_passed(trying, HOUR))
		return false;
	if (!wait && !feed_file(n, l, path))
		return true;
	return has_passed(noted_number(feed, "asked"), wait ?: (time_t)s->refresh);
}

static void put_setting(FILE *out, const char *start, const char *value)
{
	if (!value)
		return;
	fputs(start, out);
	for (; *value; value++)
		fprintf(out, "%s%c", strchr("\"\\", *value) ? "\\" : "", *value);
	fputs("\"\n", out);
}

/* The URL goes through the input, since any user can read a command line, and it may have a key. */
static int start(struct notes *n, struct download *d)
{
	bool secure = !strncmp(d->list->source, "https", strlen("https"));
	const char *const argv[] = {
		"curl", "--disable", "--config", "-", "--silent", "--show-error", "--fail",
		"--globoff", "--compressed", "--user-agent", "amq/" AMQ_VERSION,
		"--location", "--max-redirs", "5", "--proto", secure ? "=https" : "=http,https",
		"--connect-timeout", "20", "--speed-time", "20", "--speed-limit", "100",
		"--max-time", "120", "--max-filesize", __stringify(CHILD_MAX_MIB) "M",
		"--output", d->part, "--write-out",
		"%{response_code}\n%header{etag}\n%header{last-modified}\n%header{retry-after}\n",
		NULL
	};
	const json_t *feed = feed_entry(n, d->list);
	char path[PATH_MAX], *settings = NULL;
	size_t size;
	FILE *out;
	int err;

	snprintf(d->part, sizeof(d->part), "%s/%s.part", n->scratch, d->digest);
	unlink(d->part);
	out = checked(open_memstream(&settings, &size));
	put_setting(out, "url \"", d->list->source);
	d->is_conditional = feed_file(n, d->list, path);
	if (d->is_conditional) {
		put_setting(out, "header \"If-None-Match: ", noted_text(feed, "etag"));
		put_setting(out, "header \"If-Modified-Since: ", noted_text(feed, "modified"));
	}
	err = child_start(&d->curl, argv, checked(fclose(out) ? NULL : settings));
	free(settings);
	return err;
}

/* Retry-After has seconds or a date. */
static time_t wait_asked(const char *text)
{
	struct tm date = {};
	long long seconds = HOUR;

	if (isdigit((u8)*text))
		seconds = strtoll(text, NULL, 10);
	else if (strptime(text, "%a, %d %b %Y %T GMT", &date) && timegm(&date) > time(NULL))
		seconds = timegm(&date) - time(NULL);
	return clamp_t(long long, seconds, 1, AMQ_MAX_LIFETIME);
}

static const char *validator(const char *text)
{
	const char *c;

	for (c = text; *c; c++)
		if (*c < ' ' || *c > '~')
			return NULL;
	return c > text && c - text < MAX_VALIDATOR ? text : NULL;
}

static int keep_download(const struct notes *n, const struct download *d)
{
	int fd = open(d->part, O_WRONLY | O_CREAT | O_CLOEXEC, 0600), err = 0;
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s.feed", n->scratch, d->digest);
	if (fd < 0 || fsync(fd) || rename(d->part, path))
		err = fail("%s: cannot keep it in %s: %m", d->list->name, n->scratch);
	close(fd);
	return err;
}

static int check_answer(const struct download *d, int status, int code)
{
	const char *name = d->list->name, *cause = strstr(d->curl.error, ") ");

	if (status == CHILD_MISSING)
		return fail("%s: this needs the program curl; install that package", name);
	if (status == CURL_WRITE_ERROR)
		return fail("%s: the disk is full, or the list is past the limit of %d MiB", name,
			    CHILD_MAX_MIB);
	if (status && status != CURL_HTTP_ERROR)
		return fail("%s: the download failed: %s", name, cause ? cause + 2 : d->curl.error);
	if (code != 200 && !(code == 304 && d->is_conditional))
		return fail("%s: the server answered with HTTP status %d", name, code);
	return 0;
}

static void finish(struct notes *n, struct download *d)
{
	int i, code, err, status = child_wait(&d->curl);
	char cause[MESSAGE_SIZE_MAX], *rest = d->curl.out;
	json_t *feed = feed_entry(n, d->list);
	enum { CODE, ETAG, MODIFIED, RETRY, FIELDS };
	const char *field[FIELDS];

	for (i = 0; i < FIELDS; i++)
		field[i] = strsep(&rest, "\n") ?: "";
	code = atoi(field[CODE]);
	message_catch(cause);
	err = check_answer(d, status, code);
	if (!err && code == 200)
		err = keep_download(n, d);
	message_catch(NULL);
	unlink(d->part);

	note_number(feed, "trying", 0);
	note_number(feed, "asked", time(NULL));
	note_number(feed, "wait", err ? wait_asked(field[RETRY]) : 0);
	note_text(feed, "error", err ? cause : NULL);
	if (err)
		return;
	note_number(feed, "answered", time(NULL));
	if (code == 200) {
		note_text(feed, "etag", validator(field[ETAG]));
		note_text(feed, "modified", validator(field[MODIFIED]));
	}
}

static int run(struct notes *n, struct download *all, size_t count)
{
	size_t started = 0, finished = 0;
	int err = 0;

	while (finished < started || (started < count && !err)) {
		if (started == count || started - finished == AT_ONCE || err)
			finish(n, &all[finished++]);
		else if (start(n, &all[started]))
			err = -1;
		else
			started++;
	}
	return err;
}

static void enlist(struct notes *n, const struct list *l, struct buffer *due)
{
	struct download new = { l };
	const struct download *d;

	digest_text(new.digest, "%s", l->source);
	for_each_in(d, due)
		if (!strcmp(d->digest, new.digest))
			return;
	note_number(feed_entry(n, l), "trying", time(NULL));
	buffer_append(due, &new, sizeof(new));
}

int feeds_download(struct notes *n, const struct config *c, enum asking asking)
{
	struct buffer due __cleanup(buffer_free) = {};
	char cause[MESSAGE_SIZE_MAX];
	const struct download *d;
	const struct section *s;
	const struct list *l;
	int err;

	for_each_list(l, s, c)
		if (l->origin == LIST_URL && asking != ASK_NONE && is_due(n, s, l, asking))
			enlist(n, l, &due);
	if (!due.size)
		return 0;

	/* A request that cannot be noted would be made again at every turn of the timer. */
	message_catch(cause);
	err = notes_save(n, NOTE_FEEDS);
	message_catch(NULL);
	if (err) {
		for_each_in(d, &due) {
			note_number(feed_entry(n, d->list), "trying", 0);
			note_text(feed_entry(n, d->list), "error", cause);
		}
		return 0;
	}
	err = run(n, (struct download *)due.data, due.size / sizeof(*d));
	notes_save(n, NOTE_FEEDS);
	return err;
}
