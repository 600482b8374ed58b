/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Helpers for tests of the library. Each wraps a call, and dies if that fails or
 * changes errno.
 *
 * The harness runs each test in a new child process, so every test finds the
 * library unused. Most tests run on whichever back end the machine has: the module
 * in a guest, and the fallback on a host without it.
 */
#ifndef UUID7_SELFTESTS_LIBRARY_H
#define UUID7_SELFTESTS_LIBRARY_H

#include <sys/mman.h>
#include <sys/syscall.h>
#include <uuid7.h>

#include "standin/standin.h"
#include "checker.h"
#include "module.h"
#include "test.h"

/* With a hold this long, a stream's batch and a thread's mask outlive a fork. */
#define LONG_HOLD "hold_us=1000000"

/* For tests that define ioctl() in place of libc's. */
#ifdef __GLIBC__
#define IOCTL_REQUEST unsigned long
#else
#define IOCTL_REQUEST int
#endif

/* qemu-user 7.2 enters a signal handler with the stack misaligned. */
#ifdef __x86_64__
#define __handler __attribute__((force_align_arg_pointer))
#else
#define __handler
#endif

/* These are NULL in programs that are not linked with the stand-in. */
#pragma weak standin_host
#pragma weak standin_holds_lock
#pragma weak standin_check_clock
#pragma weak standin_compare_cpus

#define ERRNO_CANARY 4242

/* The result of a library call, which must leave errno alone. */
#define CALL(call) (errno = ERRNO_CANARY, checked_errno(call))

static inline int checked_errno(int ret)
{
	require(errno == ERRNO_CANARY);
	return ret;
}

static inline bool module_loaded(void)
{
	return !access(DEV_UUID7, R_OK);
}

/* Enters a folder that is empty for good, as it has been removed. */
static inline bool enter_empty_root(void)
{
	char path[] = "/tmp/uuid7-root-XXXXXX";

	require(mkdtemp(path) && !chdir(path) && !rmdir(path));
	return !chroot(".");
}

#define NEED(able, need) SKIP_UNLESS(able, "needs " need)
#define NEED_MODULE()	 NEED(module_loaded(), "the module")
#define NEED_GUEST()	 NEED(in_guest(), "a guest")

/* Reloads the module with @parameters. Outside a guest, it only returns false. */
static inline bool reload_module(const char *parameters)
{
	if (!in_guest())
		return false;
	reload("%s", parameters);
	return true;
}

/* Sorts before every ID. */
#define NIL ((uuid7_t){ 0 })

/* Takes @uuid apart. Dies unless it is NIL or of version 7. */
static inline struct id id_of(uuid7_t uuid)
{
	struct id id = { 0 };

	if (memcmp(&uuid, &NIL, sizeof(uuid)))
		decode(UUID7_FORMAT_RAW, &uuid, &id);
	return id;
}

static inline bool before(uuid7_t a, uuid7_t b)
{
	return id_before(id_of(a), id_of(b));
}

static inline int64_t ms_of(uuid7_t id)
{
	return uuid7_id_ms(id.bytes);
}

/* On the module, only IDs that were made in a window have such low counts. */
static inline bool is_from_window(uuid7_t id)
{
	return id_of(id).count < UUID7_WRITERS;
}

static inline unsigned int backend(void)
{
	unsigned int found = 0;

	require(!CALL(uuid7_backend(&found, NULL)));
	return found;
}

static inline unsigned int order(void)
{
	unsigned int found = 0;

	require(!CALL(uuid7_order(&found)));
	return found;
}

static inline uuid7_t next(void)
{
	uuid7_t id = NIL;

	require(!CALL(uuid7_next(&id)) && id_of(id).turn);
	return id;
}

static inline uuid7_t fill_one(void)
{
	uuid7_t id = NIL;

	require(!CALL(uuid7_fill(&id, 1)) && id_of(id).turn);
	return id;
}

/*
 * Makes a fill that is too large for a window, so that the library has to use its
 * descriptor. Returns the last ID.
 */
