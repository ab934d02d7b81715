/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_ASM_CPUFEATURE_H
#define SHIM_ASM_CPUFEATURE_H

#define X86_FEATURE_AVX2	"avx2"
#define X86_FEATURE_AVX512F	"avx512f"
#define X86_FEATURE_AVX512DQ	"avx512dq"
#define X86_FEATURE_AVX512VL	"avx512vl"

#define boot_cpu_has __builtin_cpu_supports

#endif
