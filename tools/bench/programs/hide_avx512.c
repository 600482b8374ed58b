// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * With UUID7_HIDE_AVX512=1 in the environment, makes the program behave as on a
 * CPU that has AVX2 and no AVX-512. The library and the stand-in both choose
 * their code with __builtin_cpu_supports(), so it is enough to edit the
 * variable that this built-in reads.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_model.h"

#ifdef __x86_64__
/* The priority puts this after the run time's constructor, and before others. */
static __attribute__((constructor(102))) void hide_avx512(void)
{
	const char *hide = getenv("UUID7_HIDE_AVX512");

	if (!hide || strcmp(hide, "1"))
		return;
	cpu_model.features &= ~AVX512_FEATURES;
	/* The compiler does not know that the built-in reads cpu_model. */
	asm volatile("" : : : "memory");
	if (__builtin_cpu_supports("avx512f") ||
	    __builtin_cpu_supports("avx512vl") ||
	    __builtin_cpu_supports("avx512vbmi2"))
		errx(2, "cannot hide AVX-512 with this compiler's run time");
}
#endif
