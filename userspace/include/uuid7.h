/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * libuuid7: UUIDv7, ULID and Snowflake IDs in one order across the host.
 * Build with "pkg-config --cflags --libs uuid7". See libuuid7(3).
 *
 * A call that returns int gives 0 or a negative errno; uuid7_strerror() says
 * what to do about it. No call prints, aborts, changes errno, starts a thread
 * or is a cancellation point. Pointers must be valid unless a call says that
 * it takes NULL. Unknown flags and formats give -EINVAL.
 *
 * Any thread, forked child or signal handler may make any call, except those
 * on streams. Parent and child share no ID, except that if a signal handler
 * forks while its thread is inside a call, that call may give both the same.
 *
 * Host order: if one call returns before another starts, in any process on the
 * host, its IDs sort before the other's. Without the kernel module, 128-bit
 * IDs are made in the process, and uuid7_order() tells how far that holds.
 */
#ifndef UUID7_H
#define UUID7_H

#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A UUID or a ULID. Big-endian: memcmp() gives the order. */
typedef struct {
	uint8_t bytes[16];
} uuid7_t;

/* Never make IDs in the process: fail if /dev/uuid7 cannot be used. */
#define UUID7_REQUIRE_DEVICE (1U << 0)

/**
 * uuid7_init() - choose the back end and open the device now
 * @flags: 0 or UUID7_REQUIRE_DEVICE
 *
 * Optional: the first call that needs a back end chooses it, for the life of
 * the process and its forks. Call this before chroot() or entering a sandbox.
 *
 * Return: a transient error such as -EMFILE, after which no back end is chosen yet.
 * With UUID7_REQUIRE_DEVICE, the call also fails with the reason why the device
 * cannot be used, such as -ENOENT. Each later call for 128-bit IDs then tries the
 * device again, and fails until it can be used. If the fallback had already been
 * chosen, those calls fail for good.
 */
int uuid7_init(unsigned int flags);

/* The kernel module: IDs are in host order. */
#define UUID7_BACKEND_DEVICE  1
/* The fallback: IDs are made in this process. See uuid7_order(). */
#define UUID7_BACKEND_PROCESS 2

/**
 * uuid7_backend() - tell where 128-bit IDs come from, choosing if need be
 * @backend: receives a UUID7_BACKEND_*
 * @reason: NULL, or receives the negative errno that ruled the device out, or 0
 */
int uuid7_backend(unsigned int *backend, int *reason);

/* With the module: host order, whatever the wall clock does. */
#define UUID7_ORDER_HOST    1
/*
 * The fallback: order within the process whatever the wall clock does, and
 * between processes unless it goes back.
 */
#define UUID7_ORDER_CLOCK   2
/* The fallback on a coarse clock: order within the process alone. */
#define UUID7_ORDER_PROCESS 3

/**
 * uuid7_order() - tell how far the order of 128-bit IDs reaches now
 * @order: receives a UUID7_ORDER_*
 *
 * Return: as uuid7_init().
 */
int uuid7_order(unsigned int *order);

/**
 * uuid7_lead() - tell how far the time in new IDs is ahead of the wall clock
 * @lead_ms: receives the lead, or 0 if there is none
 *
 * IDs never go back. So after the clock is set back, their time is ahead of it until
 * it catches up. The call uses up one ID.
 *
 * Return: as uuid7_next().
 */
int uuid7_lead(uint64_t *lead_ms);

/**
 * uuid7_next() - get one ID, in host order
 * @id: receives it
 *
 * The ID has the time of the call. A thread makes about one system call a second,
 * or one for each ID while the module opens no window. The call never waits
 * for another thread, and never uses io_uring.
 *
 * Return: an error only if memory, the device or getrandom() is denied to the
 * process. A descriptor that the program has closed is opened again.
 */
int uuid7_next(uuid7_t *id);

/**
 * uuid7_next_after() - get one ID that also sorts after an ID from any host
 * @seen: a version 7 UUID from any generator; it may be the same object as @id
 * @id: receives the new ID; untouched after an error
 * @timeout_ms: how long to wait; 0 not at all, negative without limit
 *
 * If @seen is ahead, the call waits for this host's clock to pass it. It never
 * moves the host's time, so a wrong @seen harms no other caller. Every later ID
 * sorts after @seen too, as far as uuid7_order() reaches. Signals do not cut the
 * wait short. Other generators may put random bits below the millisecond, so
 * allow 1 ms more than the clocks can differ by.
 *
 * Return: -ETIMEDOUT, as soon as it is clear that the wait would be too long;
 * -ENOMSG if @seen is not a version 7 UUID; or as uuid7_next().
 */
