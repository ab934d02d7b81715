/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_FPU_API_H
#define SHIM_ASM_FPU_API_H

#define XFEATURE_MASK_SSE	0
#define XFEATURE_MASK_YMM	0
#define XFEATURE_MASK_AVX512	0

/* __builtin_cpu_supports() has already asked the operating system. */
#define cpu_has_xfeatures(mask, name)	((void)(mask), 1)

#define irq_fpu_usable()	1
#define kernel_fpu_begin()	((void)0)
#define kernel_fpu_end()	((void)0)

#endif
