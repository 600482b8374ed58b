/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The library, as a caller sees it. The harness runs each test in a child of its
 * own, so each meets the library unused. Most tests run on whichever back end
 * the machine has: the module in a guest, the fallback on a host without it.
 */
#ifndef UUID7_SELFTESTS_LIBRARY_H
#define UUID7_SELFTESTS_LIBRARY_H

#include <sys/mman.h>
#include <sys/syscall.h>
#include <uuid7.h>

#include "../standin/standin.h"
#include "ledger.h"
#include "test.h"

/* So long that a batch outlives a fork, and any caller counts as busy. */
#define LONG_HOLD "hold_us=1000000"

/* For tests of the batch, which callers would otherwise leave for windows. */
#define BATCHES_ONLY LONG_HOLD " windows=0"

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
#pragma weak standin_holds_lock
#pragma weak standin_judge_clock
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

#define NEED(able, need) SKIP_UNLESS(able, "needs " need)
#define NEED_MODULE()	 NEED(module_loaded(), "the module")
#define NEED_GUEST()	 NEED(in_guest(), "a guest")

/* Returns false, and does nothing, outside a guest. */
static inline bool reload_module(const char *parameters)
{
	const char *path = getenv("UUID7_KO");
	int fd, err;

	if (!in_guest() || !path)
		return false;
	/* A closed ring lets go of its files a little later. */
	await((err = result(syscall(SYS_delete_module, "uuid7", O_NONBLOCK))) !=
	      -EWOULDBLOCK);
	fd = open_device(path, O_RDONLY);
	require(!err && !syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return true;
}

/* Sorts before every ID. */
#define NIL ((uuid7_t){ 0 })

/* Dies unless @uuid is NIL or of version 7. */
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

static inline bool is_from_window(uuid7_t id)
{
	return id_of(id).count < UUID7_WRITERS;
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

/* Enough calls to leave a batch part used. */
static inline uuid7_t warm(struct uuid7_stream *stream)
{
	return draw(stream, NIL, 1000);
}

/* Cuts the batches short until uuid7_next() uses a window, if there are any. */
static inline bool enter_window(void)
{
	struct uuid7_info info;

	if (uuid7_get_info(&info) ||
	    UUID7_WINDOW_STATE(info.features) != UUID7_WINDOWS_ON)
		return false;
	for (int calls = 0; !is_from_window(next()); calls++) {
		require(calls < 1000000);
		fill_one();
	}
	return true;
}

#endif /* UUID7_SELFTESTS_LIBRARY_H */
