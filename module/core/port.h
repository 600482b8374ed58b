/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What the core needs from its host, which is the kernel or a process: atomics,
 * barriers, division and byte order.
 *
 * The core is the code in this folder. The module, the library and the tests
 * all compile it. Its caller gives it clocks, locks and random bytes. It
 * allocates nothing, and has no floating point, no mutable globals and no bare
 * 64-bit division. The library needs only the headers. The sources in src/ are
 * for the module and for tests.
 *
 * A compare-and-swap that succeeds is a full barrier, and so is the kernel's
 * increment. The core relies on both.
 */
#ifndef UUID7_CORE_PORT_H
#define UUID7_CORE_PORT_H

#include <asm/byteorder.h>
#include <linux/swab.h>
#include <linux/types.h>

#ifdef __KERNEL__

#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/math64.h>

#define uuid7_read_once(x)		 READ_ONCE(x)
#define uuid7_write_once(x, value)	 WRITE_ONCE(x, value)
#define uuid7_compare_swap(x, old, next) (cmpxchg(&(x), old, next) == (old))

/* Marks a copy that may be torn, because the caller checks it afterwards. */
#define uuid7_data_race(x)	      data_race(x)
/* A load. Later loads and stores stay after it. */
#define uuid7_read_acquire(x)	      smp_load_acquire(&(x))
/* A store. Earlier loads and stores stay before it. */
#define uuid7_write_release(x, value) smp_store_release(&(x), value)
/* Earlier loads stay before later loads. */
#define uuid7_read_barrier()	      smp_rmb()
/* Earlier loads and stores stay before all later ones. */
#define uuid7_full_barrier()	      smp_mb()

struct uuid7_atomic64 {
	atomic64_t value;
};

static inline __u64 uuid7_atomic64_read(const struct uuid7_atomic64 *atomic)
{
	return atomic64_read(&atomic->value);
}

static inline void uuid7_atomic64_set(struct uuid7_atomic64 *atomic,
				      __u64 value)
{
	atomic64_set(&atomic->value, value);
}

static inline __u64 uuid7_atomic64_inc(struct uuid7_atomic64 *atomic)
{
	return atomic64_inc_return(&atomic->value);
}

static inline bool uuid7_atomic64_try_cmpxchg(struct uuid7_atomic64 *atomic,
					      __u64 *old, __u64 value)
{
	return atomic64_try_cmpxchg(&atomic->value, (s64 *)old, value);
}

static inline __u64 uuid7_div(__u64 dividend, __u32 divisor)
{
	return div_u64(dividend, divisor);
}

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/*
 * This is a volatile load. An atomic one of 64 bits can compile to cmpxchg8b on
 * i386, which would fault on the read-only status page.
 */
#define uuid7_read_once(x) (*(const __volatile__ __typeof__(x) *)&(x))
#define uuid7_write_once(x, value) \
	__atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define uuid7_read_acquire(x) __atomic_load_n(&(x), __ATOMIC_SEQ_CST)
#define uuid7_write_release(x, value) \
	__atomic_store_n(&(x), value, __ATOMIC_SEQ_CST)
#define uuid7_data_race(x)   (x)
#define uuid7_read_barrier() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define uuid7_full_barrier() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define uuid7_compare_swap(x, old, next) \
	__sync_bool_compare_and_swap(&(x), old, next)

struct uuid7_atomic64 {
	__aligned_u64 value;
};

static inline __u64 uuid7_atomic64_read(const struct uuid7_atomic64 *atomic)
{
	return __atomic_load_n(&atomic->value, __ATOMIC_SEQ_CST);
}

static inline void uuid7_atomic64_set(struct uuid7_atomic64 *atomic,
				      __u64 value)
{
	__atomic_store_n(&atomic->value, value, __ATOMIC_RELAXED);
}

static inline __u64 uuid7_atomic64_inc(struct uuid7_atomic64 *atomic)
{
	return __atomic_add_fetch(&atomic->value, 1, __ATOMIC_SEQ_CST);
}

static inline bool uuid7_atomic64_try_cmpxchg(struct uuid7_atomic64 *atomic,
					      __u64 *old, __u64 value)
{
	__u64 seen = __sync_val_compare_and_swap(&atomic->value, *old, value);
	bool swapped = seen == *old;

	*old = seen;
	return swapped;
}

static inline __u64 uuid7_div(__u64 dividend, __u32 divisor)
{
	return dividend / divisor;
}

#endif /* __KERNEL__ */

/* Raises @atomic to @value, unless it is that high already. */
static inline void uuid7_atomic64_max(struct uuid7_atomic64 *atomic,
				      __u64 value)
{
	__u64 old = uuid7_atomic64_read(atomic);

	while (old < value && !uuid7_atomic64_try_cmpxchg(atomic, &old, value))
		;
}

static __always_inline __u64 uuid7_min(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

static inline __u64 uuid7_max(__u64 a, __u64 b)
{
	return a > b ? a : b;
}

static __always_inline __u64 uuid7_load_be64(const void *from)
{
	__be64 value;

	__builtin_memcpy(&value, from, sizeof(value));
	return __be64_to_cpu(value);
}

static __always_inline __u64 uuid7_load_le64(const void *from)
{
	__le64 value;

	__builtin_memcpy(&value, from, sizeof(value));
	return __le64_to_cpu(value);
}

static __always_inline void uuid7_store_be64(void *to, __u64 value)
{
	__be64 bytes = __cpu_to_be64(value);

	__builtin_memcpy(to, &bytes, sizeof(bytes));
}

#endif /* UUID7_CORE_PORT_H */
