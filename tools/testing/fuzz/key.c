// SPDX-License-Identifier: GPL-2.0
/* A key on the command line, read as each type. */
#include "fuzz.h"
#include "input/list.h"

/* What "amqctl keys" would print for an address, "amqctl load" takes back. */
static int check_listed(const struct entry *entry, void *ctx)
{
	const struct list_options options = { .type = AMQ_KEY_IP };
	char text[ENTRY_TEXT_SIZE];
	struct list_stats stats;

	entry_format(AMQ_KEY_IP, entry, text);
	assert(!list_read(as_file((const u8 *)text, strlen(text)), &options,
			  check_same, (void *)entry, &stats));
	assert(stats.entries == 1);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *arg = strndup((const char *)data, size);

	for (enum amq_key_type type = AMQ_KEY_IP; type <= AMQ_KEY_BYTES; type++)
		entry_read(type, arg, check_entry, &type);
	entry_read(AMQ_KEY_IP, arg, check_listed, NULL);
	free(arg);
	return 0;
}
