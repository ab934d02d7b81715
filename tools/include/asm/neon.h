/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_NEON_H
#define SHIM_ASM_NEON_H

/* Linux's ABI for arm64 programs includes NEON. */
#define cpu_has_neon()		1

#define kernel_neon_begin()	((void)0)
#define kernel_neon_end()	((void)0)

#endif
