/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/uuid7, /dev/ulid and /dev/snowflake. See uuid7(4).
 *
 * The first two give one sequence of 128-bit IDs, and differ only in their
 * default format. The third gives 64-bit Snowflakes. A record is one ID in one
 * format. There are three ways to get IDs:
 *
 *   read()             gives records without end, by default one ID a line.
 *   UUID7_IOC_FILL     writes a given number of records to a buffer.
 *   a window           lets a process make 128-bit IDs with no system call;
 *                      see struct uuid7_window.
 *
 * read() returns only whole records if the buffer has room for one. A smaller
 * read takes the start of a record, and that process's next reads of the same
 * open file return no more than the rest of it. Each process (thread group) has
 * its own partial record, so processes that share a file never get parts of
 * each other's IDs. A short read does not mean that a device is drained: with
 * EPOLLET, read until EAGAIN.
 *
 * A 128-bit ID is a version 7 UUID. From its most significant bit, it holds:
 *
 *   48 unix ms | 0111 | 12 fraction of the ms | 10 | 8 tiebreak |
 *   14 counter | 40 random
 *
 * The ID's "turn" is the number ms << 20 | fraction << 8 | tiebreak. IDs sort
 * by turn, and within a turn by counter. The split of the 54 bits below the
 * tiebreak may change. Rely only on the order, and on at least 40 being random.
 *
 * Every struct has the same layout for 32-bit and 64-bit callers. An unknown
 * flag or a reserved field that is not zero gives EINVAL, and an unknown
 * command ENOTTY. hold_us is a parameter of the module, 250 by default.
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
 * Flags of a request, which is a read or a fill. Without any, IDs come in host
 * order: if one request returns before another starts, anywhere on the host,
 * its IDs sort before the other's.
 *
 * FILE_ORDER asks for less. IDs rise only among the FILE_ORDER requests of this
 * open file, and may carry a time up to hold_us old. It is faster when many
 * CPUs make requests, because they then seldom write shared memory.
 *
 * PREFETCH says that the caller will hand the IDs out later, for as long as
 * struct uuid7_status_page shows them to be fresh. The request gives at most
 * UUID7_PREFETCH_MAX IDs, and fails with EOPNOTSUPP if hold_us is 0.
 *
 * NOWAIT makes a request fail with EAGAIN where it would wait for IDs, as
 * O_NONBLOCK does. It is the only flag that /dev/snowflake accepts.
 */
#define UUID7_FILL_FILE_ORDER		(1U << 0)
#define UUID7_FILL_PREFETCH		(1U << 1)
#define UUID7_FILL_NOWAIT		(1U << 2)

/*
 * How many processes can have a partial record on one open file. A read that
 * would start one more fails with EUSERS. Processes that have exited do not
 * count.
 */
#define UUID7_PARTIAL_MAX		1024

#define UUID7_PREFETCH_MAX		4096
#define UUID7_FILL_MAX			(1U << 24)

/**
 * struct uuid7_fill_args - argument of UUID7_IOC_FILL
 * @addr: a buffer of @count times the format's size, with any alignment
 * @count: how many IDs to write. 0 does nothing, and more than UUID7_FILL_MAX
 *	gives E2BIG.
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
 * The rest of the calling process's partial record is discarded. Other
 * processes finish theirs in the old format.
 */
struct uuid7_mode_args {
	__u32 format;
	__u32 flags;
};

/**
 * struct uuid7_status_page - the start of the page that mmap() gives
 * @turn: the newest turn that the module has handed out. Opening a window moves
 *	it, but the IDs that processes make in a window do not.
 * @reserved: not to be read
 * @generation: changes at most hold_us (plus timer latency) after a prefetch,
 *	and at a reset, a floor and a VM fork
 *
 * Map one page at offset 0, read-only. mmap() gives ENODEV if hold_us is 0.
 *
 * To prefetch, read @generation and then make a request with
 * UUID7_FILL_PREFETCH. The batch is fresh for as long as @generation keeps that
 * value.
 *
 * A batch that is prefetched in host order is in that order as of its request,
 * but not when it is handed out later. The module moves @turn past the batch's
 * turn before the request returns, so the batch never shows as the newest.
 *
 * A 32-bit reader loads the low half of a field first, and then the high half.
 */
struct uuid7_status_page {
	__aligned_u64 turn;
	__aligned_u64 reserved[15];
	__aligned_u64 generation;
};

/* Where struct uuid7_window lies in the status page. */
#define UUID7_WINDOW_OFFSET		256

/*
 * How many writers a host can have. They use the counter values below this in
 * every turn, and the module uses the rest.
 */
#define UUID7_WRITERS			4096

/*
 * The clock can return the same reading twice. After making an ID, do not
 * return until the clock has advanced by 2 ns. Otherwise the next call, in any
 * process, could read the same time and get an ID that sorts before yours.
 */
#define UUID7_WINDOW_READ_AGAIN		(1U << 0)