int uuid7_next_after(const uuid7_t *seen, uuid7_t *id, int timeout_ms);

/**
 * uuid7_try_after() - uuid7_next_after() for a caller that does its own waiting
 * @seen: a version 7 UUID from any generator; it may be the same object as @id
 * @id: receives the new ID; untouched after an error
 * @wait_ns: with -ETIMEDOUT, receives the time until a call will succeed, which
 *	is at least 1. It holds unless the clock is set.
 *
 * Return: as uuid7_next_after() with a timeout of 0.
 */
int uuid7_try_after(const uuid7_t *seen, uuid7_t *id, uint64_t *wait_ns);

/**
 * uuid7_fill() - get rising IDs, in host order
 * @ids: receives them
 * @count: how many; 0 does nothing
 *
 * Up to 1,024 IDs are made as uuid7_next() makes one, nearly always with no system
 * call. With the module, more than that take one ioctl. Signals do not cut the call
 * short, and it never uses io_uring.
 *
 * Return: as uuid7_next(). After an error, use nothing in @ids.
 */
int uuid7_fill(uuid7_t *ids, size_t count);

/**
 * uuid7_snowflake() - get rising Snowflake IDs from /dev/snowflake
 * @ids: receives them
 * @count: how many; 0 only opens the device, as is needed before chroot()
 * @timeout_ms: how long to wait in all; 0 not at all, negative without limit
 *
 * There is no fallback. Signals do not cut it short. After a timeout or any
 * other error, @ids starts with the IDs obtained so far, which are good to use
 * and will not be issued again, and the rest of it is zero.
 *
 * Return: -ETIMEDOUT; an error from opening the device; or -ENODATA,
 * -EKEYEXPIRED, -EOVERFLOW or -EDOM, as struct uuid7_grant describes.
 */
int uuid7_snowflake(uint64_t *ids, size_t count, int timeout_ms);

/**
 * uuid7_get_info() - get the module's state, such as its grant and clock lead
 * @info: receives it; <linux/uuid7.h> describes the fields
 *
 * The host has a Snowflake grant if @info->grant.until_ms is not 0, and can
 * issue Snowflakes now if @info->snowflake_error is 0. Each call opens
 * /dev/uuid7, or failing that /dev/snowflake, and closes it again.
 *
 * Return: the error from opening /dev/uuid7. There is no fallback.
 */
int uuid7_get_info(struct uuid7_info *info);

/*
 * A stream fetches IDs from the module in batches, and hands them out one at a time.
 * They rise within the stream, but are not in host order. An ID's time can be up to
 * twice the module's hold_us old (500 us by default), plus timer latency.
 *
 * One thread at a time may use a stream, and no signal handler may. A stream can
 * pass to another thread, and a forked child can go on using it. If a signal handler
 * forks during a call on a stream, the child must not return into that call.
 */
struct uuid7_stream;

/* Let a kernel thread fill the next batch: no system calls, one busy core. */
#define UUID7_STREAM_SQPOLL   (1U << 0)
/* Never try io_uring, for sandboxes that kill a process for trying. */
#define UUID7_STREAM_NO_URING (1U << 1)

/**
 * uuid7_stream_open() - make a stream
 * @stream: receives it, or NULL after an error
 * @flags: 0, UUID7_STREAM_SQPOLL or UUID7_STREAM_NO_URING
 *
 * A stream takes up to two descriptors and less than 256 KiB. It is no error
 * if those, io_uring or the module are not to be had: see
 * uuid7_stream_transport().
 *
 * Return: -ENOMEM; -EAGAIN if mlockall() is in force and RLIMIT_MEMLOCK is used
 * up; or as uuid7_init().
 */
int uuid7_stream_open(struct uuid7_stream **stream, unsigned int flags);

/**
 * uuid7_stream_next() - get a stream's next ID
 * @stream: the stream
 * @id: receives it
 *
 * Return: as uuid7_next().
 */
int uuid7_stream_next(struct uuid7_stream *stream, uuid7_t *id);

