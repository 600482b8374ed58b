// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * ChaCha20 (RFC 8439) for each instruction set, and the choice between them.
 *
 * The library has its own because it must run in a signal handler, and in a host
 * program that knows nothing of it. Cipher libraries choose their vector code in a
 * start-up call that takes a lock, may abort, and belongs to the program.
 * selftests/lib/chacha.c compares each version with libsodium's.
 */
#include <string.h>

#include "chacha.h"

/* Four blocks fill 128-bit registers, and eight would spill out of them. */
#define CHACHA_FUNCTION chacha20
#define CHACHA_LANES	4
#include "chacha_body.h"

#if defined(__x86_64__) || defined(__i386__)

#define CHACHA_FUNCTION __attribute__((__target__("avx2"))) chacha20_avx2
#define CHACHA_LANES	8
#include "chacha_body.h"

/*
 * The same width as AVX2, but with a rotate instruction and more registers. Every
 * CPU with AVX-512VL also has BW, and without that GCC 8 emits invalid moves.
 */
#define CHACHA_FUNCTION \
	__attribute__((__target__("avx512vl,avx512bw"))) chacha20_avx512vl
#define CHACHA_LANES 8
#include "chacha_body.h"

#define CHACHA_FUNCTION __attribute__((__target__("avx512f"))) chacha20_avx512
#define CHACHA_LANES	16
#include "chacha_body.h"

#endif

void uuid7_chacha20(uint8_t stream[UUID7_KEYSTREAM_SIZE],
		    const uint8_t key[UUID7_CHACHA_KEY_SIZE])
{
#if defined(__x86_64__) || defined(__i386__)
	if (__builtin_cpu_supports("avx512vl")) {
		chacha20_avx512vl(stream, NULL, key);
		return;
	}
	if (__builtin_cpu_supports("avx2")) {
		chacha20_avx2(stream, NULL, key);
		return;
	}
#endif
	chacha20(stream, NULL, key);
}

bool uuid7_chacha20_wide(uint8_t stream[UUID7_KEYSTREAM_SIZE],
			 uint8_t extra[UUID7_KEYSTREAM_SIZE],
			 const uint8_t key[UUID7_CHACHA_KEY_SIZE])
{
#if defined(__x86_64__) || defined(__i386__)
	/*
	 * CPUs from before VBMI2 lower their frequency for 512-bit work, which
	 * would slow down the rest of the program.
	 */
	if (__builtin_cpu_supports("avx512vbmi2")) {
		chacha20_avx512(stream, extra, key);
		return true;
	}
#else
	(void)extra;
#endif
	uuid7_chacha20(stream, key);
	return false;
}
