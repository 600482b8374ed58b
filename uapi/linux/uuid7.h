/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/uuid7, /dev/ulid and /dev/snowflake.
 *
 * read() gives records without end, by default one ID a line. It returns
 * whole records whenever the buffer fits one. A smaller read takes the start
 * of a record, and the same process's next reads of that open file return no
 * more than its rest. Each process (thread group) has its own partial record.
 * Starting one fails with EUSERS if UUID7_PARTIAL_MAX others have one. A short
 * read does not mean that a device is drained: with EPOLLET, read until EAGAIN.
 *
 * A 128-bit ID is, from its most significant bit:
 *
 *   48 unix ms | 0111 | 12 fraction of the ms | 10 | 8 tiebreak |
 *   14 count | 40 random
 *
 * Its "turn" is ms << 20 | fraction << 8 | tiebreak. Of the bits below the
 * tiebreak, rely only on the order and on at least 40 being random.
 *
 * Every struct has the same layout for 32-bit and 64-bit callers. Unknown
 * flags and non-zero reserved fields give EINVAL, unknown commands ENOTTY.
 */
#ifndef _UAPI_LINUX_UUID7_H
#define _UAPI_LINUX_UUID7_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Formats of /dev/uuid7 and /dev/ulid. All but the first end in a newline. */
#define UUID7_FORMAT_RAW		0	/* big-endian bytes */
#define UUID7_FORMAT_TEXT		1	/* 8-4-4-4-12, lower case */
#define UUID7_FORMAT_HEX		2	/* 32 digits, lower case */
#define UUID7_FORMAT_ULID		3	/* Crockford base32 */
/* Formats of /dev/snowflake. */
#define UUID7_FORMAT_U64		4	/* in the host's byte order */
#define UUID7_FORMAT_DECIMAL		5	/* unpadded, and a newline */

/* The size of a record. Decimal records are packed, and may be shorter. */
#define UUID7_SIZE_RAW			16
#define UUID7_SIZE_TEXT			37
#define UUID7_SIZE_HEX			33
#define UUID7_SIZE_ULID			27
#define UUID7_SIZE_U64			8
#define UUID7_SIZE_DECIMAL		21

/*
 * Flags of a request. Without any, IDs come in host order: if one request
 * returns before another starts, its IDs sort before the other's.
 *
 * FILE_ORDER: IDs rise only among this open file's FILE_ORDER requests, and
 * may carry a time up to hold_us old. CPUs then seldom write shared memory.
 *
 * PREFETCH: the caller will hand the IDs out later; see uuid7_status_page. The
 * request gives at most UUID7_PREFETCH_MAX IDs. EOPNOTSUPP if hold_us is 0.
 *
 * NOWAIT: fail with EAGAIN rather than wait for IDs, as under O_NONBLOCK.
 *
 * /dev/snowflake takes NOWAIT alone.
 */
#define UUID7_FILL_FILE_ORDER		(1U << 0)
#define UUID7_FILL_PREFETCH		(1U << 1)
#define UUID7_FILL_NOWAIT		(1U << 2)

/* How many processes can be in the middle of a record on one open file. */
#define UUID7_PARTIAL_MAX		1024

#define UUID7_PREFETCH_MAX		4096
#define UUID7_FILL_MAX			(1U << 24)

/**
 * struct uuid7_fill_args - argument of UUID7_IOC_FILL
 * @addr: a buffer of @count times the format's size, with any alignment
 * @count: IDs wanted; 0 does nothing, over UUID7_FILL_MAX gives E2BIG
 * @format: a UUID7_FORMAT_* of this device
 * @flags: UUID7_FILL_*
 * @reserved: zero
 *
 * The ioctl returns the number of IDs written. A signal or a fault after the
 * first whole ID gives a short count and no error. A request for Snowflakes is
 * short whenever it asks for more than one caller's share of a time unit, or
 * more than the unit has left.
 */
struct uuid7_fill_args {
	__aligned_u64 addr;
	__u32 count;
	__u32 format;
	__u32 flags;
	__u32 reserved;
};

/**
 * struct uuid7_mode_args - argument of UUID7_IOC_SET_MODE
 * @format: the UUID7_FORMAT_* that read() gives on this open file
 * @flags: the UUID7_FILL_* that it uses
 *
 * The rest of the calling process's partly read record is dropped.
 */
struct uuid7_mode_args {
	__u32 format;
	__u32 flags;
};

