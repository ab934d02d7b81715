// SPDX-License-Identifier: GPL-2.0
/* List files. The last byte picks the options, and a newline the usual ones. */
#include "fuzz.h"
#include "input/list.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct list_column columns[] = {
		{}, { 1 }, { 2 }, { 3 }, { 1, 2 }, { 2, 3 }, { 3, 4 }, { .all = true },
	};
	u8 choice = size ? data[--size] ^ '\n' : 0;
	struct list_options options = {
		.type		= choice & 0x80 ? AMQ_KEY_IP + choice % 4 : AMQ_KEY_IP,
		.column		= columns[choice / 4 % ARRAY_SIZE(columns)],
		.skip_invalid	= choice & 0x20,
	};
	struct list_stats stats;

	list_read(as_file(data, size), &options, check_entry, &options.type, &stats);
	return 0;
}
