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
	given->flags = flags;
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

static uint64_t host_clock(const struct writer *writer)
{
	return clock_ns(CLOCK_BOOTTIME) - writer->given.clock_shift_ns;
}

bool writer_try(struct writer *writer, struct id *id)
{
	const struct uuid7_writer *given = &writer->given;
	struct uuid7_window window;
	uint64_t now, wall;

	if (!writer_read_window(writer, &window))
		return false;
	now = host_clock(writer);
	if (!still_shown(writer, &window) ||
	    window.key_generation != given->key_generation ||
	    now < MAX(window.from_ns, given->from_ns) ||
	    now >= MIN(window.until_ns, given->until_ns) ||
	    now <= writer->last_ns)
		return false;
	writer->last_ns = now;
	wall = now + window.offset_ns;
	*id = (struct id){
		.turn = (wall / MS << 20) + (wall % MS << 20) / MS,
		.count = (given->number + window.rotation) % UUID7_WRITERS,
	};
	while (window.flags & UUID7_WINDOW_READ_AGAIN &&
	       host_clock(writer) == now)
		;
	return true;
}

bool writer_make(struct writer *writer, struct id *id)
{
	struct uuid7_writer *given = &writer->given;
	bool usable;
	int err;

	if (writer_try(writer, id))
		return true;
	usable = host_clock(writer) < given->until_ns &&
		 given->key_generation == writer->shown->key_generation;
	err = ask_window(writer->fd, usable ? 0 : UUID7_WRITER_NEW, given);
	require(!err || err == -EAGAIN || err == -EBUSY || err == -EOPNOTSUPP);
	return !err && writer_try(writer, id);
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