/*
 * A process that reads the CPU's cycle counter may use "lfence; rdtsc", which
 * is faster than rdtscp. The module sets this on x86 CPUs where lfence waits
 * for earlier loads, if two such readings cannot be equal.
 */
#define UUID7_WINDOW_LFENCE		(1U << 1)

#define UUID7_ROTATION_FACTOR		0x9e3779b1U

/**
 * struct uuid7_window - a period in which processes make their own IDs
 * @sequence: ODD while the other fields are valid, which is the reverse of a
 *	seqcount. They change only while it is even.
 * @flags: UUID7_WINDOW_*; ignore any that you do not know
 * @from_ns: the window's start, on the host's CLOCK_MONOTONIC_RAW
 * @until_ns: its exclusive end, at most a second later
 * @offset_ns: the wall clock minus the raw clock at @from_ns, modulo 2^64
 * @rotation: a random number, new in each window
 * @key_generation: changes when all existing writers become void
 * @rate: what the wall clock gains in a raw nanosecond, in units of 2^-32 ns
 * @counter_mult: the multiplier for the CPU's cycle counter, or 0 if processes
 *	must not read that counter
 * @counter_base: the cycle counter's value at @from_ns
 * @counter_fraction: the part of a nanosecond by which the raw clock was past
 *	@from_ns at @counter_base, shifted left by @counter_shift
 * @counter_shift: the shift for the cycle counter
 *
 * A window publishes the clock's parameters, as the vDSO's data page does. All
 * processes turn the raw clock into turns by the same formula, so their IDs are
 * in host order, with each other and with the module's. A process also needs a
 * struct uuid7_writer, whose number keeps its IDs distinct from all others.
 *
 * To make one ID:
 *
 * 1. Read @sequence, then the other fields, then CLOCK_MONOTONIC_RAW, and then
 *    @sequence again. It must be odd and unchanged.
 * 2. Let r be the reading minus the writer's clock_shift_ns. It must lie in the
 *    window and in the writer's lifetime, and be at least 2 ns after the r of
 *    the writer's last ID. The writer's key_generation must equal the window's.
 * 3. Compute the following, rounding every division down. x has 32 bits.
 *
 *      t       = r + @offset_ns + (r - @from_ns) * @rate / 2^32
 *      turn    = t * 2^20 / 10^6
 *      x       = (@rotation ^ t / 10^6) * UUID7_ROTATION_FACTOR
 *      x       = (x ^ x >> 16) * UUID7_ROTATION_FACTOR
 *      counter = (the writer's number + (x >> 20)) % UUID7_WRITERS
 *
 * 4. If @flags has UUID7_WINDOW_READ_AGAIN, wait as that flag says.
 *
 * If a condition fails, send UUID7_IOC_WINDOW and try again, or make a request.
 *
 * To make n IDs in one call: a writer owns one counter value in each turn, so
 * it may use n consecutive turns, starting at the turn of its reading r. Each
 * ID has the counter value for the millisecond of its own turn. There must be a
 * later reading r2 whose turn is at or beyond the last of those turns, and
 * which also lies in the window and in the writer's lifetime. Do not return
 * until you have read the clock at r2 + 2 ns or later, and check @sequence
 * after that. r2 then counts as the reading of the writer's last ID.
 *
 * The random bits come from ChaCha20 under the writer's key. Clones of a VM
 * share that key. So XOR the bits with a mask from the CPU's random generator
 * that is at most hold_us old, or else send UUID7_IOC_WINDOW that often.
 *
 * If @counter_mult is not 0, a 64-bit process can get r faster from the CPU's
 * cycle counter. Read that as the vDSO does: by rdtscp, or from cntvct_el0. Let
 * d be the value minus @counter_base; d must be below 2^32. Then:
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

/* Besides opening a window, hand out a new writer. */
#define UUID7_WRITER_NEW		(1U << 0)
/* The caller follows the rules of struct uuid7_window. Always set it. */
#define UUID7_WRITER_RAW_CLOCK		(1U << 1)

/**
 * struct uuid7_writer - argument of UUID7_IOC_WINDOW
 * @flags: UUID7_WRITER_*, set by the caller. Without UUID7_WRITER_NEW, the
 *	module writes none of the fields.
 * @reserved: zero, set by the caller
 * @number: below UUID7_WRITERS; no other writer has it during this one's
 *	lifetime
 * @key_generation: the writer is void in a window that shows a different one
 * @from_ns: the start of the writer's lifetime, on the host's
 *	CLOCK_MONOTONIC_RAW
 * @until_ns: its exclusive end, about a second later
 * @clock_shift_ns: the caller's CLOCK_MONOTONIC_RAW minus the host's, modulo
 *	2^64. It is 0 outside a time namespace.
 * @key: 256 bits from the kernel's CSPRNG
 *
 * A writer is the right to make IDs in windows for about a second. Any thread
 * of the process may use it, but only one at a time. A forked child must not
 * use its parent's. It expires by itself, and need not be given back.
 *
 * The ioctl checks for a VM fork, and opens a window unless one is open. It
 * never waits, and fails with:
 *   EOPNOTSUPP   UUID7_WRITER_RAW_CLOCK is not set, or there are no windows;
 *                UUID7_WINDOW_STATE() says why
 *   EAGAIN       try later: IDs are ahead of the clock, the clock is being
 *                changed, or the kernel's CSPRNG is not seeded
 *   EBUSY        every writer number is in use
 *   EBADF        the descriptor is not open for reading
 *   EINVAL       the device is /dev/snowflake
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
 * Use a floor to keep order across a reboot: save last_id from struct
 * uuid7_info, and set it again afterwards. A floor below the IDs so far does
 * not lower them. The ioctl gives EINVAL for another version or variant, and
 * ERANGE for a time of UUID7_FLOOR_LIMIT_MS or later.
 */
