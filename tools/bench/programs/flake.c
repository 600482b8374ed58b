// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The Snowflake core under real threads: greedy readers that take all they
 * can, and one reader that asks for a single ID at random moments. A mutex
 * stands for the module's lock, and a thread for its timer.
 *
 * Usage: flake LAYOUT GREEDY MILLISECONDS. Prints one JSON object.
 */
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "core/queue.h"
#include "../case.h"
#include "../histogram.h"
#include "../host.h"
#include "../../common/layout.h"

#define GREEDY_MAX 64

struct reader {
	struct uuid7_waiter waiter; /* first: wake() casts it back */
	sem_t woken;
	unsigned int seed;
	uint64_t last;
	uint64_t ids[UUID7_FLAKE_QUANTUM_MAX];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t timer_set = PTHREAD_COND_INITIALIZER;
static struct uuid7_flake flake;
static struct uuid7_queue queue;
static uint64_t due_ns; /* when the timer fires, or 0 */

static uint64_t until_ms;
static atomic_bool over;

static struct uuid7_clock clock_now(void)
{
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	return (struct uuid7_clock){
		.wall_ms = wall.tv_sec * 1000 + wall.tv_nsec / NS_PER_MS,
		.wall_ns = wall.tv_nsec % NS_PER_MS,
		.boot_ns = clock_ns(),
	};
}

static struct timespec timespec_of(uint64_t ns)
{
	return (struct timespec){ ns / NS_PER_SEC, ns % NS_PER_SEC };
}

static void wake(struct uuid7_waiter *waiter)
{
	sem_post(&((struct reader *)waiter)->woken);
}

static void timer_arm(const struct uuid7_clock *clock)
{
	uint64_t wait_ns = uuid7_queue_wait_ns(&queue, &flake, clock);

	if (wait_ns && (!due_ns || clock->boot_ns + wait_ns < due_ns)) {
		due_ns = clock->boot_ns + wait_ns;
		pthread_cond_signal(&timer_set);
	}
}

static void *timer_main(void *unused)
{
	prctl(PR_SET_TIMERSLACK, 1);
	pthread_mutex_lock(&lock);
	for (;;) {
		struct uuid7_clock clock = clock_now();
		struct timespec due = timespec_of(due_ns);
		struct uuid7_unit unit;

		if (!due_ns) {
			pthread_cond_wait(&timer_set, &lock);
		} else if (clock.boot_ns < due_ns) {
			pthread_cond_clockwait(&timer_set, &lock,
					       CLOCK_MONOTONIC, &due);
		} else {
			due_ns = 0;
			uuid7_queue_serve(&queue, &flake, &clock, &unit);
			timer_arm(&clock);
		}
	}
	return unused;
}

static int try_take(struct reader *reader, struct uuid7_flake_run *run)
{
	struct uuid7_clock clock;
	int err;

	pthread_mutex_lock(&lock);
	clock = clock_now();
	err = uuid7_queue_take(&queue, &flake, &clock, &reader->waiter,
			       rand_r(&reader->seed), run);
	if (!err && flake.unit.start_ms >= until_ms)
		over = true;
	timer_arm(&clock);
	pthread_mutex_unlock(&lock);
	return err;
}

static void take(struct reader *reader, uint32_t want)
{
	struct uuid7_flake_run run;
	int err;

	reader->waiter = (struct uuid7_waiter){ .want = want };
	while ((err = try_take(reader, &run)) == -EAGAIN)
		sem_wait(&reader->woken);
	if (err)
		errx(2, "%s", uuid7_strerror(-err));
	if (run.first <= reader->last)
		errx(1, "a reader's IDs did not rise");
	for (uint32_t i = 0; i < run.count; i++)
		reader->ids[i] = run.first + i * run.step;
	reader->last = reader->ids[run.count - 1];
}

static void *greedy_main(void *reader)
{
	while (!over)
		take(reader, UUID7_FLAKE_QUANTUM_MAX);
	return NULL;
}

static void ask_singly(struct reader *reader, struct histogram *waits)
{
	while (!over) {
		struct timespec nap = timespec_of(rand_r(&reader->seed) %
						  uuid7_unit_ns(&flake));
		uint64_t before;

		nanosleep(&nap, NULL);
		before = clock_ns();
		take(reader, 1);
		histogram_add(waits, clock_ns() - before);
	}
}

static void grant_layout(const char *name, unsigned int duration_ms)
{
	struct uuid7_grant grant = { .node = 1,
				     .until_ms = UUID7_GRANT_NO_END };
	struct uuid7_clock clock = clock_now();
	const char *wrong;

	uuid7_queue_init(&queue, wake);
	uuid7_flake_init(&flake, grant.nonce, &clock);
	wrong = parse_layout(name, &grant.layout);
	if (wrong)
		errx(2, "%s: %s", name, wrong);
	if (uuid7_flake_grant(&flake, &grant, &clock))
		errx(2, "%s: the grant was refused", name);
	until_ms = clock.wall_ms + duration_ms;
}

static void start(pthread_t *thread, void *(*body)(void *), void *arg)
{
	if (pthread_create(thread, NULL, body, arg))
		errx(2, "cannot create a thread");
}

int main(int argc, char **argv)
{
	static struct reader readers[GREEDY_MAX + 1];
	static struct histogram waits;
	pthread_t timer, threads[GREEDY_MAX];
	unsigned int greedy;

	if (argc != 4)
		errx(2, "usage: flake LAYOUT GREEDY MILLISECONDS");
	greedy = count_or_exit("readers", argv[2], 1, GREEDY_MAX);
	grant_layout(argv[1], count_or_exit("duration", argv[3], 100, 60000));
	for (unsigned int i = 0; i <= greedy; i++) {
		sem_init(&readers[i].woken, 0, 0);
		readers[i].seed = i;
	}
	start(&timer, timer_main, NULL);
	for (unsigned int i = 0; i < greedy; i++)
		start(&threads[i], greedy_main, &readers[i]);
	ask_singly(&readers[greedy], &waits);
	for (unsigned int i = 0; i < greedy; i++)
		pthread_join(threads[i], NULL);
	printf("{\"p99_ns\": %llu, \"waits\": %llu}\n",
	       (unsigned long long)histogram_quantile(&waits, 0.99),
	       (unsigned long long)waits.total);
	return 0;
}
