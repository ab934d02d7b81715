// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>

#include "words.h"

const char *const hash_words[] = {
	"", "fast", "siphash", "multiply-shift", "jenkins", "murmur3",
	"superfast", "md5", "sha1", "null", NULL
};

const char *const match_words[] = { "", "src", "dst", "flow", "either", NULL };
const char *const action_words[] = { "", "count", "drop", "mark", "add", "pass", NULL };
const char *const hook_words[] = { "prerouting", "output", "ingress", "xdp", "postrouting", NULL };
const char *const xdp_words[] = { "off", "native", "generic", NULL };
const char *const backend_words[] = { "scalar", "avx2", "avx512", "neon", NULL };
const char *const answer_words[] = { "no", "maybe", "yes", NULL };