static inline uuid7_t large_fill(void)
{
	uuid7_t ids[WINDOW_FILL_MAX + 1];

	require(!CALL(uuid7_fill(ids, ARRAY_SIZE(ids))));
	require(id_of(ids[WINDOW_FILL_MAX]).turn);
	return ids[WINDOW_FILL_MAX];
}

static inline struct uuid7_stream *open_stream(unsigned int flags)
{
	struct uuid7_stream *stream;

	require(!CALL(uuid7_stream_open(&stream, flags)));
	return stream;
}

static inline uuid7_t stream_next(struct uuid7_stream *stream)
{
	uuid7_t id = NIL;

	require(!CALL(uuid7_stream_next(stream, &id)) && id_of(id).turn);
	return id;
}

static inline unsigned int transport_of(struct uuid7_stream *stream,
					int *reason)
{
	unsigned int transport = 0;

	require(!CALL(uuid7_stream_transport(stream, &transport, reason)));
	return transport;
}

/* Dies unless @count IDs rise from @last. Returns the final one. */
static inline uuid7_t rising(uuid7_t last, const uuid7_t *ids, size_t count)
{
	struct id after = id_of(last);

	check_filled(UUID7_FORMAT_RAW, ids, count, &after);
	return ids[count - 1];
}

/* Draws IDs that must rise from @last, from @stream or else uuid7_next(). */
static inline uuid7_t draw(struct uuid7_stream *stream, uuid7_t last,
			   long count)
{
	struct id after = id_of(last);

	while (count--) {
		require(!CALL(stream ? uuid7_stream_next(stream, &last) :
				       uuid7_next(&last)));
		check_filled(UUID7_FORMAT_RAW, &last, 1, &after);
	}
	return last;
}

/*
 * Stores exactly @count IDs, which must rise from @last, by a random mix of
 * uuid7_next() and uuid7_fill(). Returns the final one.
 */
static inline uuid7_t draw_mixed(uuid7_t last, uuid7_t *ids, size_t count,
				 uint64_t seed)
{
	for (size_t done = 0, size; done < count; done += size) {
		size = pick(&seed, 4) ? 0 : pick_fill_size(&seed);
		size = MIN(size, count - done);
		require(!CALL(size ? uuid7_fill(ids + done, size) :
				     uuid7_next(ids + done)));
		size = MAX(size, 1);
	}
	return rising(last, ids, count);
}

/* Makes enough calls to leave a batch, or a pool of random bytes, partly used. */
static inline uuid7_t warm(struct uuid7_stream *stream)
{
	return draw(stream, NIL, 1000);
}

static inline bool windows_are_on(void)
{
	struct uuid7_info info;

	return !uuid7_get_info(&info) &&
	       UUID7_WINDOW_STATE(info.features) == UUID7_WINDOWS_ON;
}

#define NEED_WINDOW() NEED(enter_window(), "the module and a fine clock")

/* Calls uuid7_next() until it uses a window. Returns false if there are none. */
static inline bool enter_window(void)
{
	if (!windows_are_on())
		return false;
	await(is_from_window(next()));
	return true;
}

/*
 * Counts the places at which two rows of IDs have random bits from the same
 * bytes. Different masks would hide that, so this compares the XOR of each ID with
 * the one before it, in which the mask cancels out.
 */
static inline int count_shared_bits(const uuid7_t *ours, const uuid7_t *theirs,
				    size_t count)
{
	int64_t *bits = map_shared(2 * count * sizeof(*bits));
	size_t used = 0;
	int shared = 0;

	for (size_t i = 1; i < count; i++) {
		bits[used++] = id_of(ours[i - 1]).random ^
			       id_of(ours[i]).random;
		bits[used++] = id_of(theirs[i - 1]).random ^
			       id_of(theirs[i]).random;
	}
	percentile(bits, used, 0);
	while (--used)
		shared += bits[used - 1] == bits[used];
	return shared;
}

#endif /* UUID7_SELFTESTS_LIBRARY_H */
