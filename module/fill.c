// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Serving a read or UUID7_IOC_FILL for 128-bit IDs.
 *
 * A request is split into ranges of up to 4096 IDs. Each range is reserved in
 * one step. Every ID also needs five random bytes, which we draw into a buffer
 * that is small enough to stay in the L1 cache. We write a range in chunks that
 * fit that buffer, so memory use does not grow with the request.
 *
 * A small request takes its random bytes straight from the CSPRNG. The CSPRNG
 * does not use SIMD instructions, so it is slow for large requests. A large
 * request therefore draws just one key for each range, and expands that key
 * with the kernel's SIMD ChaCha20.
 *
 * Records are stored straight into user memory where that is possible. No lock
 * is held meanwhile, so a page fault that blocks delays only its own caller.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

/*
 * The size of a chunk, in IDs, when random bytes come straight from the CSPRNG.
 * A request that fits in one such chunk never uses ChaCha20, because setting up
 * a key and saving the FPU's state would cost more than it gains.
 */
#define STACK_IDS 48

/* The size of a chunk, in IDs, when random bytes come from ChaCha20. */
#define KEYSTREAM_IDS (UUID7_KEYSTREAM_MAX / UUID7_RANDOM_BYTES)

/* The size of a buffer for the random bytes of @ids IDs. */
#define RANDOM_ROOM(ids) (UUID7_RANDOM_BYTES * (ids) + UUID7_RANDOM_SLACK)

/* How many records fit in the buffer of write_bounced(). */
#define BOUNCE_IDS 12

/* Whether the encoder's unaligned 8-byte stores may go to user memory. */
#define DIRECT_STORES                \
	(IS_ENABLED(CONFIG_64BIT) && \
	 IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS))

static_assert(UUID7_PREFETCH_MAX == UUID7_RANGE_MAX);
static_assert(UUID7_RESERVE_RANDOM_BITS + UUID7_RANDOM_BITS <= 64);
static_assert(RANDOM_ROOM(1) <= sizeof(__le64));

/* Where the records of a request go, and their format and size. */
struct sink {
	struct iov_iter *iter;
	u32 format;
	u32 size;
};

static __always_inline bool store_user(u8 *to, u64 word)
{
	unsafe_put_user((__force u64)cpu_to_le64(word),
			(__force u64 __user *)to, fault);
	return true;
fault:
	return false;
}

/* The address of the next byte of an iterator over user memory. */
static void __user *user_position(const struct iov_iter *iter)
{
	void __user *base = iter_is_ubuf(iter) ? iter->ubuf :
						 iter_iov(iter)->iov_base;

	return base + iter->iov_offset;
}

/*
 * Writes records through a buffer on the stack. This serves pipes, io_uring's
 * registered buffers, a record that spans two segments of a readv(), and all
 * requests on machines without DIRECT_STORES.
 */
static noinline_for_stack u32 write_bounced(const struct sink *sink,
					    struct uuid7_range range,
					    const u8 *random)
{
	u8 records[BOUNCE_IDS * UUID7_SIZE_TEXT];

	uuid7_encode(records, sink->format, range, random);
	return uuid7_copy_records(sink->iter, records, range.nr * sink->size,
				  sink->size);
}

/*
 * Writes the records of @chunk, whose random bytes are at @random, one segment
 * of the caller's buffer at a time. Returns how many whole records it wrote,
 * which is all of them unless a store faults.
 */
static u32 write_records(const struct sink *sink, struct uuid7_range chunk,
			 const u8 *random)
{
	struct iov_iter *iter = sink->iter;
	u32 done = 0;

	while (chunk.nr) {
		struct uuid7_range part;
		u32 room = 0, written;

		if (DIRECT_STORES && user_backed_iter(iter))
			room = (u32)iov_iter_single_seg_count(iter) /
			       sink->size;
		part = uuid7_range_split(&chunk, room ?: BOUNCE_IDS);
		if (room) {
			void __user *to = user_position(iter);

			if (!user_write_access_begin(to, part.nr * sink->size))
				break;
			written = uuid7_encode_with(store_user,
						    (__force u8 *)to,
						    sink->format, part, random);
			user_write_access_end();
			iov_iter_advance(iter, written * sink->size);
		} else {
			written = write_bounced(sink, part, random);
		}
		done += written;
		if (written < part.nr)
			break;
		random += written * UUID7_RANDOM_BYTES;
	}
	return done;
}

