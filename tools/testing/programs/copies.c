// SPDX-License-Identifier: GPL-2.0
/*
 * The half of amqctl apply that needs no kernel: it brings a file's lists up to date, keeps
 * their copies, and exits as apply would. Then it says whether each list's copy has ADDRESS.
 *
 *   copies FILE [--offline | --refresh] [--force] [--last] [ADDRESS]
 */
#include "apply/applied.h"
#include "apply/lists.h"
#include "options.h"

static int print_lists(const struct entry *e, void *ctx)
{
	struct run *r = ctx;
	struct applied a = { r->notes, r->config };
	const struct section *s;
	json_t *names, *name;
	size_t i;

	for_each_in(s, &r->config.sections) {
		names = applied_lists_with(&a, s, e->key, e->len);
		json_array_foreach(names, i, name)
			puts(strrchr(json_string_value(name), '/') ?: json_string_value(name));
		json_decref(names);
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct options opts = {};
	struct run r = {};
	int err;

	if (options_parse(argc, argv, OPT(OFFLINE) | OPT(REFRESH) | OPT(FORCE) | OPT(LAST), &opts))
		return 2;
	run_take_options(&r, &opts);
	err = notes_open(&r.notes, state_directory(), NOTES_WRITE) ||
	      config_read(opts.args[0], &r.config) ||
	      lists_update(&r) || notes_save(&r.notes, NOTE_LISTS);
	notes_sweep(&r.notes);
	if (!err && opts.args[1])
		err = entry_read(AMQ_KEY_IP, opts.args[1], print_lists, &r);
	notes_close(&r.notes);
	config_free(&r.config);
	return err ? 2 : r.has_trouble;
}
