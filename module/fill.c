// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Serving a request for 128-bit IDs.
 *
 * A request is cut into runs, each with one reservation and one key. A run is
 * cut into chunks, whose random bytes fit the L1 cache with room to spare.
 * Records are stored straight to user memory. No lock is held meanwhile, so a
 * page fault that blocks delays only its own caller. Memory use does not grow
 * with the request.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

/* IDs in a chunk. For up to STACK_IDS, a key and an FPU save would not pay. */
#define STACK_IDS     48
#define KEYSTREAM_IDS (UUID7_KEYSTREAM_MAX / UUID7_RANDOM_BYTES)

/* The room for the random bytes of so many IDs. */
#define RANDOM_ROOM(ids) (UUID7_RANDOM_BYTES * (ids) + UUID7_RANDOM_SLACK)

#define BOUNCE_IDS 12

#define DIRECT_STORES                \
	(IS_ENABLED(CONFIG_64BIT) && \
	 IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS))

static_assert(UUID7_PREFETCH_MAX == UUID7_RANGE_MAX);
static_assert(UUID7_RESERVE_RANDOM_BITS + UUID7_RANDOM_BITS <= 64);

struct sink {
	struct iov_iter *iter;
	u32 format;
	u32 size;
};

static __always_inline bool put_user_word(u8 *to, u64 word)
{
	unsafe_put_user((__force u64)cpu_to_le64(word),
			(__force u64 __user *)to, fault);
	return true;
fault:
	return false;
}

/* @range fits the iterator's current segment, which is user memory. */
static u32 put_direct(const struct sink *sink, struct uuid7_range range,
		      const u8 *random)
{
	struct iov_iter *iter = sink->iter;
	void __user *to;
	u32 done;

	to = iter_is_ubuf(iter) ? iter->ubuf : iter_iov(iter)->iov_base;
	to += iter->iov_offset;
	if (!user_write_access_begin(to, range.nr * sink->size))
		return 0;
	done = uuid7_put_range(put_user_word, (__force u8 *)to, sink->format,
			       range, random);
	user_write_access_end();
	iov_iter_advance(iter, done * sink->size);
	return done;
}

/* For pipes, registered buffers, and a record that spans two segments. */
static noinline_for_stack u32 put_bounced(const struct sink *sink,
					  struct uuid7_range range,
					  const u8 *random)
{
	u8 records[BOUNCE_IDS * UUID7_SIZE_TEXT];

	uuid7_encode(records, sink->format, range, random);
	return uuid7_copy_records(sink->iter, records, range.nr * sink->size,
				  sink->size);
}

/* Returns the number of whole records written: all, unless a store faults. */
static u32 put_chunk(const struct sink *sink, struct uuid7_range chunk,
		     const u8 *random)
{
	u32 done = 0;

	while (chunk.nr) {
		struct uuid7_range part;
		u32 room = 0, put;

		if (DIRECT_STORES && user_backed_iter(sink->iter))
			room = (u32)iov_iter_single_seg_count(sink->iter) /
			       sink->size;
		part = uuid7_range_split(&chunk, room ?: BOUNCE_IDS);
		put = room ? put_direct(sink, part, random) :
			     put_bounced(sink, part, random);
		done += put;
		if (put < part.nr)
			break;
		random += put * UUID7_RANDOM_BYTES;
	}
	return done;
}

/* @keystream is room for a chunk's random bytes, or NULL to use the stack. */
static noinline_for_stack u32 put_range(const struct sink *sink,
					struct uuid7_range range, u8 *keystream)
{
	u32 most = keystream ? KEYSTREAM_IDS : STACK_IDS, done = 0;
	struct chacha_state state;
	u64 words[DIV_ROUND_UP(RANDOM_ROOM(STACK_IDS), 8)];

	if (keystream)
		uuid7_keystream_init(&state);
	while (range.nr) {
		struct uuid7_range chunk = uuid7_range_split(&range, most);
		u32 len = chunk.nr * UUID7_RANDOM_BYTES, put;

		if (keystream)
			uuid7_keystream(&state, keystream, len);
		else
			uuid7_random_words(words, DIV_ROUND_UP(len, 8));
		put = put_chunk(sink, chunk, keystream ?: (u8 *)words);
		done += put;
		if (put < chunk.nr)
			break;
	}
	memzero_explicit(&state, sizeof(state));
	return done;
}

static u32 fill_run(struct uuid7_file *file, const struct sink *sink, u32 count,
		    u32 flags, u8 *keystream)
{
	struct uuid7_range range;
	__le64 spare;
	u64 random;

	uuid7_clone_check();
	/* Before the reservation, so that its IDs never outlive hold_us. */
	if (flags & UUID7_FILL_PREFETCH) {
		uuid7_page_arm();
		uuid7_stat_add(UUID7_STAT_PREFETCHES, 1);
	}
	random = uuid7_random_u64();
	range = uuid7_turn_reserve(file, count, flags, random);
	if (count > 1)
		return put_range(sink, range, keystream);
	/* The bits that the reservation did not use are enough for one ID. */
	spare = cpu_to_le64(random >> UUID7_RESERVE_RANDOM_BITS);
	return put_chunk(sink, range, (u8 *)&spare);
}

/* Short of memory, a request is slower, but it neither waits nor fails. */
static u8 *alloc_keystream(u32 count)
{
	if (!UUID7_CHACHA || count <= STACK_IDS)
		return NULL;
	count = min_t(u32, count, KEYSTREAM_IDS);
	return kmalloc(RANDOM_ROOM(count), GFP_NOWAIT | __GFP_NOWARN);
}

static ssize_t fill(struct uuid7_file *file, struct iov_iter *to, u32 format,
		    u32 flags)
{
	struct sink sink = { to, format, uuid7_record_size(format) };
	u32 count, done = 0;
	u8 *keystream;
	int err;

	if (WARN_ON_ONCE(!sink.size))
		return -EINVAL;
	count = (u32)iov_iter_count(to) / sink.size;
	err = uuid7_random_wait(flags & UUID7_FILL_NOWAIT);
	if (err)
		return err;
	if (flags & UUID7_FILL_PREFETCH)
		count = min(count, UUID7_RANGE_MAX);

	keystream = alloc_keystream(count);
	for (;;) {
		u32 want = min(count - done, UUID7_RANGE_MAX);
		u32 put = fill_run(file, &sink, want, flags, keystream);

		done += put;
		if (put < want || done == count || signal_pending(current))
			break;
		cond_resched();
	}
	kfree(keystream);

	uuid7_stat_add(UUID7_STAT_REQUESTS, 1);
	uuid7_stat_add(UUID7_STAT_IDS, done);
	return done ? (ssize_t)done : -EFAULT;
}

static u32 record_size(u32 format)
{
	return uuid7_record_size(format);
}

const struct uuid7_source uuid7_id_source = {
	.flags = UUID7_FILL_FILE_ORDER | UUID7_FILL_PREFETCH |
		 UUID7_FILL_NOWAIT,
	.record_size = record_size,
	.fill = fill,
	.poll = uuid7_random_poll,
	.mmap = uuid7_page_mmap,
};
