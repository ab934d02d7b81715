/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SEQLOCK_H
#define SHIM_LINUX_SEQLOCK_H

typedef struct {} seqcount_t;

#define seqcount_init(seq)		((void)(seq))
#define raw_read_seqcount_begin(seq)	((void)(seq), 0)
#define raw_seqcount_begin(seq)		((void)(seq), 0)
#define read_seqcount_retry(seq, start)	((void)(start), 0)
#define raw_write_seqcount_begin(seq)	((void)(seq))
#define raw_write_seqcount_end(seq)	((void)(seq))

#endif
