// SPDX-License-Identifier: GPL-2.0-only
/* Forks: with a warm slot, with a warm stream, and in the middle of a call. */
#include <semaphore.h>

#include "hook.h"

#define IDS 300

/* Under the usual hold, a batch would expire during the fork and hide a fault. */
static __attribute__((constructor)) void lengthen_hold(void)
{
	reload_module(LONG_HOLD);
}

static void record(struct uuid7_stream *stream, uuid7_t last, uuid7_t *ids)
{
	for (int i = 0; i < IDS; i++) {
		last = draw(stream, last, 1);
		ids[i] = last;
	}
}

/* The fallback has nothing but the random bits to keep processes apart. */
static bool share_an_id(const uuid7_t *ours, const uuid7_t *theirs)
{
	size_t size = sizeof(*ours) -
		      (module_loaded() ? UUID7_RANDOM_BITS / 8 : 0);

	for (int i = 0; i < IDS * IDS; i++)
		if (!memcmp(&ours[i / IDS], &theirs[i % IDS], size))
			return true;
	return count_shared_bits(ours, theirs, IDS) > 1;
}

static bool fork_keeps_apart(struct uuid7_stream *stream)
{
	uuid7_t *theirs = map_shared(IDS * sizeof(*theirs));
	uuid7_t last = warm(stream), ours[IDS];
	pid_t child = fork();

	if (!child) {
		record(stream, last, theirs);
		uuid7_stream_close(stream);
		_exit(0);
	}
	require(!reap(child));
	record(stream, last, ours);
	draw(stream, ours[IDS - 1], 10000);
	return !share_an_id(ours, theirs);
}

TEST(warm_slot)
{
	enter_window();
	EXPECT_TRUE(fork_keeps_apart(NULL));
}

static void check_stream(unsigned int flags)
{
	struct uuid7_stream *stream = open_stream(flags);
	unsigned int transport = transport_of(stream, NULL);

	require(fork_keeps_apart(stream));
	require(transport_of(stream, NULL) == transport);
	uuid7_stream_close(stream);
}

TEST(warm_stream)
{
	check_stream(0);
}

TEST(warm_sqpoll_stream)
{
	check_stream(UUID7_STREAM_SQPOLL);
}

TEST(warm_ioctl_stream)
{
	check_stream(UUID7_STREAM_NO_URING);
}

TEST(child_has_no_part_in_the_parents_ring)
{
	struct uuid7_stream *stream = open_stream(0);
	int descriptors = count_descriptors();
	pid_t child;

	NEED(transport_of(stream, NULL) == UUID7_TRANSPORT_URING,
	     "the module and io_uring");
	ASSERT_TRUE(is_mapped("[io_uring]"));
	child = fork();
	if (!child) {
		require(!is_mapped("[io_uring]"));
		require(transport_of(stream, NULL) == UUID7_TRANSPORT_URING);
		_exit(count_descriptors() != descriptors);
	}
	EXPECT_EQ(0, reap(child));
}

static sem_t paused, resumed;

static void pause_call(void)
{
	sem_post(&paused);
	sem_wait(&resumed);
}

static void *ask_for_a_writer(void *unused)
{
	enter_window();
	return unused;
}

/* That thread does not exist in the child, which must get windows anyway. */
TEST(while_another_thread_gets_a_writer)
{
	pthread_t thread;
	pid_t child;

	NEED(windows_are_on(), "the module and a fine clock");
	sem_init(&paused, 0, 0);
	sem_init(&resumed, 0, 0);
	on_writer = pause_call;
	thread = start_thread(ask_for_a_writer, NULL);
	sem_wait(&paused);
	child = fork();
	if (!child)
		_exit(!enter_window());
	EXPECT_EQ(0, reap(child));
	sem_post(&resumed);
	pthread_join(thread, NULL);
}

static pid_t forked = -1;

static void fork_now(void)
{
	forked = fork();
}

/* As from a signal handler. That one call's ID may be the same in both. */
TEST(while_this_thread_gets_a_writer)
{
	uuid7_t *theirs = map_shared(IDS * sizeof(*theirs));
	uuid7_t last, ours[IDS];

	NEED(windows_are_on(), "the module and a fine clock");
	on_writer = fork_now;
	await((last = next(), !on_writer));
	if (!forked) {
		record(NULL, last, theirs);
		_exit(0);
	}
	EXPECT_EQ(0, reap(forked));
	record(NULL, last, ours);
	EXPECT_FALSE(share_an_id(ours, theirs));
}

TEST_HARNESS_MAIN