/**
 * struct uuid7_status_page - what mmap() shows: one page, read-only, offset 0
 * @turn: the newest turn that the module has used; opening a window moves it
 * @reserved: not to be read
 * @generation: moves at most hold_us (plus timer latency) after a prefetch,
 *	and on a reset, a floor and a VM fork
 *
 * Read @generation, then prefetch. The batch is fresh while @generation stays
 * the same. A batch in host order is in that order only as of its request: the
 * module moves @turn past the batch's turn before it returns. A 32-bit reader
 * loads the low half of a field, then its high half. mmap() gives ENODEV if
 * hold_us is 0.
 */
struct uuid7_status_page {
	__aligned_u64 turn;
	__aligned_u64 reserved[15];
	__aligned_u64 generation;
};

/* Where struct uuid7_window lies in the status page. */
#define UUID7_WINDOW_OFFSET		256

/* Writers have the lowest counts of a turn, and the module the others. */
#define UUID7_WRITERS			4096

/* The clock can read the same twice: do not return before it has gained 2 ns. */
#define UUID7_WINDOW_READ_AGAIN		(1U << 0)

#define UUID7_ROTATION_FACTOR		0x9e3779b1U

/**
 * struct uuid7_window - a span of time in which callers make their own IDs
 * @sequence: odd while the other fields are valid; they change only while it
 *	is even
 * @flags: UUID7_WINDOW_*
 * @from_ns: the start, on the host's CLOCK_MONOTONIC_RAW
 * @until_ns: the exclusive end, at most a second later
 * @offset_ns: the wall clock less that clock at @from_ns, modulo 2^64
 * @rotation: a random number, new in each window
 * @key_generation: moves when every struct uuid7_writer becomes void
 * @rate: what the wall clock gains in a raw nanosecond, in units of 2^-32 ns
 * @counter_mult: 0, or see below
 * @counter_base: the CPU's counter at @from_ns
 * @counter_fraction: see below
 * @counter_shift: see below
 *
 * To make an ID in host order: read @sequence, the fields, CLOCK_MONOTONIC_RAW,
 * and then @sequence again, which must be odd and unchanged. Let r be the
 * reading less the writer's clock_shift_ns. It must lie in the window and in
 * the writer's own span, and at least 2 ns after the r of the writer's last ID.
 * Then, with every division rounded down and x of 32 bits:
 *
 *   t     = r + @offset_ns + (r - @from_ns) * @rate / 2^32
 *   turn  = t * 2^20 / 10^6
 *   x     = (@rotation ^ t / 10^6) * UUID7_ROTATION_FACTOR
 *   x     = (x ^ x >> 16) * UUID7_ROTATION_FACTOR
 *   count = (the writer's number + (x >> 20)) % UUID7_WRITERS
 *
 * Failing that, send UUID7_IOC_WINDOW or make a request.
 *
 * To make n IDs in one call: a writer owns one counter value in each turn, so
 * it may use n consecutive turns, starting at the turn of its reading r. Each
 * ID has the counter value for the millisecond of its own turn. There must be a
 * later reading r2 whose turn is at or beyond the last of those turns, and which
 * also lies in the window and in the writer's lifetime. Do not return until you
 * have read the clock at r2 + 2 ns or later, and check @sequence after that. r2
 * then counts as the reading of the writer's last ID.
 *
 * The random bits come from ChaCha20 under the writer's key. Clones of a VM
 * share that key. So XOR them with a mask from the CPU's random generator that
 * is at most hold_us old, or else send UUID7_IOC_WINDOW that often.
 *
 * If @counter_mult is not 0, a 64-bit caller can get r from the CPU's counter,
 * read as the vDSO reads it: by rdtscp, or from cntvct_el0. With d the reading
 * less @counter_base, which must be below 2^32:
 *
 *   r = @from_ns + ((d * @counter_mult + @counter_fraction) >> @counter_shift)
 */
struct uuid7_window {
	__u32 sequence;
	__u32 flags;
	__aligned_u64 from_ns;
	__aligned_u64 until_ns;
	__aligned_u64 offset_ns;
	__u32 rotation;
	__u32 key_generation;
	__s32 rate;
	__u32 counter_mult;
	__aligned_u64 counter_base;
	__u32 counter_fraction;
	__u32 counter_shift;
};

/* Hand out a writer as well. */
#define UUID7_WRITER_NEW		(1U << 0)
/* The caller follows the rules of struct uuid7_window. Always set it. */
#define UUID7_WRITER_RAW_CLOCK		(1U << 1)

