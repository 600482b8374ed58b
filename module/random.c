// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Random bits for IDs and for writers' keys. All come from the kernel's CSPRNG:
 * directly for a few IDs, and as the key of the kernel's SIMD ChaCha20 for a
 * batch. No key or output is kept between requests.
 *
 * Clones of a VM share the CSPRNG's state until it is reseeded, and would draw
 * the same bits. So every draw is mixed with a salt that differs between
 * clones. The salt comes from the VM generation id or, if there is none, from
 * the CPU's own generator. It is XORed with uniform bits or used as a nonce, so
 * even a poor salt takes nothing from their quality.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <asm/archrandom.h>

#include "internal.h"

#define SEED_CHECK_JIFFIES (HZ / 10)

#define CPU_DRAW_TRIES 10

/* For so few words, get_random_u64() is faster than get_random_bytes(). */
#define BATCHED_WORDS_MAX 4

static_assert(UUID7_KEYSTREAM_MAX <= PAGE_SIZE);

/* A salt from the CPU's generator, and the time at which it was drawn. */
struct cpu_salt {
	u64 value;
	u64 drawn_ns;
};

static u64 id_salt __read_mostly; /* 0 without a generation id */
static DEFINE_PER_CPU(struct cpu_salt, cpu_salts);
static DECLARE_WAIT_QUEUE_HEAD(seed_wait);

/* Sets the salt that comes from the generation id. */
void uuid7_random_salt(u64 value)
{
	WRITE_ONCE(id_salt, value | 1);
}

/*
 * Draws from the CPU's generator, and returns false if there is none or it
 * keeps failing. On arm64 the kernel tries RNDR only once, and one failure
 * would leave a request with a salt that both clones have.
 */
static bool draw_from_cpu(unsigned long *value)
{
	int tries;

	for (tries = 0; tries < CPU_DRAW_TRIES; tries++) {
		if (arch_get_random_longs(value, 1))
			return true;
	}
	return false;
}

/*
 * Returns the salt for one draw. The CPU's generator can take a microsecond and
 * stall other CPUs, so a value from it is reused for hold_us.
 */
static u64 salt(void)
{
	u64 value = READ_ONCE(id_salt), now_ns;
	struct cpu_salt *cpu;
	unsigned long drawn;

	if (value)
		return value;
	cpu = get_cpu_ptr(&cpu_salts);
	now_ns = local_clock();
	if (now_ns - cpu->drawn_ns >= (u64)uuid7_hold_us * NSEC_PER_USEC &&
	    draw_from_cpu(&drawn)) {
		/*
		 * Rotate the old value in, because a long may have only 32
		 * bits.
		 */
		cpu->value = rol64(cpu->value, 32) ^ drawn;
		cpu->drawn_ns = now_ns;
	}
	value = cpu->value;
	put_cpu_ptr(&cpu_salts);
	return value;
}

u64 uuid7_random_u64(void)
{
	return get_random_u64() ^ salt();
}

void uuid7_random_words(u64 *words, size_t count)
{
	u64 mask = salt();
	size_t i;

	if (count > BATCHED_WORDS_MAX)
		get_random_bytes(words, count * sizeof(*words));
	for (i = 0; i < count; i++) {
		if (count <= BATCHED_WORDS_MAX)
			words[i] = get_random_u64();
		words[i] ^= mask;
	}
}

/* Draws the key of a writer, with which a process runs its own ChaCha20. */
void uuid7_random_key(u8 key[CHACHA_KEY_SIZE])
{
	u64 words[CHACHA_KEY_SIZE / sizeof(u64)];

	get_random_bytes(words, sizeof(words));
	words[0] ^= salt();
	memcpy(key, words, sizeof(words));
	memzero_explicit(words, sizeof(words));
}

static void keystream_start(struct chacha_state *state, const u32 *key,
			    u64 nonce)
{
	__le64 iv[2] = { 0, cpu_to_le64(nonce) };

	if (UUID7_CHACHA)
		chacha_init(state, key, (const u8 *)iv);
}

/*
 * Starts a ChaCha20 stream under a new key. The caller wipes @state afterwards.
 */
void uuid7_keystream_init(struct chacha_state *state)
{
	u32 key[CHACHA_KEY_SIZE / sizeof(u32)];

	get_random_bytes(key, sizeof(key));
	keystream_start(state, key, salt());
	memzero_explicit(key, sizeof(key));
}

/*
 * Writes the next @len bytes of the stream. The kernel's library can only
 * encrypt, so we encrypt the zero page, which saves clearing a buffer.
 */
void uuid7_keystream(struct chacha_state *state, u8 *to, size_t len)
{
	if (UUID7_CHACHA)
		chacha20_crypt(state, to, page_address(ZERO_PAGE(0)), len);
}

/*
 * Tests the kernel's ChaCha20 against a known answer. Its interface has changed
 * between kernels, and a wrong call would still give bytes that look random.
 * The answer is a digest of two full chunks of keystream, computed with
 * OpenSSL.
 */
static int __init check_keystream(void)
{
	u32 key[CHACHA_KEY_SIZE / sizeof(u32)];
	struct chacha_state state;
	unsigned int chunk, i;
	u64 digest = 0;
	u8 *bytes;

	bytes = kmalloc(UUID7_KEYSTREAM_MAX, GFP_KERNEL);
	if (!bytes)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(key); i++)
		key[i] = 0x03020100 + i * 0x04040404;
	keystream_start(&state, key, 0x0123456789abcdefULL);
	for (chunk = 0; chunk < 2; chunk++) {
		uuid7_keystream(&state, bytes, UUID7_KEYSTREAM_MAX);
		for (i = 0; i < UUID7_KEYSTREAM_MAX; i++)
			digest = digest * 257 + bytes[i];
	}
	kfree(bytes);
	if (digest == 0xf315eb9f96c58bd2ULL)
		return 0;
	pr_err("the kernel's ChaCha20 gives a wrong answer; build with UUID7_NO_CHACHA=1\n");
	return -EIO;
}

/*
 * Waits until the CSPRNG is seeded. With @nowait, it returns -EAGAIN instead.
 */
int uuid7_random_wait(bool nowait)
{
	if (likely(rng_is_initialized()))
		return 0;
	return nowait ? -EAGAIN : wait_for_random_bytes();
}

/*
 * Wakes callers of poll() once the CSPRNG is seeded. Modules get no notice of
 * that, so this work item looks ten times a second until then.
 */
static void check_seed(struct work_struct *work)
{
	if (rng_is_initialized())
		wake_up_interruptible_all(&seed_wait);
	else
		schedule_delayed_work(to_delayed_work(work),
				      SEED_CHECK_JIFFIES);
}

static DECLARE_DELAYED_WORK(seed_work, check_seed);

__poll_t uuid7_random_poll(struct file *filp, poll_table *table)
{
	poll_wait(filp, &seed_wait, table);
	return rng_is_initialized() ? EPOLLIN | EPOLLRDNORM : 0;
}

int __init uuid7_random_init(void)
{
	int err = UUID7_CHACHA ? check_keystream() : 0;

	if (!err && !rng_is_initialized())
		schedule_delayed_work(&seed_work, SEED_CHECK_JIFFIES);
	return err;
}

void uuid7_random_exit(void)
{
	cancel_delayed_work_sync(&seed_work);
}
