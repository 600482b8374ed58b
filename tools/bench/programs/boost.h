/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Boost.UUID's time_generator_v7, behind a C interface. */
#ifndef BENCH_BOOST_H
#define BENCH_BOOST_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A generator for one thread, or NULL if the build found no Boost. */
void *boost_new(void);
void boost_generate(void *generator, uint8_t *to, size_t count);
/* One ID as 16 bytes, and as 36 characters with no terminator. */
void boost_generate_text(void *generator, uint8_t *to, char *text);
void boost_delete(void *generator);

#ifdef __cplusplus
}
#endif

#endif
