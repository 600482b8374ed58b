/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Conventions of the whole library.
 *
 * Internal functions return a negative errno and may clobber errno; each public
 * call that reaches one restores it. Outside streams, all of them are
 * async-signal-safe. None is a cancellation point: where libc's wrapper is one,
 * the call goes through syscall(), since a cancelled thread would never give
 * back what it had claimed.
 */
#ifndef UUID7_BASE_H
#define UUID7_BASE_H

#include <errno.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include <linux/stddef.h>

#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define __slow_path __attribute__((__noinline__))
/* The linker puts these together, so a caller that has slept fetches few lines. */
#define __fast_path __attribute__((__hot__))
/* Likewise for small variables, which in .bss would lie between whole pages. */
#define __fast_data __attribute__((__section__(".data")))

#define load_relaxed(p)	    atomic_load_explicit(p, memory_order_relaxed)
#define load_acquire(p)	    atomic_load_explicit(p, memory_order_acquire)
#define store_relaxed(p, v) atomic_store_explicit(p, v, memory_order_relaxed)
#define store_release(p, v) atomic_store_explicit(p, v, memory_order_release)

/* Keeps data apart that different CPUs write. Some fetch lines in pairs. */
#define CACHE_LINE 128

/*
 * The library's state is static, so that it goes when a plug-in that holds a
 * copy of the library is unloaded. What needs pages of its own has this alignment.
 */
#if defined(__x86_64__) || defined(__i386__)
#define LARGEST_PAGE 4096
#else
#define LARGEST_PAGE 65536
#endif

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

static inline void prefetch_for_writing(const void *address)
{
#if defined(__x86_64__)
	/* Compilers do not count on it, but the few CPUs without it ignore it. */
	__asm__("prefetchw %0" : : "m"(*(const char *)address));
#else
	__builtin_prefetch(address, 1);
#endif
}

static __always_inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	if (unlikely(clock_gettime(clock, &now)))
		return 0;
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#endif /* UUID7_BASE_H */
