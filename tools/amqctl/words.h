/* SPDX-License-Identifier: GPL-2.0 */
/* The words for the protocol's enums. Each list ends with NULL. */
#ifndef AMQCTL_WORDS_H
#define AMQCTL_WORDS_H

/* Those that count from 1 have an empty word at 0. */
extern const char *const hash_words[];
extern const char *const match_words[];
extern const char *const action_words[];
extern const char *const hook_words[];
extern const char *const xdp_words[];
extern const char *const backend_words[];
extern const char *const answer_words[];

#endif
