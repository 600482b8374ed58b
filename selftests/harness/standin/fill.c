// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Serves a request with the same work as the module: a reservation and a key
 * for each range of IDs, then ChaCha20 in pieces of the same size. The kernel's
 * random generator is imitated block for block, because it is most of the cost
 * of a small request.
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <sodium/crypto_stream_chacha20.h>

#include "core/encode.h"
#include "../../../userspace/lib/entropy.h"
#include "standin.h"

#define PIECE_IDS (STANDIN_KEYSTREAM_MAX / UUID7_RANDOM_BYTES)
/*
 * The module gets the random bits of up to WORDS_IDS IDs from get_random_u64(),
 * and of up to BYTES_IDS from get_random_bytes(). Above that it uses a key.
 */
#define WORDS_IDS 6
#define BYTES_IDS 48

/*
 * Locks this CPU's state, or the next one that is free. Unlike the kernel, a
 * process can be preempted or signalled while it holds one, and waiting for it
 * in a signal handler would deadlock.
 */
static struct standin_cpu *get_cpu(void)
{
	for (unsigned int i = sched_getcpu();; i++) {
		struct standin_cpu *cpu = &standin_host->cpus[i % STANDIN_CPUS];

		if (!atomic_exchange(&cpu->busy, true))
			return cpu;
		if (i % STANDIN_CPUS == STANDIN_CPUS - 1)
			sched_yield();
	}
}

/* As get_random_bytes(): the start of the keystream replaces the key. */
static void random_bytes(struct standin_cpu *cpu, void *to, size_t size)
{
	static const __u8 nonce[8];
	__u8 stream[sizeof(cpu->key) + BYTES_IDS * UUID7_RANDOM_BYTES];

	if (!cpu->seeded && uuid7_getrandom(cpu->key, sizeof(cpu->key)))
		errx(EXIT_FAILURE, "the stand-in cannot get a seed");
	cpu->seeded = true;
	crypto_stream_chacha20(stream, sizeof(cpu->key) + size, nonce,
			       cpu->key);
	memcpy(cpu->key, stream, sizeof(cpu->key));
	memcpy(to, stream + sizeof(cpu->key), size);
}

/* As get_random_u64(): takes a word from a batch, and refills it when empty. */
static __u64 random_word(struct standin_cpu *cpu)
{
	if (!cpu->words_left) {
		random_bytes(cpu, cpu->words, sizeof(cpu->words));
		cpu->words_left = sizeof(cpu->words) / sizeof(cpu->words[0]);
	}
	return cpu->words[--cpu->words_left];
}

__u64 standin_random(void *to, size_t size)
{
	struct standin_cpu *cpu = get_cpu();
	__u64 word = random_word(cpu);

	if (size)
		random_bytes(cpu, to, size);
	store_release(&cpu->busy, false);
	return word;
}

/* Draws a few IDs' random bytes into @words, or else a key. */
static void draw(struct standin_cpu *cpu, __u64 *words, size_t count)
{
	if (count > BYTES_IDS)
		random_bytes(cpu, words, STANDIN_KEY_SIZE);
	else if (count > WORDS_IDS)
		random_bytes(cpu, words, count * UUID7_RANDOM_BYTES);
	else
		for (size_t i = 0; 8 * i < count * UUID7_RANDOM_BYTES; i++)
			words[i] = random_word(cpu);
}

/* Writes the records of @range, with random bits from the keystream of @key. */
static void put_keyed(__u8 *to, __u32 format, struct uuid7_range range,
		      const __u8 *key)
{
	alignas(64)
		__u8 random[PIECE_IDS * UUID7_RANDOM_BYTES + UUID7_RANDOM_SLACK];

	for (__u64 nonce = 0; range.nr; nonce++) {
		struct uuid7_range piece = uuid7_range_split(&range, PIECE_IDS);

		standin_keystream(random, (size_t)piece.nr * UUID7_RANDOM_BYTES,
				  nonce, key);
		uuid7_encode(to, format, piece, random);
		to += (size_t)piece.nr * uuid7_record_size(format);
	}
}

/* Reserves @count IDs, at most UUID7_RANGE_MAX, and writes their records. */
static void fill_run(struct standin_file *file, __u8 *to, __u32 count,
		     __u32 format, __u32 flags)
{
	__u64 words[BYTES_IDS * UUID7_RANDOM_BYTES / 8 + 1];
	struct standin_cpu *cpu = get_cpu();
	__u64 random = random_word(cpu);
	struct uuid7_request request = {
		.nr = count,
		.random = random,
	};
	struct uuid7_range range;

	if (flags & UUID7_FILL_FILE_ORDER) {
		request.file_last = &file->last;
		request.hold = uuid7_turns_in_us(STANDIN_HOLD_US);
	}
	range = standin_reserve(&cpu->cache, &request);
	words[0] = __cpu_to_le64(random >> UUID7_RESERVE_RANDOM_BITS);
	if (count > 1)
		draw(cpu, words, count);
	atomic_store_explicit(&cpu->busy, false, memory_order_release);

	if (count > BYTES_IDS)
		put_keyed(to, format, range, (__u8 *)words);
	else
		uuid7_encode(to, format, range, (__u8 *)words);
}

__u32 standin_poller_fill(struct standin_file *file, void *to, __u32 count,
			  __u32 format, __u32 flags)
{
	size_t size = uuid7_record_size(format);

	if (flags & UUID7_FILL_PREFETCH)
		count = uuid7_min(count, UUID7_PREFETCH_MAX);
	for (__u32 done = 0; done < count; done += UUID7_RANGE_MAX)
		fill_run(file, (__u8 *)to + done * size,
			 uuid7_min(count - done, UUID7_RANGE_MAX), format,
			 flags & ~UUID7_FILL_NOWAIT);
	return count;
}

/*
 * The kernel saves the caller's vector registers when a system call first uses
 * them, and restores them once, on the way back to user space.
 */
__u32 standin_fill(struct standin_file *file, void *to, __u32 count,
		   __u32 format, __u32 flags)
{
	bool uses_vectors = count > BYTES_IDS;

	if (uses_vectors)
		standin_fpu_save();
	count = standin_poller_fill(file, to, count, format, flags);
	if (uses_vectors)
		standin_fpu_restore();
	return count;
}
