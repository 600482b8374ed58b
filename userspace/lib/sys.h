/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the library needs of the system and the CPU, other than the device.
 * Internal functions return a negative errno and may clobber errno; each public
 * call that reaches one restores it. All here is async-signal-safe, and none of
 * it is a cancellation point.
 */
#ifndef UUID7_SYS_H
#define UUID7_SYS_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/single_threaded.h>

#pragma GCC visibility push(hidden)

#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define __slow_path __attribute__((__noinline__))

#define load_relaxed(p)	    atomic_load_explicit(p, memory_order_relaxed)
#define load_acquire(p)	    atomic_load_explicit(p, memory_order_acquire)
#define store_relaxed(p, v) atomic_store_explicit(p, v, memory_order_relaxed)

/* "int saved __restore_errno = errno;" puts errno back at the end of scope. */
#define __restore_errno __attribute__((__cleanup__(restore_errno), __unused__))

static inline void restore_errno(const int *saved)
{
	errno = *saved;
}

static inline long or_errno(long result)
{
	return result < 0 ? -errno : result;
}

static inline void cpu_relax(void)
{
#if defined(__x86_64__) || defined(__i386__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("isb");
#endif
}

/*
 * Compare-and-swap on a word that no other process sees. A lone thread races
 * only with its signal handlers, which cannot split an instruction, so it does
 * without the lock prefix: that is most of the cost of an ID.
 */
static inline bool private_cas(_Atomic uint64_t *word, uint64_t old,
			       uint64_t value)
{
#ifdef __x86_64__
	if (likely(__libc_single_threaded)) {
		bool swapped;

		__asm__ volatile("cmpxchgq %3, %1"
				 : "=@ccz"(swapped), "+m"(*word), "+a"(old)
				 : "r"(value)
				 : "memory");
		return swapped;
	}
#endif
	return atomic_compare_exchange_strong(word, &old, value);
}

/* Zeroed memory that a forked child finds zero again. */
int uuid7_map_wiped(size_t size, void **memory);

/* The same, unless *@slot has some already or another thread is faster. */
int uuid7_map_wiped_once(size_t size, void *_Atomic slot[static 1]);

/* Bytes from getrandom(), which waits until the kernel's generator is ready. */
int uuid7_random(void *buffer, size_t size);

/* The ChaCha20 key stream. */
void uuid7_chacha20(void *buffer, size_t size, uint64_t nonce,
		    const uint8_t key[32]);

/* A descriptor, and enough about it to notice that the number was reused. */
struct uuid7_file {
	int fd;
	int mark;
	uint64_t dev;
	uint64_t ino;
};

#define UUID7_NO_FILE ((struct uuid7_file){ .fd = -1 })

/* Takes @fd over; after an error it is closed. */
int uuid7_file_adopt(struct uuid7_file *file, int fd);
bool uuid7_file_is_ours(const struct uuid7_file *file);
void uuid7_file_close(struct uuid7_file *file);
void uuid7_close(int fd);

#pragma GCC visibility pop

#endif /* UUID7_SYS_H */
