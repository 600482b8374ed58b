/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A stand-in for /dev/uuid7, with which the real library runs at native speed
 * on a host without the module. standin.mk says how to link it.
 *
 * The stand-in runs the module's own core in user space. Its status page,
 * windows and hold timer are in memory that every process forked from the
 * program shares. Each request makes one real system call, to pay for entering
 * the kernel. It leaves out the kernel's user access checks, io_uring rings
 * that the caller sets up itself, and Snowflakes.
 */
#ifndef UUID7_STANDIN_H
#define UUID7_STANDIN_H

#include <stdalign.h>
#include <stdatomic.h>

#include <linux/uuid7.h>

#include "core/window.h"

#define STANDIN_HOLD_US 250
#define STANDIN_CPUS	256

#define STANDIN_KEY_SIZE      32
/* The module asks ChaCha20 for at most this many bytes at a time. */
#define STANDIN_KEYSTREAM_MAX 2560

/* What the kernel keeps for a CPU. @busy stands for its local_lock. */
struct standin_cpu {
	alignas(128) atomic_bool busy;
	bool seeded;
	struct uuid7_turn_cache cache;
	unsigned int words_left;
	__u8 key[STANDIN_KEY_SIZE];
	__u64 words[12];
};

/* The state that the module would keep for the whole host. */
struct standin_host {
	union {
		struct uuid7_status_page page;
		struct uuid7_atomic64 newest_turn;
		__u8 bytes[512];
	};

	alignas(128) struct uuid7_timebase origin; /* of its clocks */
	atomic_int clock_flags;
	atomic_uint clone_protection; /* what it reports; a test may set it */

	alignas(128) atomic_bool lock;
	atomic_uint window_requests;
	struct uuid7_window_ctl windows;

	alignas(128) atomic_bool armed;
	struct standin_cpu cpus[STANDIN_CPUS];
};

/* The state that the module would keep for an open file. */
struct standin_file {
	alignas(128) struct uuid7_atomic64 last;
	struct uuid7_mode_args mode;
	bool opened;
};

extern struct standin_host *standin_host;

/*
 * Starts the hold timer, which will increment the generation in the status
 * page, unless it is running. Returns whether that took a system call.
 */
bool standin_arm(void);

/* The open file behind @fd, or NULL. Makes no system call. */
struct standin_file *standin_file(int fd);

/*
 * Writes the IDs of a request, and returns how many. The caller makes the
 * request's system call, and starts the timer.
 */
__u32 standin_fill(struct standin_file *file, void *to, __u32 count,
		   __u32 format, __u32 flags);

/* The same in an SQPOLL thread, which has no user registers to save. */
__u32 standin_poller_fill(struct standin_file *file, void *to, __u32 count,
			  __u32 format, __u32 flags);

/*
 * ChaCha20, and the cost of making the vector registers free for it. Either
 * sodium_chacha.c or kernel_chacha.c defines these three.
 */
void standin_keystream(__u8 *to, size_t size, __u64 nonce, const __u8 *key);
void standin_fpu_save(void);
void standin_fpu_restore(void);

/*
 * Stores @size random bytes at @to, and returns 8 more, at the kernel's cost.
 */
__u64 standin_random(void *to, size_t size);

/* In window.c. standin_window() serves UUID7_IOC_WINDOW. */
void standin_windows_start(void);
int standin_window(struct uuid7_writer *writer);
__u32 standin_window_state(void);
__u64 standin_newest(void);
struct uuid7_range standin_reserve(struct uuid7_turn_cache *cache,
				   struct uuid7_request *request);

/*
 * Whether this thread holds the window lock. A real signal never interrupts a
 * thread in the kernel, so a test's handler must not ask for an ID then.
 */
bool standin_holds_lock(void);

/*
 * For a test that defines clock_gettime(): what the module does when the clock's
 * source changes, and when a CPU comes online. The first makes the stand-in and
 * its callers read that clock, and not the CPU's counter.
 */
void standin_check_clock(void);
void standin_compare_cpus(unsigned int one, unsigned int other);

#endif /* UUID7_STANDIN_H */
