/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Conventions and small helpers for the whole library.
 *
 * An internal function returns a negative errno. It may also change errno itself,
 * which the public call above it then restores. Every function outside streams is
 * async-signal-safe.
 *
 * No function is a cancellation point, because a cancelled thread would never
 * unlock its slot. Where libc's wrapper is one, we call syscall() instead.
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
/*
 * The linker puts hot functions side by side, so that a caller which wakes up with
 * cold caches has few lines and pages to fetch. A slow path is hot too if such
 * a caller runs it every time.
 */
#define __hot	    __attribute__((__hot__))
/* This does the same for small variables, which .bss would scatter over its pages. */
#define __hot_data  __attribute__((__section__(".data")))

#define load_relaxed(p)	    atomic_load_explicit(p, memory_order_relaxed)
#define load_acquire(p)	    atomic_load_explicit(p, memory_order_acquire)
#define store_relaxed(p, v) atomic_store_explicit(p, v, memory_order_relaxed)
#define store_release(p, v) atomic_store_explicit(p, v, memory_order_release)

/* Data that different CPUs write is this far apart. Some fetch 64-byte lines in pairs. */
#define CACHE_LINE 128

/*
 * The alignment of state that needs pages of its own. That state is static and not
 * allocated, so that unloading a plug-in with a copy of the library frees it.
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

/* Turns the result of a libc call into the kernel's form: a negative errno for -1. */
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

/* Reads a clock in nanoseconds. Returns 0 if it cannot be read. */
static __always_inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	if (unlikely(clock_gettime(clock, &now)))
		return 0;
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

#endif /* UUID7_BASE_H */