/**
 * struct uuid7_writer - argument of UUID7_IOC_WINDOW
 * @flags: in: UUID7_WRITER_*; without UUID7_WRITER_NEW, the other fields are
 *	left as they are
 * @reserved: in: zero
 * @number: below UUID7_WRITERS, and nobody else's during the writer's span
 * @key_generation: the writer is void in a window that shows another
 * @from_ns: the start of the writer's span, on the host's CLOCK_MONOTONIC_RAW
 * @until_ns: its exclusive end, about a second later
 * @clock_shift_ns: the caller's CLOCK_MONOTONIC_RAW less the host's, modulo
 *	2^64, which is 0 outside a time namespace
 * @key: 256 bits from the kernel's CSPRNG
 *
 * The ioctl looks for a VM fork, and opens a window unless one is open. A writer
 * serves one thread at a time, must not pass to a forked child, and need not be
 * given back. The ioctl never waits, and fails with:
 *   EOPNOTSUPP   UUID7_WRITER_RAW_CLOCK is not set, or there are no windows;
 *                UUID7_WINDOW_STATE() says why
 *   EAGAIN       not now: IDs are ahead of the clock, the clock is being changed,
 *                or the kernel's CSPRNG is not seeded
 *   EBUSY        every number is in use
 *   EBADF        the descriptor is not open for reading
 *   EINVAL       on /dev/snowflake
 */
struct uuid7_writer {
	__u32 flags;
	__u32 reserved;
	__u32 number;
	__u32 key_generation;
	__aligned_u64 from_ns;
	__aligned_u64 until_ns;
	__aligned_u64 clock_shift_ns;
	__u8 key[32];
};

/**
 * struct uuid7_floor_args - argument of UUID7_IOC_SET_FLOOR
 * @id: a version 7 UUID, big-endian; every later ID sorts after it
 *
 * A floor never lowers the sequence. EINVAL for another version or variant,
 * ERANGE for a time of UUID7_FLOOR_LIMIT_MS or later.
 */
struct uuid7_floor_args {
	__u8 id[16];
};

#define UUID7_FLOOR_LIMIT_MS		(1ULL << 43)

/* The node lies below the sequence, as in Sonyflake. */
#define UUID7_LAYOUT_NODE_LOW		(1U << 0)

#define UUID7_LAYOUT_MAX_UNIT_MS	60000
#define UUID7_LAYOUT_EPOCH_LIMIT_MS	(1ULL << 48)

/**
 * struct uuid7_layout - the fields of a Snowflake
 * @epoch_ms: the unix time of unit 0, below UUID7_LAYOUT_EPOCH_LIMIT_MS
 * @unit_ms: the length of a time unit, 1 to UUID7_LAYOUT_MAX_UNIT_MS
 * @time_bits: width of the highest field, from 1
 * @node_bits: width of the node
 * @sequence_bits: width of the sequence; the three widths add up to at most 64
 * @flags: UUID7_LAYOUT_*
 */
struct uuid7_layout {
	__aligned_u64 epoch_ms;
	__u32 unit_ms;
	__u8 time_bits;
	__u8 node_bits;
	__u8 sequence_bits;
	__u8 flags;
};

/* Allow another layout or node, or a grant without end in place of a lease. */
#define UUID7_GRANT_FORCE		(1U << 0)

#define UUID7_GRANT_NO_END		(~0ULL)

/**
 * struct uuid7_grant - argument of UUID7_IOC_GRANT, which permits Snowflakes
 * @layout: the fields
 * @node: this host's number
 * @from_ms: start of the range of ID time, in unix ms
 * @until_ms: its exclusive end, or UUID7_GRANT_NO_END
 * @nonce: the current one, from UUID7_IOC_INFO
 * @flags: UUID7_GRANT_*
 * @reserved: zero
 *
 * A time unit belongs to the grant in whose range it starts. If @from_ms is
 * ahead of the clock, ID time jumps there; no grant moves ID time back. A grant
 * whose @from_ms is the current grant's @until_ms, for the same layout and
 * node, extends it. Any other replaces it. Loading the module and a VM fork
 * draw a new nonce and leave no grant.
 *
 * The ioctl fails with:
 *   EINVAL       the layout is malformed, or the range empty
 *   ESTALE       the nonce is not the current one
 *   EBUSY        the change needs UUID7_GRANT_FORCE
 *   ERANGE       the node does not fit its field
 *   EDOM         the epoch lies after both the clock and @from_ms
 *   EOVERFLOW    the time field is used up, or @from_ms is not below
 *                UUID7_LAYOUT_EPOCH_LIMIT_MS
 *
 * A request for Snowflakes fails with EDOM and EOVERFLOW likewise, and:
 *   ENODATA      there is no grant
 *   EKEYEXPIRED  ID time has reached @until_ms
 */
