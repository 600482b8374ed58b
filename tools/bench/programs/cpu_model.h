/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The variable that __builtin_cpu_supports() reads on x86. */
#ifndef BENCH_CPU_MODEL_H
#define BENCH_CPU_MODEL_H

/* The compiler's run time defines it and fills it in. Its layout never changes. */
extern struct {
	unsigned int vendor, type, subtype, features;
} cpu_model __asm__("__cpu_model");

/* Bit 15 is AVX512F. Bits 20 to 31 are its extensions, from VL to VBMI2. */
#define AVX512_FEATURES 0xfff08000U

#endif