#define UUID7_TRANSPORT_SQPOLL	1 /* io_uring with a polling thread */
#define UUID7_TRANSPORT_URING	2 /* io_uring, one system call a batch */
#define UUID7_TRANSPORT_IOCTL	3 /* one ioctl a batch */
#define UUID7_TRANSPORT_PROCESS 4 /* the fallback */

/**
 * uuid7_stream_transport() - tell how a stream gets its IDs
 * @stream: the stream
 * @transport: receives a UUID7_TRANSPORT_*
 * @reason: NULL, or receives 0 if that is the transport asked for, else the
 *	negative errno that ruled it out; -EOPNOTSUPP means that hold_us is 0,
 *	and -ENOSYS may mean that this system cannot wipe memory in a fork
 */
int uuid7_stream_transport(struct uuid7_stream *stream, unsigned int *transport,
			   int *reason);

/**
 * uuid7_stream_close() - free a stream
 * @stream: the stream, or NULL
 *
 * The kernel frees a ring a moment later, and may then interrupt one wait of
 * each thread that used it: epoll_wait() fails with EINTR though no signal came.
 * UUID7_STREAM_NO_URING avoids that.
 */
void uuid7_stream_close(struct uuid7_stream *stream);

/**
 * uuid7_open() - get a descriptor for read() or the caller's own io_uring
 * @format: the UUID7_FORMAT_* that reads give; U64 and DECIMAL are Snowflakes
 * @flags: the UUID7_FILL_* that they use; 0 for host order
 * @fd: receives the descriptor, close-on-exec and the caller's to close, or -1
 *
 * Return: an error from opening the device. There is no fallback.
 */
int uuid7_open(unsigned int format, unsigned int flags, int *fd);

/**
 * uuid7_format() - write an ID as a string
 * @id: the ID
 * @format: UUID7_FORMAT_TEXT, UUID7_FORMAT_HEX or UUID7_FORMAT_ULID
 * @text: receives the string and its NUL
 * @size: room at @text; the format's UUID7_SIZE_* is just enough
 *
 * Return: -ENOBUFS, with nothing written, if @size is too small.
 */
int uuid7_format(const uuid7_t *id, unsigned int format, char *text,
		 size_t size);

/**
 * uuid7_format_lines() - write IDs one a line
 * @ids: the IDs
 * @count: how many
 * @format: as for uuid7_format()
 * @text: receives exactly @count times the format's UUID7_SIZE_* bytes, no NUL
 * @size: room at @text, which must not overlap @ids
 *
 * Return: -ENOBUFS, with nothing written, if @size is too small.
 */
int uuid7_format_lines(const uuid7_t *ids, size_t count, unsigned int format,
		       char *text, size_t size);

/**
 * uuid7_parse() - read a UUID of any version, or a ULID
 * @text: 8-4-4-4-12 hex digits, 32 hex digits or 26 ULID characters, in any
 *	case; a ULID may have I and L for 1, and O for 0. It needs no NUL.
 *	Blanks, line ends, quotes, braces and "urn:uuid:" around it are skipped.
 * @length: bytes at @text
 * @id: receives the ID; untouched after an error
 *
 * Return: -EINVAL for anything else, -ERANGE for a ULID above 128 bits.
 */
int uuid7_parse(const char *text, size_t length, uuid7_t *id);

/**
 * uuid7_unwrap() - skip what uuid7_parse() skips, around an ID of any kind
 * @text: the text, which needs no NUL
 * @length: bytes at @text; receives the number of bytes that are left
 *
 * Return: the start of what is left, inside @text.
 */
const char *uuid7_unwrap(const char *text, size_t *length);

/* The IDs may be other generators' ULIDs, which have no version or variant. */
#define UUID7_ANY_ULID (1U << 0)

/* Times are unix milliseconds below this, which is in the year 10889. */
#define UUID7_TIME_LIMIT_MS (1ULL << 48)

/**
 * uuid7_time() - get an ID's time
 * @id: the ID
 * @flags: 0 or UUID7_ANY_ULID
 * @unix_ms: receives the time
 *
 * Return: -ENOMSG if, without the flag, @id is not a version 7 UUID.
 */
int uuid7_time(const uuid7_t *id, unsigned int flags, uint64_t *unix_ms);

