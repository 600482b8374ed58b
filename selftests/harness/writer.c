// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Making IDs by the rules of struct uuid7_window; see writer.h. */
#include <sys/mman.h>
#include <unistd.h>

#include "writer.h"

bool has_windows(void)
{
	return UUID7_WINDOW_STATE(get_info().features) == UUID7_WINDOWS_ON;
}

int ask_window(int fd, uint32_t flags, struct uuid7_writer *given)
{
	given->flags = flags | UUID7_WRITER_RAW_CLOCK;
	return result(ioctl(fd, UUID7_IOC_WINDOW, given));
}

struct writer writer_open(void)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	const char *page = (const char *)map_status(fd);

	return (struct writer){
		.fd = fd,
		.shown = (const void *)(page + UUID7_WINDOW_OFFSET),
	};
}

void writer_close(struct writer *writer)
{
	munmap((char *)writer->shown - UUID7_WINDOW_OFFSET, getpagesize());
	close(writer->fd);
}

/* Whether the window has stayed open since @copy was made. */
static bool still_shown(const struct writer *writer,
			const struct uuid7_window *copy)
{
	atomic_thread_fence(memory_order_acquire);
	return __atomic_load_n(&writer->shown->sequence, __ATOMIC_RELAXED) ==
	       copy->sequence;
}

bool writer_read_window(const struct writer *writer, struct uuid7_window *copy)
{
	uint32_t sequence = __atomic_load_n(&writer->shown->sequence,
					    __ATOMIC_ACQUIRE);

	*copy = *(const volatile struct uuid7_window *)writer->shown;
	copy->sequence = sequence;
	return sequence & 1 && still_shown(writer, copy);
}

/* The raw clock as the host reads it, outside any time namespace. */
static uint64_t host_clock(const struct writer *writer)
{
	return clock_ns(CLOCK_MONOTONIC_RAW) - writer->given.clock_shift_ns;
}

/* Reads the CPU's counter, in order with the instructions on both sides. */
static uint64_t read_cycles(void)
{
	uint64_t cycles = 0;
#if defined(__x86_64__)
	unsigned int cpu;

	cycles = __builtin_ia32_rdtscp(&cpu);
	__builtin_ia32_lfence();
#elif defined(__aarch64__)
	__asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(cycles));
#endif
	return cycles;
}

/* The host's raw clock by the CPU's counter, or 0 if this caller may not. */
static uint64_t counter_ns(const struct uuid7_window *window)
{
	uint64_t cycles;

	if (sizeof(long) < 8 || !window->counter_mult)
		return 0;
	cycles = read_cycles() - window->counter_base;
	if (cycles >> 32)
		return window->until_ns;
	return window->from_ns +
	       ((cycles * window->counter_mult + window->counter_fraction) >>
		window->counter_shift);
}

static uint64_t read_clock(const struct writer *writer,
			   const struct uuid7_window *window)
{
	uint64_t ns = writer->by_counter ? counter_ns(window) : 0;

	return ns ? ns : host_clock(writer);
}

int64_t window_wall_ns(const struct uuid7_window *window, uint64_t raw_ns)
{
	return raw_ns + window->offset_ns +
	       ((int64_t)(raw_ns - window->from_ns) * window->rate >> 32);
}

static uint64_t turn_at(const struct uuid7_window *window, uint64_t raw_ns)
{
	uint64_t wall = window_wall_ns(window, raw_ns);

	return (wall / MS << 20) + (wall % MS << 20) / MS;
}

/* The first raw time from @raw_ns on at which the clock has reached @turn. */
static uint64_t time_of_turn(const struct uuid7_window *window, uint64_t raw_ns,
			     uint64_t turn)
{
	/* A nanosecond is never as much as two turns, so no step goes too far. */
	while (turn_at(window, raw_ns) < turn)
		raw_ns += MAX((turn - turn_at(window, raw_ns)) / 2, 1);
	return raw_ns;
}