struct uuid7_grant {
	struct uuid7_layout layout;
	__aligned_u64 node;
	__aligned_u64 from_ms;
	__aligned_u64 until_ms;
	__aligned_u64 nonce;
	__u32 flags;
	__u32 reserved;
};

/* mmap() and UUID7_FILL_PREFETCH work: hold_us is not 0. */
#define UUID7_FEATURE_PREFETCH		(1ULL << 0)
/* Batches use the kernel's ChaCha20 library. Only speed depends on it. */
#define UUID7_FEATURE_CHACHA		(1ULL << 1)
/* The module knows UUID7_IOC_WINDOW. */
#define UUID7_FEATURE_WINDOW		(1ULL << 2)

/* One of the values below. */
#define UUID7_WINDOW_STATE_SHIFT	56
#define UUID7_WINDOW_STATE(features) \
	((__u32)((features) >> UUID7_WINDOW_STATE_SHIFT))

/* Windows open on request. With any other state, order rests on no clock. */
#define UUID7_WINDOWS_ON		1
/* The module was loaded with windows=0 or hold_us=0. */
#define UUID7_WINDOWS_OFF		2
/* The clock source is too coarse or has no vDSO, or this is not x86 or arm64. */
#define UUID7_WINDOWS_CLOCK_UNFIT	3
/* The clock was seen to differ between CPUs. This lasts until a reload. */
#define UUID7_WINDOWS_CPUS_DISAGREE	4

/* The kernel's vmgenid driver has a device, and tells of a fork a little late. */
#define UUID7_CLONE_NOTIFIER		(1U << 0)
/* Each request reads the hypervisor's generation id itself. */
#define UUID7_CLONE_GENERATION_ID	(1U << 1)

/**
 * struct uuid7_info - result of UUID7_IOC_INFO, the same on every device
 * @features: UUID7_FEATURE_*, and the state of windows
 * @hold_us: the module parameter
 * @clone_protection: UUID7_CLONE_*
 * @vm_forks: VM forks seen since the module was loaded
 * @lead_ns: how far 128-bit IDs are ahead of the wall clock
 * @last_id: no 128-bit ID so far sorts after this one; save it as a floor. It
 *	is near the present while a window is open.
 * @grant: the Snowflake grant; without one, all but its nonce is zero
 * @snowflake_ms: ID time in unix ms: the start of the newest unit in use, or
 *	the clock if that is later
 * @snowflake_lead_ms: how far @snowflake_ms is ahead of the wall clock
 * @snowflake_error: the positive errno that a request for Snowflakes would
 *	fail with now, or 0
 * @reserved: zero; a new feature flag will announce any use
 */
struct uuid7_info {
	__aligned_u64 features;
	__u32 hold_us;
	__u32 clone_protection;
	__aligned_u64 vm_forks;
	__aligned_u64 lead_ns;
	__u8 last_id[16];
	struct uuid7_grant grant;
	__aligned_u64 snowflake_ms;
	__aligned_u64 snowflake_lead_ms;
	__u32 snowflake_error;
	__u32 reserved[9];
};

#define UUID7_IOC_MAGIC		0xD7

#define UUID7_IOC_FILL		_IOW(UUID7_IOC_MAGIC, 0x00, struct uuid7_fill_args)
#define UUID7_IOC_SET_MODE	_IOW(UUID7_IOC_MAGIC, 0x01, struct uuid7_mode_args)
#define UUID7_IOC_INFO		_IOR(UUID7_IOC_MAGIC, 0x02, struct uuid7_info)
#define UUID7_IOC_WINDOW	_IOWR(UUID7_IOC_MAGIC, 0x03, struct uuid7_writer)

/*
 * Administration, on any device. It needs CAP_SYS_ADMIN in the initial user
 * namespace (else EPERM) and a descriptor open for writing (else EBADF).
 *
 * RESET, whose argument is 0, brings 128-bit IDs back to the wall clock. It
 * gives up order and uniqueness by construction at that point, and leaves
 * Snowflakes alone.
 */
#define UUID7_IOC_SET_FLOOR	_IOW(UUID7_IOC_MAGIC, 0x10, struct uuid7_floor_args)
#define UUID7_IOC_RESET		_IO(UUID7_IOC_MAGIC, 0x11)
#define UUID7_IOC_GRANT		_IOW(UUID7_IOC_MAGIC, 0x12, struct uuid7_grant)

#endif /* _UAPI_LINUX_UUID7_H */
