/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_LINUX_SLAB_H
#define SHIM_LINUX_SLAB_H

#include <stdlib.h>

#define GFP_KERNEL_ACCOUNT	0
#define __GFP_NOWARN		0
#define __GFP_RETRY_MAYFAIL	0

#define kmalloc(size, flags) malloc(size)
#define kfree	free
#define kvfree	free

void *kvzalloc(size_t size, int flags);
void *kmemdup(const void *from, size_t size, int flags);

#endif
