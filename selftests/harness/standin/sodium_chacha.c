// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The stand-in's ChaCha20 for the tests, which must build without the kernel's
 * source and on any architecture. It is libsodium's, and no register is saved.
 * kernel_chacha.c has the version that the benchmark uses.
 */
#include <sodium/crypto_stream_chacha20.h>

#include "standin.h"

void standin_keystream(__u8 *to, size_t size, __u64 nonce, const __u8 *key)
{
	crypto_stream_chacha20(to, size, (const __u8 *)&nonce, key);
}

void standin_fpu_save(void)
{
}

void standin_fpu_restore(void)
{
}
