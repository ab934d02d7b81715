// SPDX-License-Identifier: GPL-2.0
/* The file, the copy of it that was last applied, and whether that is turned off. */
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <libgen.h>
#include <unistd.h>

#include "notes.h"

#define MAX_BYTES	(16 << 20)
#define ORIGIN		"# Applied from "

static int read_text(const char *path, struct buffer *text)
{
	FILE *in = fopen(path, "re");
	int err = 0;

	if (!in)
		return fail("cannot open %s: %m", path);
	while (!err && !feof(in)) {
		buffer_reserve(text, BUFSIZ + 1);
		text->size += fread(text->data + text->size, 1, BUFSIZ, in);
		text->data[text->size] = '\0';
		if (ferror(in))
			err = fail("cannot read %s: %m", path);
		else if (text->size > MAX_BYTES)
			err = fail("%s is past the limit of 16 MiB; use a list", path);
	}
	fclose(in);
	return err;
}

/* Windows saves text so when it is told "Unicode". What will not convert, the parser refuses. */
static void convert_utf16(struct buffer *text)
{
	size_t left = text->size, room = 2 * left;
	char *from = (char *)text->data, *to;
	struct buffer utf8 __cleanup(buffer_free) = {};
	iconv_t converter;

	if (strncmp(from, "\xff\xfe", 2) && strncmp(from, "\xfe\xff", 2))
		return;
	buffer_reserve(&utf8, room + 1);
	to = (char *)utf8.data;
	converter = iconv_open("UTF-8", "UTF-16");
	if (converter != (iconv_t)-1) {
		iconv(converter, &from, &left, &to, &room);
		iconv_close(converter);
	}
	*to = '\0';
	utf8.size = (u8 *)to - utf8.data;
	if (!left)
		swap(*text, utf8);
}

/* A link to the file is not followed, so that lists are looked for beside the link. */
int config_read(const char *path, struct config *c)
{
	char folder[PATH_MAX];

	if (read_text(path, &c->text))
		return -1;
	convert_utf16(&c->text);
	if (!realpath(dirname(strdupa(path)), folder))
		return fail("%s: %m", path);
	if (asprintf(&c->path, "%s/%s", folder[1] ? folder : "", basename(strdupa(path))) < 0)
		out_of_memory();
	if (strchr(c->path, '\n'))
		return fail("%s: the path has a line break; rename it", c->path);
	return config_parse(c);
}

static int read_unparsed(const struct notes *n, struct config *c)
{
	char path[PATH_MAX], *text, *end;

	if (!notes_find(n, "last", ".conf", path))
		return errno == ENOENT ? 1 : fail("cannot open %s: %m", path);
	if (read_text(path, &c->text))
		return -1;
	text = (char *)c->text.data;
	end = strchr(text, '\n');
	if (!end || strncmp(text, ORIGIN "/", strlen(ORIGIN "/")))
		return fail("%s is damaged; run 'amqctl apply'", path);
	*end++ = '\0';
	c->path = checked(strdup(text + strlen(ORIGIN)));
	c->text.size -= end - text;
	memmove(text, end, c->text.size + 1);
	return 0;
}

int last_read(const struct notes *n, struct config *c)
{
	return read_unparsed(n, c) ?: config_parse(c);
}

bool last_is(const struct notes *n, const struct config *c)
{
	char cause[MESSAGE_SIZE_MAX];
	struct config last __cleanup(config_free) = {};
	bool same;

	message_catch(cause);
	same = !read_unparsed(n, &last) && !strcmp(last.path, c->path) &&
	       !strcmp((char *)last.text.data, (char *)c->text.data);
	message_catch(NULL);
	return same;
}

/* After a success, @file needs disk_close(). */
int last_stage(const struct notes *n, const struct config *c, struct disk_file *file)
{
	static char path[PATH_MAX];
	char *text;
	int err, len = asprintf(&text, ORIGIN "%s\n%s", c->path, c->text.data);

	if (len < 0)
		out_of_memory();
	snprintf(path, sizeof(path), "%s/last.conf", n->folder);
	disk_init(file, path);
	err = disk_open(file, false) < 0 ? -1 :
	      disk_stage(file, &(struct buffer){ (u8 *)text, len });
	if (err)
		disk_close(file);
	free(text);
	return err;
}

/* The module's folder has a new inode each time it loads, so the mark ends with its filters. */
static const char *off_mark(const struct notes *n, char path[PATH_MAX])
{
	struct stat module = {}, folder = {};

	stat("/sys/module/amq", &module);
	stat(n->folder, &folder);
	sprintf(path, "/run/amq-off-%llu-%llu", (u64)module.st_ino, (u64)folder.st_ino);
	return path;
}

bool off_is_set(const struct notes *n)
{
	char path[PATH_MAX];

	return !access(off_mark(n, path), F_OK);
}

int off_set(const struct notes *n, bool off)
{
	char path[PATH_MAX];

	if (off == off_is_set(n))
		return 0;
	if (off ? mknod(off_mark(n, path), S_IFREG | 0600, 0) : unlink(off_mark(n, path)))
		return fail("cannot %s %s: %m", off ? "make" : "remove", path);
	return 0;
}
