// SPDX-License-Identifier: GPL-2.0-only
/* Forks: with a warm batch, with a warm stream, and in the middle of a refill. */
#include <semaphore.h>

#include "hook.h"

#define IDS 300

/* Under the usual hold, a batch would expire during the fork and hide a fault. */
static __attribute__((constructor)) void lengthen_hold(void)
{
	reload_module(BATCHES_ONLY);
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
	return false;
}

/* The child draws first, and too few at first to make the parent's batch stale. */
static bool fork_keeps_apart(struct uuid7_stream *stream, int child_ids)
{
	uuid7_t *theirs = map_shared(IDS * sizeof(*theirs));
	uuid7_t last = warm(stream), ours[IDS];
	pid_t child = fork();

	if (!child) {
		if (child_ids == 1)
			theirs[0] = draw(stream, last, 1);
		else
			record(stream, last, theirs);
		uuid7_stream_close(stream);
		_exit(0);
	}
	require(!reap(child));
	record(stream, last, ours);
	draw(stream, ours[IDS - 1], 10000);
	return !share_an_id(ours, theirs);
}

TEST(warm_batch)
{
	for (int round = 0; round < 3; round++)
		EXPECT_TRUE(fork_keeps_apart(NULL, 1));
	EXPECT_TRUE(fork_keeps_apart(NULL, IDS));
}

static void check_stream(unsigned int flags)
{
	struct uuid7_stream *stream = open_stream(flags);
	unsigned int transport = transport_of(stream, NULL);

	require(fork_keeps_apart(stream, IDS));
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

static bool maps_a_ring(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	bool found = false;
	char line[512];

	require(maps);
	while (fgets(line, sizeof(line), maps))
		found = found || strstr(line, "[io_uring]");
	fclose(maps);
	return found;
}

TEST(child_has_no_part_in_the_parents_ring)
{
	struct uuid7_stream *stream = open_stream(0);
	int descriptors = count_descriptors();
	pid_t child;

	NEED(transport_of(stream, NULL) == UUID7_TRANSPORT_URING,
	     "the module and io_uring");
	ASSERT_TRUE(maps_a_ring());
	child = fork();
	if (!child) {
		require(!maps_a_ring());
		require(transport_of(stream, NULL) == UUID7_TRANSPORT_URING);
		_exit(count_descriptors() != descriptors);
	}
	EXPECT_EQ(0, reap(child));
}

static sem_t paused, resumed;

static void pause_refill(void)
{
	sem_post(&paused);
	sem_wait(&resumed);
}

static void *draw_many(void *unused)
{
	warm(NULL);
	return unused;
}

/* The refiller does not exist in the child, which must get batches anyway. */
TEST(while_another_thread_refills)
{
	pthread_t thread;
	pid_t child;

	NEED_MODULE();
	sem_init(&paused, 0, 0);
	sem_init(&resumed, 0, 0);
	on_prefetch = pause_refill;
	thread = start_thread(draw_many, NULL);
	sem_wait(&paused);
	child = fork();
	if (!child) {
		prefetches = 0;
		warm(NULL);
		_exit(!prefetches);
	}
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
TEST(inside_this_threads_refill)
{
	uuid7_t *theirs = map_shared(IDS * sizeof(*theirs));
	uuid7_t last = warm(NULL), ours[IDS];

	NEED_MODULE();
	on_prefetch = fork_now;
	while (on_prefetch)
		last = draw(NULL, last, 1);
	if (!forked) {
		record(NULL, last, theirs);
		_exit(0);
	}
	EXPECT_EQ(0, reap(forked));
	record(NULL, last, ours);
	EXPECT_FALSE(share_an_id(ours, theirs));
}

TEST_HARNESS_MAIN
