// SPDX-License-Identifier: GPL-2.0
/* wordexp() is of no use here: it expands variables, and in musl it runs a shell. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "script.h"

#define READ_SIZE	(1024 * 1024)
#define MAX_LINE	(16 * READ_SIZE)

int script_open(struct script *s, const char *path, bool like_shell)
{
	*s = (struct script){ .name = "standard input", .like_shell = like_shell };
	if (!path || !strcmp(path, "-") || !strcmp(path, "/dev/stdin"))
		return 0;
	s->name = path;
	s->fd = open(path, O_RDONLY | O_CLOEXEC);
	return s->fd < 0 ? fail("%s: cannot open it: %m", path) : 0;
}

void script_close(struct script *s)
{
	if (s->fd > 0)
		close(s->fd);
	free(s->text.data);
	free(s->words.data);
}

off_t script_start(const struct script *s)
{
	struct stat st;

	return !fstat(s->fd, &st) && S_ISREG(st.st_mode) ? lseek(s->fd, 0, SEEK_CUR) : -1;
}

int script_rewind(struct script *s, off_t start)
{
	s->line = 0;
	s->ended = false;
	s->text.size = 0;
	s->at = 0;
	if (lseek(s->fd, start, SEEK_SET) < 0)
		return fail("%s: cannot read it again: %m", s->name);
	return 0;
}

static bool is_gap(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

/* Takes the quotes off the word at @p, in place. Returns where the rest starts. */
static char *unquote(struct script *s, char *p)
{
	char *to = p, quote = 0;

	for (; *p && (quote || !is_gap(*p)); p++) {
		if (quote ? *p == quote : *p == '"' || (*p == '\'' && s->like_shell)) {
			quote ^= *p;
			continue;
		}
		if (*p == '\\' && s->like_shell && quote != '\'') {
			if (!p[1])
				s->flaw = "a backslash cannot continue a line";
			else if (!quote || strchr("\"\\$`", p[1]))
				p++;
		}
		*to++ = *p;
	}
	if (quote)
		s->flaw = "a quote is not closed";
	p += !!*p;
	*to = '\0';
	return p;
}

static void split(struct script *s, char *p)
{
	s->words.size = 0;
	for (s->argc = 0;; s->argc++) {
		while (is_gap(*p))
			p++;
		if (!*p || (*p == '#' && (s->like_shell || !s->argc)))
			p = NULL;
		buffer_append(&s->words, &p, sizeof(p));
		if (!p)
			break;
		p = unquote(s, p);
	}
	s->argv = (char **)s->words.data;
}

bool script_next(struct script *s)
{
	char *line, *end;

	if (s->at == s->text.size)
		return false;
	line = (char *)s->text.data + s->at;
	end = memchr(line, '\n', s->text.size - s->at);
	if (!end)
		return false;
	*end = '\0';
	s->at += end + 1 - line;
	s->line++;
	s->flaw = line + strlen(line) < end ? "the line has a NUL byte" : NULL;
	split(s, line);
	return true;
}

int script_wait(struct script *s)
{
	struct buffer *text = &s->text;
	ssize_t len;

	if (s->ended)
		return 0;
	if (text->size - s->at > MAX_LINE)
		return fail("%s: line %zu is past the limit of 16 MiB", s->name, s->line + 1);
	buffer_reserve(text, READ_SIZE);
	text->size -= s->at;
	memmove(text->data, text->data + s->at, text->size);
	s->at = 0;

	len = read(s->fd, text->data + text->size, READ_SIZE);
	if (len < 0)
		return fail("%s: cannot read it: %m", s->name);
	text->size += len;
	s->ended = !len;
	if (s->ended && text->size)
		text->data[text->size++] = '\n';
	return 1;
}
