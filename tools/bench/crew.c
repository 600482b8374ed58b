// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Starting, pinning and reaping the workers. One failure stops them all. */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crew.h"

static void crew_fail(struct crew *crew, int error)
{
	int none = 0;

	atomic_compare_exchange_strong(&crew->error, &none, error);
}

/*
 * Counts the caller in, and sleeps until all have come or one has failed. To
 * spin would starve the rest where there are more workers than CPUs.
 */
static bool crew_meet(struct crew *crew, atomic_uint *count)
{
	/* The kernel's layout for this call, whatever the width of time_t. */
	static const long look_for_error[2] = { 0, 200 * NS_PER_MS };
	unsigned int come = ++*count;

	if (come == crew->size)
		syscall(SYS_futex, count, FUTEX_WAKE, INT_MAX);
	for (; come < crew->size && !crew->error; come = *count)
		syscall(SYS_futex, count, FUTEX_WAIT, come, look_for_error);
	return !crew->error;
}

uint64_t crew_start(struct crew *crew)
{
	unsigned long long none = 0;

	if (!crew_meet(crew, &crew->ready))
		return 0;
	atomic_compare_exchange_strong(&crew->start_ns, &none, clock_ns());
	return crew->start_ns;
}

static int source_open(struct source *source, const struct bench_case *c)
{
	*source = (struct source){
		.format = c->format,
		.batch = c->batch,
		.size = formats[c->format].size,
		.order = c->path->order,
		.via = c->path->name,
	};
	return c->path->open ? c->path->open(source) : 0;
}

/* Every thread stays until this is done, since it may own some of the memory. */
static void weigh_process(struct worker *worker)
{
	struct crew *crew = worker->crew;

	if (crew_meet(crew, &crew->finished) && worker->memory_kib >= 0 &&
	    worker->index % crew->c.threads == 0)
		worker->memory_kib = host_memory_kib() - worker->memory_kib;
	crew_meet(crew, &crew->weighed);
}

static void *worker_main(void *arg)
{
	struct worker *worker = arg;
	struct crew *crew = worker->crew;
	int err;

	/* Left alone, the scheduler may stack them, and hide all contention. */
	if (crew->size > 1)
		host_pin(worker->index);
	err = source_open(&worker->source, &crew->c);
	if (err) {
		crew->refused = true;
		crew_fail(crew, err);
		return NULL;
	}
	crew_fail(crew, crew->pass(worker));
	if (crew->weigh)
		weigh_process(worker);
	else
		crew->finished++;
	return NULL;
}

/* Resident from the start, so that it counts as neither time nor memory. */
static uint8_t *buffer_or_exit(const struct bench_case *c)
{
	size_t ids = c->paced || c->batch > CHUNK_IDS ? c->batch : CHUNK_IDS;
	void *buffer = mmap(NULL, ids * RECORD_MAX, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (buffer == MAP_FAILED)
		err(2, "cannot allocate a buffer");
	return buffer;
}

static void process_main(struct crew *crew, struct worker *workers)
{
	unsigned int i, count = crew->c.threads;
	pthread_t threads[count];

	for (i = 0; i < count; i++)
		workers[i].buffer = buffer_or_exit(&crew->c);
	workers->memory_kib = crew->weigh ? host_memory_kib() : -1;
	for (i = 1; i < count && !crew->error; i++) {
		int error = pthread_create(&threads[i], NULL, worker_main,
					   &workers[i]);

		if (error) {
			crew_fail(crew, -error);
			break;
		}
	}
	worker_main(workers);
	while (--i)
		pthread_join(threads[i], NULL);
}

/* Asks for single IDs at a steady rate, from the path that is measured. */
static void neighbour_main(struct crew *crew)
{
	uint64_t due = clock_ns(), step = NS_PER_SEC / crew->c.neighbour;
	uint64_t record[RECORD_MAX / sizeof(uint64_t) + 1];
	struct bench_case c = crew->c;
	struct source source;
	long got;

	c.batch = 1;
	got = source_open(&source, &c);
	if (got) {
		crew->refused = true;
		crew_fail(crew, got);
	}
	while (crew->finished < crew->size && !crew->error) {
		struct timespec when = { due / NS_PER_SEC, due % NS_PER_SEC };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
		due += step;
		got = c.path->run(&source, (uint8_t *)record, 1);
		if (got < 0)
			crew_fail(crew, got);
	}
}

static void spawn(struct crew *crew, unsigned int process)
{
	pid_t pid = fork();

	if (pid < 0)
		crew_fail(crew, -errno);
	if (pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (process < crew->c.processes)
		process_main(crew, &crew->workers[process * crew->c.threads]);
	else
		neighbour_main(crew);
	_exit(0);
}

struct crew *crew_run(const struct bench_case *c, pass_fn *pass,
		      uint64_t duration_ns, bool weigh)
{
	unsigned int size = c->threads * c->processes;
	size_t bytes = sizeof(struct crew) + size * sizeof(struct worker);
	static struct crew *crew;
	int status;

	if (crew)
		munmap(crew, (char *)&crew->workers[crew->size] - (char *)crew);
	crew = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (crew == MAP_FAILED)
		err(2, "cannot allocate the workers");
	crew->c = *c;
	crew->pass = pass;
	crew->duration_ns = duration_ns;
	crew->pause = c->pause_ns * cycles_per_ns();
	crew->size = size;
	crew->weigh = weigh;
	for (unsigned int i = 0; i < size; i++) {
		crew->workers[i].crew = crew;
		crew->workers[i].index = i;
	}
	for (unsigned int i = 0; i < c->processes + !!c->neighbour; i++)
		spawn(crew, i);
	while (wait(&status) > 0) {
		if (status)
			crew_fail(crew, -EOWNERDEAD);
	}
	return crew;
}
