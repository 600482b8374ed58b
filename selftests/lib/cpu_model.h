/* SPDX-License-Identifier: GPL-2.0-only */
/* Lets a test hide features of the CPU from the library. */
#ifndef UUID7_TEST_LIB_CPU_MODEL_H
#define UUID7_TEST_LIB_CPU_MODEL_H

/* What __builtin_cpu_supports() reads. The compiler's run time fills it in. */
extern struct {
	unsigned int vendor, type, subtype, features;
} cpu_model __asm__("__cpu_model");

#endif /* UUID7_TEST_LIB_CPU_MODEL_H */
