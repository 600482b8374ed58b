// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The load in a guest that clones.py snapshots: cloned SOURCE...
 *
 * A process for each source draws IDs. The guest cannot be asked when
 * it resumed, since noticing that is what is under test. So the host sets
 * a flag in memory that it shares with the guest (QEMU's ivshmem) while the
 * clone is still stopped. A call that starts with the flag set started after
 * the resume, and its IDs go into that memory for the host to compare.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <uuid7.h>

#include "../../harness/writer.h"

/* clones.py knows this layout, and puts the device in this slot. */
#define SHARED_PATH "/sys/bus/pci/devices/0000:00:08.0/resource2"
#define LOG_IDS	    16384
#define MAX_SOURCES 6

#define BATCH	      256
#define WARM_UP_CALLS 200

/* Longer than hold_us, by default. */
#define PAUSE_NS 400000

struct log {
	atomic_uint warm;
	unsigned int count;
	uuid7_t ids[LOG_IDS];
};

struct shared {
	atomic_uint resumed;
	struct log logs[MAX_SOURCES];
};

/* Each gives a number of IDs, or a negative errno. */
static int draw_single(uuid7_t *ids)
{
	return uuid7_fill(ids, 1) ?: 1;
}

static int draw_batch(uuid7_t *ids)
{
	return uuid7_fill(ids, BATCH) ?: BATCH;
}

static int draw_file_order(uuid7_t *ids)
{
	static int fd = -1;
	ssize_t got;

	if (fd < 0 && uuid7_open(UUID7_FORMAT_RAW, UUID7_FILL_FILE_ORDER, &fd))
		return -EBADF;
	got = read(fd, ids, 4 * sizeof(*ids));
	return got < 0 ? -errno : (int)(got / sizeof(*ids));
}

static int draw_snowflake(uuid7_t *ids)
{
	uint64_t id = 0;
	int ret = uuid7_snowflake(&id, 1, -1);

	memcpy(ids, &id, sizeof(id));
	return ret ?: 1;
}

static int draw_next(uuid7_t *ids)
{
	return uuid7_next(ids) ?: 1;
}

static int draw_stream(uuid7_t *ids)
{
	static struct uuid7_stream *stream;
	int ret = stream ? 0 : uuid7_stream_open(&stream, 0);

	return ret ?: uuid7_stream_next(stream, ids) ?: 1;
}

/* Gives, in place of an ID, the key that a writer would use in a new window. */
static int draw_key(uuid7_t *ids)
{
	static const volatile struct uuid7_window *window;
	static struct uuid7_writer writer;
	static int fd = -1;
	char *page;

	if (fd < 0) {
		fd = open("/dev/uuid7", O_RDONLY);
		page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
		if (page == MAP_FAILED)
			return -errno;
		window = (void *)(page + UUID7_WINDOW_OFFSET);
	}
	writer.flags = UUID7_WRITER_RAW_CLOCK;
	for (;;) {
		if (ioctl(fd, UUID7_IOC_WINDOW, &writer)) {
			if (errno != EAGAIN)
				return -errno;
		} else if (writer.key_generation != window->key_generation ||
			   writer.until_ns <= window->from_ns) {
			writer.flags |= UUID7_WRITER_NEW;
		} else {
			memcpy(ids, writer.key, sizeof(*ids));
			return 1;
		}
	}
}

/* Gives no ID, but dies if the counter has parted from the raw clock. */
static int draw_counter(uuid7_t *ids)
{
	static struct writer writer;

	if (!writer.shown)
		writer = writer_open();
	check_counter(&writer);
	require(writer.shown->counter_mult);
	memset(ids, 0, sizeof(*ids));
	return 1;
}

static const struct source {
	const char *name;
	int (*draw)(uuid7_t *ids);
	unsigned int wanted;
	bool pauses;
} sources[] = { { "single", draw_single, 1024, false },
		{ "batch", draw_batch, LOG_IDS, false },
		{ "file-order", draw_file_order, 4096, false },
		{ "snowflake", draw_snowflake, 1024, false },
		{ "next", draw_next, LOG_IDS, false },
		{ "slow-next", draw_next, 512, true },
		{ "slow-single", draw_single, 512, true },
		{ "slow-batch", draw_batch, LOG_IDS, true },
		{ "counter", draw_counter, 16, false },
		{ "key", draw_key, 256, false },
		{ "stream", draw_stream, LOG_IDS, false },
		{} };

static void work(const struct source *source, struct shared *shared,
		 struct log *log, bool take_turns)
{
	static uuid7_t ids[BATCH];
	unsigned int calls = 0;

	while (log->count < source->wanted) {
		bool resumed = shared->resumed;
		int got = source->draw(ids);

		/* A clone has no grant. */
		if (got == -ENODATA && shared->resumed)
			return;
		if (got < 0)
			errx(1, "%s: %s", source->name, uuid7_strerror(got));
		for (int i = 0; resumed && i < got && log->count < LOG_IDS; i++)
			log->ids[log->count++] = ids[i];
		if (++calls == WARM_UP_CALLS)
			log->warm = 1;
		if (source->pauses)
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_NS },
				  NULL);
		/* So that every source runs before the kernel hears of a fork. */
		if (take_turns)
			sched_yield();
	}
}

static const struct source *find_source(const char *name)
{
	for (const struct source *source = sources; source->name; source++)
		if (!strcmp(source->name, name))
			return source;
	errx(2, "no source is called %s", name);
}

int main(int argc, char **argv)
{
	int fd = open(SHARED_PATH, O_RDWR), failed = 0, status;
	struct shared *shared;

	if (argc < 2 || argc > 1 + MAX_SOURCES)
		errx(2, "usage: cloned SOURCE...");
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED,
		      fd, 0);
	if (shared == MAP_FAILED)
		err(1, SHARED_PATH);

	for (int i = 1; i < argc; i++) {
		pid_t child = fork();

		if (child < 0)
			err(1, "fork");
		if (!child) {
			work(find_source(argv[i]), shared, &shared->logs[i - 1],
			     argc > 2);
			return 0;
		}
	}
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