/* The writer's one ID in @turn. Its count changes with each millisecond. */
static struct id id_in_turn(const struct writer *writer,
			    const struct uuid7_window *window, uint64_t turn)
{
	uint32_t x = (window->rotation ^ (uint32_t)(turn >> 20)) *
		     UUID7_ROTATION_FACTOR;

	x = (x ^ x >> 16) * UUID7_ROTATION_FACTOR;
	return (struct id){
		.turn = turn,
		.count = (writer->given.number + (x >> 20)) % UUID7_WRITERS,
	};
}

/* Makes @count IDs with no ioctl; returns false if the rules do not allow it. */
static bool try_fill(struct writer *writer, struct id *ids, uint32_t count)
{
	const struct uuid7_writer *given = &writer->given;
	struct uuid7_window window;
	uint64_t now, end, turn; /* @now and @end are the header's r and r2 */

	if (!writer_read_window(writer, &window))
		return false;
	now = read_clock(writer, &window);
	if (window.key_generation != given->key_generation ||
	    now < MAX(window.from_ns, given->from_ns) ||
	    now >= window.until_ns || now < writer->last_ns + 2)
		return false;
	turn = turn_at(&window, now);
	end = time_of_turn(&window, now, turn + count - 1);
	if (end >= MIN(window.until_ns, given->until_ns) ||
	    !still_shown(writer, &window))
		return false;
	writer->last_ns = end;
	for (uint32_t i = 0; i < count; i++)
		ids[i] = id_in_turn(writer, &window, turn + i);
	if (count == 1 && !(window.flags & UUID7_WINDOW_READ_AGAIN))
		return true;
	/* Otherwise the next call, by anyone, could get our last turn or less. */
	while (read_clock(writer, &window) < end + 2 &&
	       still_shown(writer, &window))
		;
	return still_shown(writer, &window);
}

bool writer_try(struct writer *writer, struct id *id)
{
	return try_fill(writer, id, 1);
}

bool writer_fill(struct writer *writer, struct id *ids, uint32_t count)
{
	struct uuid7_writer *given = &writer->given;
	bool usable;
	int err;

	if (try_fill(writer, ids, count))
		return true;
	usable = host_clock(writer) < given->until_ns &&
		 given->key_generation == writer->shown->key_generation;
	err = ask_window(writer->fd, usable ? 0 : UUID7_WRITER_NEW, given);
	require(!err || err == -EAGAIN || err == -EBUSY || err == -EOPNOTSUPP);
	return !err && try_fill(writer, ids, count);
}

bool writer_make(struct writer *writer, struct id *id)
{
	return writer_fill(writer, id, 1);
}

struct id writer_next(struct writer *writer)
{
	int64_t start = mono_ns();
	struct id id;

	/* A slow machine may miss a short window after each sleep. */
	while (!writer_make(writer, &id))
		if (mono_ns() - start > PATIENCE)
			die("waited in vain for a window");
	return id;
}

void check_counter(struct writer *writer)
{
	for (int checked = 0; checked < 1000;) {
		struct uuid7_window window;
		uint64_t before, now, after;

		writer_next(writer);
		if (!writer_read_window(writer, &window))
			continue;
		before = host_clock(writer);
		now = counter_ns(&window);
		after = host_clock(writer);
		if (!now)
			return;
		if (!still_shown(writer, &window) || after >= window.until_ns)
			continue;
		require(before <= now && now <= after);
		checked++;
	}
}

bool window_is_true(struct writer *writer)
{
	struct uuid7_window window, again;
	int64_t earliest, wall, latest;

	writer_next(writer);
	if (!writer_read_window(writer, &window))
		return false;
	earliest = window_wall_ns(&window, clock_ns(CLOCK_MONOTONIC_RAW));
	wall = wall_ns();
	latest = window_wall_ns(&window, clock_ns(CLOCK_MONOTONIC_RAW));
	if (!writer_read_window(writer, &again) ||
	    again.sequence != window.sequence)
		return false;
	if (wall < earliest - WINDOW_ERROR_MAX_NS ||
	    wall > latest + WINDOW_ERROR_MAX_NS)
		die("the wall clock is %lld ns past a window's reading that took %lld",
		    (long long)(wall - earliest),
		    (long long)(latest - earliest));
	return true;
}
