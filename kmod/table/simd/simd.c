// SPDX-License-Identifier: GPL-2.0
/*
 * The choice of a vector back end, and the one guard around them. A file that
 * is built with vector flags may use those registers anywhere, so the guard
 * lives here, in a file that is built without them.
 */
#include <asm/cpufeature.h>
#include <linux/preempt.h>

#include "simd.h"

#ifdef CONFIG_AMQ_NEON

enum amq_backend amq_simd_best(void)
{
	return cpu_has_neon() ? AMQ_BACKEND_NEON : AMQ_BACKEND_SCALAR;
}

static bool run_vectors(const struct amq_table *t, struct amq_vector_job *job)
{
	if (!neon_usable())
		return false;
	with_neon(amq_neon(t, job));
	return true;
}

#else

#include <asm/fpu/api.h>

enum amq_backend amq_simd_best(void)
{
	const u64 avx = XFEATURE_MASK_SSE | XFEATURE_MASK_YMM;

	if (!boot_cpu_has(X86_FEATURE_AVX2) || !cpu_has_xfeatures(avx, NULL))
		return AMQ_BACKEND_SCALAR;
	if (boot_cpu_has(X86_FEATURE_AVX512F) &&
	    boot_cpu_has(X86_FEATURE_AVX512DQ) &&
	    boot_cpu_has(X86_FEATURE_AVX512VL) &&
	    cpu_has_xfeatures(avx | XFEATURE_MASK_AVX512, NULL))
		return AMQ_BACKEND_AVX512;
	return AMQ_BACKEND_AVX2;
}

static bool run_vectors(const struct amq_table *t, struct amq_vector_job *job)
{
	if (!irq_fpu_usable())
		return false;

	kernel_fpu_begin();
	if (t->backend == AMQ_BACKEND_AVX512)
		amq_avx512(t, job);
	else
		amq_avx2(t, job);
	kernel_fpu_end();
	return true;
}

#endif

/*
 * irq_fpu_usable() warns in an NMI. The end of a section enables bottom halves
 * in some kernels, which is not allowed with interrupts off.
 */
bool amq_simd_run(const struct amq_table *t, struct amq_vector_job *job)
{
	return t->backend != AMQ_BACKEND_SCALAR && job->keys.count >= AMQ_SIMD_MIN_KEYS &&
	       !in_nmi() && !irqs_disabled() && run_vectors(t, job);
}
