/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that the core needs from its host, the kernel or a process.
 *
 * The core is given its clocks, locks and random bytes by the caller. It has no
 * allocation, no floats, no mutable globals and no bare 64-bit division.
 *
 * A compare-and-swap that succeeds is a full barrier, and so is the kernel's
 * increment.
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

/* For a copy that may be torn, and is checked afterwards. */
#define uuid7_data_race(x)	      data_race(x)
/* Later loads and stores stay after it. */
#define uuid7_read_acquire(x)	      smp_load_acquire(&(x))
/* Earlier loads and stores stay before it. */
#define uuid7_write_release(x, value) smp_store_release(&(x), value)
/* No load crosses it. */
#define uuid7_read_barrier()	      smp_rmb()
/* No load or store crosses it. */
#define uuid7_full_barrier()	      smp_mb()

struct uuid7_atomic64 {
	atomic64_t value;
};

static inline __u64 uuid7_atomic64_read(const struct uuid7_atomic64 *word)
{
	return atomic64_read(&word->value);
}

static inline void uuid7_atomic64_set(struct uuid7_atomic64 *word, __u64 value)
{
	atomic64_set(&word->value, value);
}

static inline __u64 uuid7_atomic64_inc(struct uuid7_atomic64 *word)
{
	return atomic64_inc_return(&word->value);
}

static inline bool uuid7_atomic64_try_cmpxchg(struct uuid7_atomic64 *word,
					      __u64 *old, __u64 value)
{
	return atomic64_try_cmpxchg(&word->value, (s64 *)old, value);
}

static inline __u64 uuid7_div(__u64 dividend, __u32 divisor)
{
	return div_u64(dividend, divisor);
}

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/* Not an atomic load, which on i386 can be a write to a read-only page. */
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

static inline __u64 uuid7_atomic64_read(const struct uuid7_atomic64 *word)
{
	return __atomic_load_n(&word->value, __ATOMIC_SEQ_CST);
}

static inline void uuid7_atomic64_set(struct uuid7_atomic64 *word, __u64 value)
{
	__atomic_store_n(&word->value, value, __ATOMIC_RELAXED);
}

static inline __u64 uuid7_atomic64_inc(struct uuid7_atomic64 *word)
{
	return __atomic_add_fetch(&word->value, 1, __ATOMIC_SEQ_CST);
}

static inline bool uuid7_atomic64_try_cmpxchg(struct uuid7_atomic64 *word,
					      __u64 *old, __u64 value)
{
	__u64 seen = __sync_val_compare_and_swap(&word->value, *old, value);
	bool swapped = seen == *old;

	*old = seen;
	return swapped;
}

static inline __u64 uuid7_div(__u64 dividend, __u32 divisor)
{
	return dividend / divisor;
}

#endif /* __KERNEL__ */

static inline void uuid7_atomic64_max(struct uuid7_atomic64 *word, __u64 value)
{
	__u64 old = uuid7_atomic64_read(word);

	while (old < value && !uuid7_atomic64_try_cmpxchg(word, &old, value))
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
