// SPDX-License-Identifier: GPL-2.0
/* A key on the command line, read as each type. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *arg = strndup((const char *)data, size);

	for (enum amq_key_type type = AMQ_KEY_IP; type <= AMQ_KEY_BYTES; type++)
		entry_read(type, arg, check_entry, &type);
	free(arg);
	return 0;
}
