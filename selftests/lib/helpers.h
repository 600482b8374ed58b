/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Shared by the library's tests. The harness runs each test in a child of its
 * own, so each meets the library unused. Most tests run on whichever back end
 * the machine has: the module in a guest, the fallback on a host without it.
 */
#ifndef UUID7_TEST_LIB_HELPERS_H
#define UUID7_TEST_LIB_HELPERS_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include <kselftest_harness.h>
#include <uuid7.h>

#include "../standin/standin.h"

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

#define ERRNO_CANARY 4242

/* An assertion for helpers, threads and children, which the harness's is not. */
#define MUST(condition) must_at(condition, #condition, __FILE__, __LINE__)

static inline void must_at(bool holds, const char *what, const char *file,
			   int line)
{
	if (holds)
		return;
	dprintf(STDERR_FILENO, "# %s:%d: failed: %s\n", file, line, what);
	abort();
}

/* The result of a library call, which must leave errno alone. */
#define CALL(call) (errno = ERRNO_CANARY, checked_errno(call))

static inline int checked_errno(int result)
{
	MUST(errno == ERRNO_CANARY);
	return result;
}

static inline bool module_loaded(void)
{
	return !access("/dev/uuid7", R_OK);
}

/* Ends the test's process, as the harness does after a test that skips. */
static inline void skip_unless(struct __test_metadata *_metadata, bool able,
			       const char *need)
{
	if (!able)
		SKIP(_exit(KSFT_SKIP), "needs %s", need);
}

#define NEED(able, need) skip_unless(_metadata, able, need)
#define NEED_MODULE()	 NEED(module_loaded(), "the module")
#define NEED_GUEST()	 NEED(getenv("UUID7_GUEST"), "a guest")

/* Returns false, and does nothing, outside a guest. */
static inline bool reload_module(const char *parameters)
{
	const char *path = getenv("UUID7_KO");
	int fd;

	if (!getenv("UUID7_GUEST") || !path)
		return false;
	/* A closed ring lets go of its files a little later. */
	for (int tries = 0; syscall(SYS_delete_module, "uuid7", O_NONBLOCK);
	     tries++) {
		MUST(errno == EWOULDBLOCK && tries < 3000);
		usleep(10000);
	}
	fd = open(path, O_RDONLY);
	MUST(!syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return true;
}

static inline uuid7_t next(void)
{
	uuid7_t id = { 0 };

	MUST(!CALL(uuid7_next(&id)));
	MUST(uuid7_id_is_v7(id.bytes));
	return id;
}

static inline uuid7_t fill_one(void)
{
	uuid7_t id = { 0 };

	MUST(!CALL(uuid7_fill(&id, 1)));
	MUST(uuid7_id_is_v7(id.bytes));
	return id;
}

static inline struct uuid7_stream *open_stream(unsigned int flags)
{
	struct uuid7_stream *stream;

	MUST(!CALL(uuid7_stream_open(&stream, flags)));
	return stream;
}

static inline uuid7_t stream_next(struct uuid7_stream *stream)
{
	uuid7_t id = { 0 };

	MUST(!CALL(uuid7_stream_next(stream, &id)));
	MUST(uuid7_id_is_v7(id.bytes));
	return id;
}

static inline unsigned int transport_of(struct uuid7_stream *stream,
					int *reason)
{
	unsigned int transport = 0;

	MUST(!CALL(uuid7_stream_transport(stream, &transport, reason)));
	return transport;
}

/* Order and uniqueness must not rest on the random bits. */
static inline bool before(uuid7_t a, uuid7_t b)
{
	return memcmp(&a, &b, sizeof(a) - UUID7_RANDOM_BITS / 8) < 0;
}

static inline bool is_from_window(uuid7_t id)
{
	return (uuid7_load_be64(id.bytes + 8) >> UUID7_RANDOM_BITS) %
		       UUID7_TURN_COUNTS <
	       UUID7_WRITERS;
}

/* Draws IDs that must rise from @last, from @stream or else uuid7_next(). */
static inline uuid7_t draw(struct uuid7_stream *stream, uuid7_t last,
			   long count)
{
	while (count--) {
		uuid7_t id = stream ? stream_next(stream) : next();

		MUST(before(last, id));
		last = id;
	}
	return last;
}

/* Enough calls to leave a batch part used. */
static inline uuid7_t warm(struct uuid7_stream *stream)
{
	return draw(stream, (uuid7_t){ 0 }, 1000);
}

/* Cuts the batches short until uuid7_next() uses a window, if there are any. */
static inline bool enter_window(void)
{
	struct uuid7_info info;

	if (uuid7_get_info(&info) ||
	    UUID7_WINDOW_STATE(info.features) != UUID7_WINDOWS_ON)
		return false;
	for (int calls = 0; !is_from_window(next()); calls++) {
		MUST(calls < 1000000);
		fill_one();
	}
	return true;
}

/* These are NULL in programs that are not linked with the stand-in. */
#pragma weak standin_holds_lock
#pragma weak standin_judge_clock
#pragma weak standin_compare_cpus

/* qemu-user 7.2 enters a signal handler with the stack misaligned. */
#ifdef __x86_64__
#define __handler __attribute__((force_align_arg_pointer))
#else
#define __handler
#endif

/* Without SA_RESTART. */
static inline void handle(int number, void (*handler)(int number))
{
	const struct sigaction action = { .sa_handler = handler };

	MUST(!sigaction(number, &action, NULL));
}

static inline uint64_t clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

static inline void *shared_memory(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	MUST(memory != MAP_FAILED);
	return memory;
}

static inline bool succeeds(pid_t child)
{
	int status;

	return child > 0 && waitpid(child, &status, 0) == child && !status;
}

static inline pthread_t start_thread(void *(*run)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 10);
	MUST(!pthread_create(&thread, &attr, run, arg));
	pthread_attr_destroy(&attr);
	return thread;
}

static inline int count_entries(const char *path)
{
	DIR *dir = opendir(path);
	int count = 0;

	MUST(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

/* Not every libc has closefrom(). */
static inline void close_from(int fd)
{
	for (; fd < 256; fd++)
		close(fd);
}

/* Off by a constant: use differences. */
static inline int count_descriptors(void)
{
	return count_entries("/proc/self/fd");
}

static inline uint64_t read_number(const char *path)
{
	FILE *file = fopen(path, "r");
	char text[32];

	MUST(file && fgets(text, sizeof(text), file));
	fclose(file);
	return strtoull(text, NULL, 10);
}

#endif /* UUID7_TEST_LIB_HELPERS_H */