/**
 * uuid7_bounds() - get the lowest and highest ID of a time range
 * @since_ms: the start of the range
 * @until_ms: its exclusive end, at most UUID7_TIME_LIMIT_MS
 * @flags: 0 for version 7 UUIDs, or UUID7_ANY_ULID
 * @lowest: receives the lowest ID, inclusive
 * @highest: receives the highest ID, inclusive
 *
 * Return: -EINVAL if the range is empty, -ERANGE if it ends past the limit.
 */
int uuid7_bounds(uint64_t since_ms, uint64_t until_ms, unsigned int flags,
		 uuid7_t *lowest, uuid7_t *highest);

/**
 * uuid7_at() - make version 7 UUIDs for a given time, as for a backfill
 * @unix_ms: the time
 * @ids: receives them
 * @count: how many
 *
 * Their other 74 bits are random, so they are in no order among themselves
 * and unique only by chance. The live sequence is left alone.
 *
 * Return: -ERANGE from UUID7_TIME_LIMIT_MS on, or an error from getrandom().
 */
int uuid7_at(uint64_t unix_ms, uuid7_t *ids, size_t count);

/**
 * uuid7_backfill() - make rising version 7 UUIDs for a given time
 * @unix_ms: the time
 * @previous: NULL, or the last ID of an earlier call, which may lie in @ids. If
 *	it has the same time, the new IDs sort after it; if not, it is ignored.
 * @ids: receives them
 * @count: how many
 *
 * After its time, each ID has a 34-bit counter, which starts at random, and 40
 * random bits. Separate runs for one millisecond differ only by chance. The live
 * sequence is left alone.
 *
 * Return: -E2BIG if the counter would run out, which takes a run of more than
 * 2^33 IDs; or as uuid7_at().
 */
int uuid7_backfill(uint64_t unix_ms, const uuid7_t *previous, uuid7_t *ids,
		   size_t count);

/**
 * uuid7_backfill_us() - make a version 7 UUID for a time in microseconds
 * @unix_us: the time
 * @previous: NULL, or the ID from the last call, which may be the same object as
 *	@id. If it has the same time, the new ID sorts after it; if not, it is
 *	ignored.
 * @id: receives the ID; untouched after an error
 *
 * These IDs sort as their times do, among themselves and among live IDs. The
 * first for a time has 63 random bits. Those that follow it have a counter and
 * 40 random bits, or 28 once there are more than 2^22 of them. The live sequence
 * is left alone.
 *
 * Return: -E2BIG if the counter would run out, which takes a run of more than
 * 2^33 IDs; or as uuid7_at().
 */
int uuid7_backfill_us(uint64_t unix_us, const uuid7_t *previous, uuid7_t *id);

/*
 * Public IDs. A version 7 UUID shows when it was made, and its neighbours are
 * easy to guess. Encrypting it gives a version 4 UUID that shows neither, for use
 * in URLs. These calls keep no state and need no module.
 *
 * Nothing is authenticated: a forged public ID, or a wrong key, decrypts without
 * an error to an ID that is in no table. The construction never changes, and has
 * had no outside review.
 */

/* A secret of 16 random bytes. "uuid7 keygen" writes one to a file as text. */
struct uuid7_key {
	uint8_t bytes[16];
};

/**
 * uuid7_key_parse() - read a key for public IDs
 * @text: 32 hex digits in any case. Blanks and line ends around them are
 *	skipped. It needs no NUL.
 * @length: bytes at @text
 * @key: receives the key; untouched after an error
 * @why: NULL, or receives a constant English phrase that says what is wrong
 *	with @text, or NULL if nothing is
 *
 * Return: -EKEYREJECTED for any other text, and if the key's bytes are all equal.
 */
int uuid7_key_parse(const char *text, size_t length, struct uuid7_key *key,
		    const char **why);

/**
 * uuid7_encrypt() - turn a version 7 UUID into its public ID
 * @key: the key
 * @id: the version 7 UUID; it may be the same object as @public_id
 * @public_id: receives a version 4 UUID; untouched after an error
 *
 * Return: -ENOMSG if @id is not a version 7 UUID; -EKEYREJECTED if the key's
 * bytes are all equal, as in a key that was never set.
 */
int uuid7_encrypt(const struct uuid7_key *key, const uuid7_t *id,
		  uuid7_t *public_id);