/*
 * Draws the random bytes for @range a chunk at a time, and writes its records.
 * @keystream is a buffer for ChaCha20's output. If it is NULL, the bytes come
 * straight from the CSPRNG instead. Returns how many records it wrote.
 */
static noinline_for_stack u32 write_range(const struct sink *sink,
					  struct uuid7_range range,
					  u8 *keystream)
{
	u32 most = keystream ? KEYSTREAM_IDS : STACK_IDS, done = 0;
	struct chacha_state state;
	u64 words[DIV_ROUND_UP(RANDOM_ROOM(STACK_IDS), 8)];

	if (keystream)
		uuid7_keystream_init(&state);
	while (range.nr) {
		struct uuid7_range chunk = uuid7_range_split(&range, most);
		u32 len = chunk.nr * UUID7_RANDOM_BYTES, written;

		if (keystream)
			uuid7_keystream(&state, keystream, len);
		else
			uuid7_random_words(words, DIV_ROUND_UP(len, 8));
		written = write_records(sink, chunk, keystream ?: (u8 *)words);
		done += written;
		if (written < chunk.nr)
			break;
	}
	memzero_explicit(&state, sizeof(state));
	return done;
}

/*
 * Reserves @count IDs.
 *
 * A range starts at a partly random position, which core/reserve.h picks with
 * 24 random bits. We draw 64 bits, and leave the other 40 in @spare, where they
 * can serve as the random bits of one ID.
 */
static struct uuid7_range reserve_range(struct uuid7_file *file, u32 count,
					u32 flags, __le64 *spare)
{
	u64 random;

	uuid7_clone_check();
	/*
	 * PREFETCH means that the process will keep these IDs for later use. To
	 * keep them from going stale, we start a timer. When the timer fires,
	 * the module changes a value in shared memory. The process sees that
	 * change, and discards the IDs.
	 *
	 * The timer must start before we reserve. In the other order,
	 * preemption between the two steps would start the timer late, and the
	 * IDs would be kept for too long.
	 */
	if (flags & UUID7_FILL_PREFETCH) {
		uuid7_page_arm();
		uuid7_stat_add(UUID7_STAT_PREFETCHES, 1);
	}
	random = uuid7_random_u64();
	*spare = cpu_to_le64(random >> UUID7_RESERVE_RANDOM_BITS);
	return uuid7_turn_reserve(file, count, flags, random);
}

/*
 * Allocates a buffer for ChaCha20's output. Returns NULL if the request is too
 * small for ChaCha20, if the kernel lacks it, or if memory is short. The
 * request then takes its random bytes straight from the CSPRNG, so it never has
 * to wait for memory.
 */
static u8 *alloc_keystream(u32 count)
{
	if (!UUID7_CHACHA || count <= STACK_IDS)
		return NULL;
	count = min_t(u32, count, KEYSTREAM_IDS);
	return kmalloc(RANDOM_ROOM(count), GFP_NOWAIT | __GFP_NOWARN);
}

/* The fill operation of struct uuid7_source. */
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
		u32 want = min(count - done, UUID7_RANGE_MAX), written;
		struct uuid7_range range;
		__le64 spare;

		range = reserve_range(file, want, flags, &spare);
		if (want == 1)
			written = write_records(&sink, range, (u8 *)&spare);
		else
			written = write_range(&sink, range, keystream);
		done += written;
		if (written < want || done == count || signal_pending(current))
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
