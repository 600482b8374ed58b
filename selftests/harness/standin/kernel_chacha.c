// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The stand-in's ChaCha20 for the benchmark on x86-64. It costs what the
 * module's does, because it calls the kernel's own assembly routines, and saves
 * and restores the vector registers as the kernel must around them.
 *
 * The routines are not in this tree. "make bench" takes them from Debian's
 * linux-source package, and links this file in place of sodium_chacha.c. The
 * benchmark does so only on a CPU with AVX2.
 */
#include <err.h>
#include <immintrin.h>
#include <stdlib.h>
#include <string.h>

#include <sodium/crypto_stream_chacha20.h>

#include "standin.h"

#define BLOCK_SIZE 64
#define ROUNDS	   20

/* The parts of the CPU's state for XSAVE: x87, SSE and AVX, then AVX-512. */
#define XSTATE_AVX    0x07
#define XSTATE_AVX512 0xe0

struct chacha_state {
	char constant[16];
	__u8 key[STANDIN_KEY_SIZE];
	__u64 counter;
	__u64 nonce;
};

/* XORs @size bytes with keystream, up to the number of blocks in its name. */
typedef void xor_fn(const struct chacha_state *state, __u8 *to,
		    const __u8 *from, unsigned int size, int rounds);

xor_fn chacha_2block_xor_avx2, chacha_2block_xor_avx512vl;
xor_fn chacha_4block_xor_avx2, chacha_4block_xor_avx512vl;
xor_fn chacha_8block_xor_avx2, chacha_8block_xor_avx512vl;

static _Thread_local alignas(64) __u8 saved_registers[4096];

static bool has_avx512(void)
{
	return __builtin_cpu_supports("avx512vl") &&
	       __builtin_cpu_supports("avx512bw");
}

/* The narrowest routine that covers @size bytes, or else the widest. */
static xor_fn *routine_for(size_t size)
{
	bool avx512 = has_avx512();

	if (size > 4 * BLOCK_SIZE)
		return avx512 ? chacha_8block_xor_avx512vl :
				chacha_8block_xor_avx2;
	if (size > 2 * BLOCK_SIZE)
		return avx512 ? chacha_4block_xor_avx512vl :
				chacha_4block_xor_avx2;
	return avx512 ? chacha_2block_xor_avx512vl : chacha_2block_xor_avx2;
}

void standin_keystream(__u8 *to, size_t size, __u64 nonce, const __u8 *key)
{
	/* The routines only encrypt, so the module too gives them zeros. */
	static alignas(64) const __u8 zeros[STANDIN_KEYSTREAM_MAX];
	struct chacha_state state = { "expand 32-byte k", .nonce = nonce };

	memcpy(state.key, key, sizeof(state.key));
	for (size_t done = 0; done < size; done += 8 * BLOCK_SIZE) {
		size_t part = uuid7_min(size - done, (size_t)8 * BLOCK_SIZE);

		state.counter = done / BLOCK_SIZE;
		routine_for(part)(&state, to + done, zeros + done, part,
				  ROUNDS);
	}
}

static __u64 saved_parts(void)
{
	return XSTATE_AVX | (has_avx512() ? XSTATE_AVX512 : 0);
}

/* The kernel uses XSAVES, which is privileged. XSAVEC writes the same format. */
__attribute__((target("xsavec"))) void standin_fpu_save(void)
{
	_xsavec64(saved_registers, saved_parts());
}

/*
 * This overwrites every vector register. That is safe in a function of its own,
 * since the calling convention lets any function do so.
 */
__attribute__((target("xsave"))) void standin_fpu_restore(void)
{
	_xrstor64(saved_registers, saved_parts());
}

/*
 * A wrong call into the kernel's routines would still give bytes that look
 * random, and might be quicker. So compare every length with libsodium's.
 */
static __attribute__((constructor)) void check_keystream(void)
{
	static const __u8 key[STANDIN_KEY_SIZE] = { 1, 2, 3 };
	__u8 ours[STANDIN_KEYSTREAM_MAX], right[STANDIN_KEYSTREAM_MAX];
	const __u64 nonce = 0x0123456789abcdef;

	if (!__builtin_cpu_supports("avx2"))
		errx(EXIT_FAILURE, "this build of the stand-in needs AVX2");
	crypto_stream_chacha20(right, sizeof(right), (const __u8 *)&nonce, key);
	for (size_t size = sizeof(ours); size; size -= 5) {
		memset(ours, 0, size);
		standin_keystream(ours, size, nonce, key);
		if (memcmp(ours, right, size))
			errx(EXIT_FAILURE,
			     "the kernel's ChaCha20 is wrong for %zu bytes",
			     size);
	}
}