/**
 * uuid7_decrypt() - turn a public ID back into its version 7 UUID
 * @key: the key that it was encrypted with
 * @public_id: the version 4 UUID; it may be the same object as @id
 * @id: receives the version 7 UUID; untouched after an error
 *
 * Return: -EBADMSG if @public_id is not a version 4 UUID; -EKEYREJECTED as for
 * uuid7_encrypt().
 */
int uuid7_decrypt(const struct uuid7_key *key, const uuid7_t *public_id,
		  uuid7_t *id);

/**
 * uuid7_layout_parse() - read a Snowflake layout
 * @text: a name from uuid7_layout_name(), or settings in any order, such as
 *	"time=41,node=10,sequence=12,epoch=2020-01-01". The first three are
 *	widths in bits. The epoch is a date, an RFC 3339 time (UTC if it has no
 *	offset) or unix ms. "unit=10" sets the time unit in ms, and "node-low"
 *	puts the node below the sequence. Case, and blanks around the words, do
 *	not matter. It needs no NUL.
 * @length: bytes at @text
 * @layout: receives the layout; untouched after an error
 * @why: NULL, or receives a constant English phrase that says what is wrong
 *	with @text, or NULL if nothing is
 *
 * Return: -EINVAL if @text is not a layout that the module would take.
 */
int uuid7_layout_parse(const char *text, size_t length,
		       struct uuid7_layout *layout, const char **why);

/* Room for the text of any layout, and its NUL. */
#define UUID7_LAYOUT_TEXT_SIZE 128

/**
 * uuid7_layout_format() - write a layout as uuid7_layout_parse() reads it
 * @layout: the layout
 * @text: receives its name if it has one, else its settings, and a NUL
 * @size: room at @text
 *
 * Return: -EINVAL if @layout is malformed; -ENOBUFS, with nothing written, if
 * @size is too small.
 */
int uuid7_layout_format(const struct uuid7_layout *layout, char *text,
			size_t size);

/**
 * uuid7_layout_name() - list the layouts that have a name
 * @index: from 0
 *
 * Return: a constant string such as "twitter", or NULL after the last.
 */
const char *uuid7_layout_name(unsigned int index);

/**
 * struct uuid7_snowflake_fields - what a Snowflake holds
 * @unix_ms: the start of its time unit, or INT64_MAX if that is later
 * @node: the number of the host that issued it
 * @sequence: its number within the unit
 */
struct uuid7_snowflake_fields {
	__aligned_u64 unix_ms;
	__aligned_u64 node;
	__aligned_u64 sequence;
};

/**
 * uuid7_snowflake_decode() - get a Snowflake's time, node and sequence
 * @layout: its layout, which the ID itself does not tell
 * @id: the Snowflake
 * @fields: receives them; untouched after an error
 *
 * Return: -EINVAL if @layout is malformed; -ERANGE if @id has bits above the
 * time field, such as the sign bit in a layout of 63 bits.
 */
int uuid7_snowflake_decode(const struct uuid7_layout *layout, uint64_t id,
			   struct uuid7_snowflake_fields *fields);

/**
 * uuid7_snowflake_bounds() - get the lowest and highest Snowflake of a range
 * @layout: the layout
 * @since_ms: the start of the range
 * @until_ms: its exclusive end
 * @lowest: receives the lowest ID, inclusive
 * @highest: receives the highest ID, inclusive
 *
 * An ID is in the range if the time that uuid7_snowflake_decode() gives is. The
 * range may start before the epoch and end after the time field runs out. In a
 * layout of 64 bits, the results can be too large for a signed 64-bit integer.
 *
 * Return: -EINVAL if @layout is malformed or the range empty; -ERANGE if no ID
 * of the layout has a time in it.
 */
int uuid7_snowflake_bounds(const struct uuid7_layout *layout, uint64_t since_ms,
			   uint64_t until_ms, uint64_t *lowest,
			   uint64_t *highest);

/**
 * uuid7_strerror() - explain an error of this library, and what to do about it
 * @error: a call's result, a reason, or the errno of a refused Snowflake request
 *	or grant, of either sign
 *
 * Return: a constant English string without a newline; never NULL.
 */
const char *uuid7_strerror(int error);

#ifdef __cplusplus
}
#endif

#endif /* UUID7_H */
