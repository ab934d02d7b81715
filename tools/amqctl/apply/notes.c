// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sodium/crypto_generichash.h>
#include <sodium/utils.h>
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "cmd/json.h"
#include "notes.h"

static const char *const note_names[NOTES] = { "feeds", "lists", "filters", "host" };

void digest_bytes(char digest[DIGEST_SIZE], const void *data, size_t size)
{
	u8 hash[DIGEST_SIZE / 2];

	crypto_generichash(hash, sizeof(hash), data, size, NULL, 0);
	sodium_bin2hex(digest, DIGEST_SIZE, hash, sizeof(hash));
}

void digest_text(char digest[DIGEST_SIZE], const char *fmt, ...)
{
	static char text[1 << 17];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	digest_bytes(digest, text, strlen(text));
}

void note_text(json_t *entry, const char *member, const char *text)
{
	if (text)
		json_object_set_new(entry, member, json_text(text));
	else
		json_object_del(entry, member);
}

void note_number(json_t *entry, const char *member, json_int_t number)
{
	if (number)
		json_object_set_new(entry, member, json_integer(number));
	else
		json_object_del(entry, member);
}

json_t *notes_entry(struct notes *n, enum topic note, const char *key)
{
	if (!json_is_object(json_object_get(n->of[note], key)))
		json_object_set_new(n->of[note], key, json_object());
	return json_object_get(n->of[note], key);
}

/* One that is damaged is as good as none, and the next apply writes it anew. */
static void read_note(struct notes *n, enum topic note)
{
	char path[PATH_MAX];
	json_t *all = NULL;

	if (notes_find(n, note_names[note], ".json", path))
		all = json_load_file(path, 0, NULL);
	if (!json_is_object(all)) {
		json_decref(all);
		all = json_object();
	}
	n->saved[note] = all;
	n->of[note] = json_deep_copy(all);
}

int notes_open(struct notes *n, const char *state, enum notes_use use)
{
	enum topic note;

	*n = (struct notes){ .use = use, .lock = -1 };
	if (snprintf(n->folder, sizeof(n->folder), "%s/apply", state) >= (int)sizeof(n->folder))
		return fail("the path in STATE_DIRECTORY is too long");
	if (use == NOTES_WRITE) {
		mkdir(state, 0700);
		if (mkdir(n->folder, 0700) && errno != EEXIST)
			return fail("cannot make %s: %m", n->folder);
	}
	if (use != NOTES_READ)
		n->lock = open(n->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (flock(n->lock, use == NOTES_WRITE ? LOCK_EX : LOCK_SH) && use == NOTES_WRITE)
		return fail("cannot open %s: %m", n->folder);

	if (use == NOTES_TRY)
		snprintf(n->scratch, sizeof(n->scratch), "%s/amq-XXXXXX",
			 getenv("TMPDIR") ?: "/tmp");
	else
		strcpy(n->scratch, n->folder);
	if (use == NOTES_TRY && !mkdtemp(n->scratch))
		return fail("cannot make %s: %m", n->scratch);
	for (note = 0; note < NOTES; note++)
		read_note(n, note);
	return 0;
}

static bool is_named(const struct notes *n, const char *file)
{
	const char *key, *suffix = strchrnul(file, '.');
	char digest[DIGEST_SIZE];
	json_t *entry;

	snprintf(digest, sizeof(digest), "%.*s", DIGEST_SIZE - 1, file);
	if (!strcmp(suffix, ".feed"))
		return json_object_get(n->saved[NOTE_FEEDS], digest);
	json_object_foreach(n->saved[NOTE_LISTS], key, entry)
		if (!strcmp(suffix, ".amq") && !strcmp(digest, noted_text(entry, "copy") ?: ""))
			return true;
	return !strcmp(suffix, ".json") || !strcmp(suffix, ".conf");
}

void notes_sweep(const struct notes *n)
{
	DIR *dir = opendir(n->scratch);
	struct dirent *entry;

	while (dir && (entry = readdir(dir)))
		if (n->use == NOTES_TRY || !is_named(n, entry->d_name))
			unlinkat(dirfd(dir), entry->d_name, 0);
	if (dir)
		closedir(dir);
}

void notes_close(struct notes *n)
{
	enum topic note;

	if (n->use == NOTES_TRY) {
		notes_sweep(n);
		rmdir(n->scratch);
	}
	for (note = 0; note < NOTES; note++) {
		json_decref(n->of[note]);
		json_decref(n->saved[note]);
	}
	if (n->lock >= 0)
		close(n->lock);
}

const char *notes_find(const struct notes *n, const char *digest, const char *suffix,
		       char path[PATH_MAX])
{
	if (!digest)
		return NULL;
	snprintf(path, PATH_MAX, "%s/%s%s", n->scratch, digest, suffix);
	if (!access(path, R_OK))
		return path;
	snprintf(path, PATH_MAX, "%s/%s%s", n->folder, digest, suffix);
	return access(path, R_OK) ? NULL : path;
}

int notes_write(const struct notes *n, const char *digest, const char *suffix,
		const struct buffer *contents)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s%s", n->scratch, digest, suffix);
	return disk_replace(path, contents);
}

int notes_save(struct notes *n, enum topic note)
{
	char *text;
	int err;

	if (n->use != NOTES_WRITE || json_equal(n->of[note], n->saved[note]))
		return 0;
	text = checked(json_dumps(n->of[note], JSON_INDENT(1)));
	err = notes_write(n, note_names[note], ".json",
			  &(struct buffer){ (u8 *)text, strlen(text) });
	free(text);
	if (err)
		return -1;
	json_decref(n->saved[note]);
	n->saved[note] = json_deep_copy(n->of[note]);
	return 0;
}