struct uuid7_floor_args {
	__u8 id[16];
};

#define UUID7_FLOOR_LIMIT_MS		(1ULL << 43)

/* The node field lies below the sequence field, as in Sonyflake. */
#define UUID7_LAYOUT_NODE_LOW		(1U << 0)

#define UUID7_LAYOUT_MAX_UNIT_MS	60000
#define UUID7_LAYOUT_EPOCH_LIMIT_MS	(1ULL << 48)

/**
 * struct uuid7_layout - the fields of a Snowflake
 * @epoch_ms: the unix time of unit 0, below UUID7_LAYOUT_EPOCH_LIMIT_MS
 * @unit_ms: the length of a time unit, 1 to UUID7_LAYOUT_MAX_UNIT_MS
 * @time_bits: width of the time, which is the highest field; at least 1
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

/*
 * Allow the grant to change the layout or the node, or to replace a grant that
 * has an end with one that has none.
 */
#define UUID7_GRANT_FORCE		(1U << 0)

#define UUID7_GRANT_NO_END		(~0ULL)

/**
 * struct uuid7_grant - argument of UUID7_IOC_GRANT, which permits Snowflakes
 * @layout: the fields
 * @node: this host's number
 * @from_ms: the start of the range of times that IDs may carry, in unix ms
 * @until_ms: its exclusive end, or UUID7_GRANT_NO_END
 * @nonce: the current nonce, from UUID7_IOC_INFO
 * @flags: UUID7_GRANT_*
 * @reserved: zero
 *
 * "ID time" is the time that the next Snowflake will carry. It follows the wall
 * clock but never moves back, whatever the clock or a grant says. If @from_ms
 * is ahead of the clock, ID time jumps there. A time unit belongs to the grant
 * in whose range the unit starts.
 *
 * A grant for the same layout and node, whose @from_ms is the current grant's
 * @until_ms, extends the current grant. Any other grant replaces it.
 *
 * Loading the module and a VM fork each draw a new nonce and leave no grant. A
 * grant that was prepared before either is therefore refused afterwards.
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

/*
 * The top byte of the features holds one of the UUID7_WINDOWS_* states below.
 */
#define UUID7_WINDOW_STATE_SHIFT	56
#define UUID7_WINDOW_STATE(features) \
	((__u32)((features) >> UUID7_WINDOW_STATE_SHIFT))

/*
 * Windows open on request. In every other state, all IDs come from the module,
 * and are still in order.
 */
#define UUID7_WINDOWS_ON		1
/* The module was loaded with windows=0 or hold_us=0. */
#define UUID7_WINDOWS_OFF		2
/*
 * The clock source is too coarse or has no vDSO, or this is not x86 or arm64.
 */
#define UUID7_WINDOWS_CLOCK_UNFIT	3
/* The clock was seen to differ between CPUs. This lasts until a reload. */
#define UUID7_WINDOWS_CPUS_DISAGREE	4

/*
 * Protection against clones of a VM. The kernel's vmgenid driver has a device,
 * and reports each VM fork, though a little after the clone starts to run.
 */
#define UUID7_CLONE_NOTIFIER		(1U << 0)
/*
 * Each request reads the hypervisor's generation id, and so sees a fork at
 * once.
 */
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
 * Administration, through any of the devices. These need CAP_SYS_ADMIN in the
 * initial user namespace (or give EPERM), and a descriptor that is open for
 * writing (or give EBADF).
 *
 * UUID7_IOC_RESET, whose argument must be 0, brings 128-bit IDs back to the
 * wall clock after that was wrongly far ahead. Later IDs may then sort before
 * earlier ones, and only their random bits keep the two apart. It does not
 * affect Snowflakes.
 */
#define UUID7_IOC_SET_FLOOR	_IOW(UUID7_IOC_MAGIC, 0x10, struct uuid7_floor_args)
#define UUID7_IOC_RESET		_IO(UUID7_IOC_MAGIC, 0x11)
#define UUID7_IOC_GRANT		_IOW(UUID7_IOC_MAGIC, 0x12, struct uuid7_grant)

#endif /* _UAPI_LINUX_UUID7_H */
