// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the library with threads and signal handlers: a thousand threads, a race
 * for the first call, a handler that interrupts a call, a cancelled thread, and
 * a stream whose thread has ended.
 */
#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>

#include <liburing.h>

#include "hook.h"

#define THREADS_MAX 1000

static pthread_barrier_t all_here;

static void meet(void)
{
	pthread_barrier_wait(&all_here);
}

static void *draw_then_meet(void *unused)
{
	static atomic_uint seed;
	uuid7_t ids[40];

	draw_mixed(large_fill(), ids, ARRAY_SIZE(ids), ++seed);
	meet();
	meet();
	return unused;
}

/* Returns the descriptors that @count live threads have added. */
static int descriptors_for(int count)
{
	const struct rlimit limit = { 1024, 1024 };
	int start = count_descriptors(), added;
	pthread_t threads[THREADS_MAX];

	require(!setrlimit(RLIMIT_NOFILE, &limit));
	pthread_barrier_init(&all_here, NULL, count + 1);
	for (int i = 0; i < count; i++)
		threads[i] = start_thread(draw_then_meet, NULL);
	/* With that hook, the threads meet once more, inside their first call. */
	if (on_open && module_loaded())
		meet();
	meet();
	added = count_descriptors() - start;
	meet();
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return added;
}

/* It uses one CPU, since a thousand TLB shootdowns stall a guest on a busy host. */
TEST(a_thousand_threads_take_one_descriptor)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(one), &one));
	EXPECT_EQ(module_loaded(), descriptors_for(THREADS_MAX));
}

static void meet_once(void)
{
	static _Thread_local bool met;

	if (!met)
		meet();
	met = true;
}

/* The hook holds each thread in its first call until all have opened the device. */
TEST(racing_first_use_leaves_one_descriptor)
{
	on_open = meet_once;
	EXPECT_EQ(module_loaded(), descriptors_for(16));
}

TEST(starts_no_thread)
{
	int threads = count_entries("/proc/self/task");
	struct uuid7_stream *stream = open_stream(0);

	warm(NULL);
	warm(stream);
	EXPECT_EQ(threads, count_entries("/proc/self/task"));
}

static uuid7_t from_handler;

static __handler void on_signal(int signal __attribute__((unused)))
{
	from_handler = next();
}

static void raise_signal(void)
{
	raise(SIGUSR1);
}

/* The handler finds the thread's slot taken, and cannot wait for it. */
TEST(signal_handler_while_its_thread_gets_a_writer)
{
	uuid7_t interrupted, ids[4 * PICKED_FILL_MAX];

	NEED(windows_are_on(), "the module and a fine clock");
	handle_signal(SIGUSR1, on_signal);
	on_writer = raise_signal;
	await((interrupted = next(), !on_writer));
	EXPECT_TRUE(before(NIL, from_handler));
	EXPECT_TRUE(before(from_handler, interrupted));
	draw_mixed(interrupted, ids, ARRAY_SIZE(ids), 1);
	enter_window();
}

TEST(first_call_from_a_signal_handler)
{
	handle_signal(SIGUSR1, on_signal);
	raise_signal();
	EXPECT_TRUE(uuid7_id_is_v7(from_handler.bytes));
	EXPECT_TRUE(before(from_handler, next()));
}

static void *use_while_cancelled(void *finished)
{
	struct uuid7_stream *stream;
	uint64_t snowflakes[5000];
	uuid7_t ids[PICKED_FILL_MAX];

	pthread_cancel(pthread_self());
	warm(NULL);
	uuid7_fill(ids, WINDOW_FILL_MAX);
	uuid7_fill(ids, ARRAY_SIZE(ids));
	stream = open_stream(0);
	warm(stream);
	uuid7_stream_close(stream);
	uuid7_at(0, ids, 1);
	uuid7_snowflake(snowflakes, ARRAY_SIZE(snowflakes), 1000);
	*(bool *)finished = true;
	pthread_testcancel();
	return NULL;
}

TEST(no_call_is_a_cancellation_point)
{
	bool finished = false;
	void *result;

	pthread_join(start_thread(use_while_cancelled, &finished), &result);
	EXPECT_EQ(PTHREAD_CANCELED, result);
	EXPECT_TRUE(finished);
}

static int rings_freed, reads_abandoned;

/* Wraps liburing's function, to see whether a ring is freed with a READ pending. */
void io_uring_queue_exit(struct io_uring *ring)
{
	typeof(io_uring_queue_exit) *real = dlsym(RTLD_NEXT, __func__);

	rings_freed++;
	reads_abandoned += ring->sq.sqe_tail - *ring->cq.khead;
	real(ring);
}

struct handover {
	struct uuid7_stream *stream;
	unsigned int flags;
	uuid7_t last;
};

static void *open_and_leave(void *arg)
{
	struct handover *handover = arg;

	handover->stream = open_stream(handover->flags);
	handover->last = warm(handover->stream);
	return NULL;
}

/* One thread opens a stream and ends. This one goes on with it, and closes it. */
static void check_handover(unsigned int flags)
{
	struct handover handover = { .flags = flags };
	int descriptors, reason;

	require(!uuid7_init(0));
	descriptors = count_descriptors();
	pthread_join(start_thread(open_and_leave, &handover), NULL);
	draw(handover.stream, handover.last, 20000);
	transport_of(handover.stream, &reason);
	require(!rings_freed);
	uuid7_stream_close(handover.stream);
	require(rings_freed == !reason && !reads_abandoned);
	require(count_descriptors() == descriptors);
}

TEST(stream_outlives_its_thread)
{
	check_handover(0);
}

/* A warm SQPOLL stream always has a READ submitted and not reaped. */
TEST(thread_exits_with_a_read_in_flight)
{
	check_handover(UUID7_STREAM_SQPOLL);
}

TEST_HARNESS_MAIN
