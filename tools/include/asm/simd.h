/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_SIMD_H
#define SHIM_ASM_SIMD_H

#define may_use_simd() 1

#endif
