// SPDX-License-Identifier: GPL-2.0
/* Countries and AS numbers. Their networks nest, and "location export" flattens them. */
#include <unistd.h>

#include "child.h"
#include "lists.h"

#define INSTALL "install the packages location and libloc-database, and run 'location update'"

const char *location_database(void)
{
	static const char *const usual[] = {
		"/var/lib/location/database.db", "/usr/share/libloc-location/location.db",
	};
	const char *chosen = getenv("AMQ_LOCATION_DATABASE");

	if (chosen)
		return access(chosen, F_OK) ? NULL : chosen;
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (!access(usual[i], F_OK))
			return usual[i];
	return NULL;
}

static int run_location(const struct list *l, const char *const *argv, struct child *child)
{
	int status;

	if (child_start(child, argv, ""))
		return -1;
	status = child_wait(child);
	if (status == CHILD_MISSING)
		return fail("%s needs the program location; " INSTALL, l->name);
	if (status)
		return fail("%s: location failed on %s, saying '%s'; if that is damaged, run 'location update'",
			    l->name, location_database(), child->error);
	return 0;
}

static const char *exported(struct run *r, const struct list *l, int version, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%sv%d.networks", r->notes.scratch, l->source, version);
	return path;
}

/* An export reads the whole database, so one serves each list that is to come. */
static int export(struct run *r, const struct list *wanted)
{
	const char *const start[] = { "location", "--database", location_database(), "export",
				"--directory", r->notes.scratch, wanted->source };
	const struct section *s;
	struct buffer argv __cleanup(buffer_free) = {};
	const struct list *l;
	char path[PATH_MAX];
	struct child child;

	buffer_append(&argv, start, sizeof(start));
	for_each_list(l, s, &r->config)
		if (l->origin == LIST_LOCATION && list_is_behind(r, l))
			buffer_append(&argv, &l->source, sizeof(l->source));
	buffer_append(&argv, &(char *){ NULL }, sizeof(char *));
	if (!run_location(wanted, (const char **)argv.data, &child))
		return 0;
	/* What it left may be cut short. */
	for_each_list(l, s, &r->config)
		if (l->origin == LIST_LOCATION)
			unlink(exported(r, l, 4, path));
	return -1;
}

/* Some countries have no networks, so only the database can tell one of those from a slip. */
static int check_known(const struct list *l)
{
	const char *const argv[] = { "location", "--database", location_database(),
				     "list-countries", NULL };
	struct child child;

	if (strlen(l->source) > 2)
		return fail("%s has no networks in %s; check the number, or run 'location update'",
			    l->name, location_database());
	if (run_location(l, argv, &child))
		return -1;
	if (strstr(child.out, l->source))
		return 0;
	return fail("%s is no country's code%s; 'location list-countries --show-name' has them",
		    l->name, strcmp(l->source, "UK") ? "" : ", but GB is");
}

int location_read(struct run *r, const struct list *l, struct keyset *set, size_t *entries)
{
	struct list_stats stats;
	char path[PATH_MAX];

	if (!location_database())
		return fail("%s needs the location database; " INSTALL, l->name);
	if (access(exported(r, l, 4, path), F_OK) && export(r, l))
		return -1;
	*entries = 0;
	for (int version = 4; version <= 6; version += 2) {
		if (list_read(exported(r, l, version, path), &l->options, keyset_take, set, &stats))
			return -1;
		*entries += stats.entries;
	}
	return *entries ? 0 : check_known(l);
}
