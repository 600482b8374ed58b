// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Starts, pins and reaps a group's workers. One failure stops them all. */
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

#include <uuid7.h>

#include "group.h"
#include "syscalls.h"

/* Records the first error in the group. An @error of 0 changes nothing. */
static void group_fail(struct worker_group *group, int error)
{
	int none = 0;

	atomic_compare_exchange_strong(&group->error, &none, error);
}

/*
 * A barrier: sleeps until every worker has arrived, and returns true, or until
 * one has failed. Spinning here would starve the others when there are more
 * workers than CPUs.
 */
static bool group_meet(struct worker_group *group, atomic_uint *count)
{
	/* The kernel's layout for this call, whatever the width of time_t. */
	static const long look_for_error[2] = { 0, 200 * NS_PER_MS };
	unsigned int come = ++*count;

	if (come == group->size)
		syscall(SYS_futex, count, FUTEX_WAKE, INT_MAX);
	for (; come < group->size && !group->error; come = *count)
		syscall(SYS_futex, count, FUTEX_WAIT, come, look_for_error);
	return !group->error;
}

uint64_t group_start(struct worker_group *group)
{
	unsigned long long none = 0;

	if (!group_meet(group, &group->ready))
		return 0;
	atomic_compare_exchange_strong(&group->start_ns, &none, clock_ns());
	return group->start_ns;
}

/*
 * Steers the library of the calling process to a back end. A program cannot ask
 * for the fallback, but it gets it in a sandbox that shuts the module out.
 */
static int choose_backend(enum backend wanted)
{
	unsigned int backend;
	int err;

	if (wanted == BACKEND_ANY)
		return 0;
	if (wanted == BACKEND_MODULE)
		return uuid7_init(UUID7_REQUIRE_DEVICE);
	err = access("/dev/uuid7", F_OK) ? 0 : host_refuse_ioctls();
	if (!err)
		err = uuid7_backend(&backend, NULL);
	if (!err && backend != UUID7_BACKEND_PROCESS)
		err = -EOPNOTSUPP;
	return err;
}

/* Prepares the calling thread to take IDs as case @c says. */
static int source_open(struct source *source, const struct bench_case *c)
{
	int err = choose_backend(c->backend);

	if (err)
		return err;
	*source = (struct source){
		.format = c->format,
		.batch = c->batch,
		.size = formats[c->format].size,
		.order = c->path->order,
		.via = c->path->name,
	};
	return c->path->open ? c->path->open(source) : 0;
}

/*
 * Measures what each process's memory grew by. No thread may exit before that,
 * or the memory that it owns would be freed and go uncounted.
 */
static void weigh_process(struct worker *worker)
{
	struct worker_group *group = worker->group;

	if (group_meet(group, &group->finished) && worker->memory_kib >= 0 &&
	    worker->index % group->c.threads == 0)
		worker->memory_kib = host_memory_kib() - worker->memory_kib;
	group_meet(group, &group->weighed);
}

static void *worker_main(void *arg)
{
	struct worker *worker = arg;
	struct worker_group *group = worker->group;
	int err;

	/* Unpinned workers may end up on one CPU, where they never contend. */
	if (group->size > 1)
		host_pin(worker->index);
	err = source_open(&worker->source, &group->c);
	if (err) {
		group->refused = true;
		group_fail(group, err);
		return NULL;
	}
	group_fail(group, group->phase(worker));
	if (group->weigh)
		weigh_process(worker);
	else
		group->finished++;
	return NULL;
}

/*
 * Maps a worker's buffer and faults it in at once. Later faults would count as
 * the path's time and memory.
 */
static uint8_t *buffer_or_exit(const struct bench_case *c)
{
	size_t ids = c->paced || c->batch > CHUNK_IDS ? c->batch : CHUNK_IDS;
	void *buffer = mmap(NULL, ids * RECORD_MAX, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (buffer == MAP_FAILED)
		err(2, "cannot allocate a buffer");
	return buffer;
}

/*
 * Runs the workers of one process: the first itself, and the rest in threads.
 */
static void process_main(struct worker_group *group, struct worker *workers)
{
	unsigned int i, count = group->c.threads;
	pthread_t threads[count];

	for (i = 0; i < count; i++)
		workers[i].buffer = buffer_or_exit(&group->c);
	workers->memory_kib = group->weigh ? host_memory_kib() : -1;
	for (i = 1; i < count && !group->error; i++) {
		int error = pthread_create(&threads[i], NULL, worker_main,
					   &workers[i]);

		if (error) {
			group_fail(group, -error);
			break;
		}
	}
	worker_main(workers);
	while (--i)
		pthread_join(threads[i], NULL);
}

/*
 * The neighbour is one more process, which is not timed. It asks the same path
 * for single IDs at a steady rate until the workers have finished.
 */
static void neighbour_main(struct worker_group *group)
{
	uint64_t due = clock_ns(), step = NS_PER_SEC / group->c.neighbour;
	uint64_t record[RECORD_MAX / sizeof(uint64_t) + 1];
	struct bench_case c = group->c;
	struct source source;
	long got;

	c.batch = 1;
	got = source_open(&source, &c);
	if (got) {
		group->refused = true;
		group_fail(group, got);
	}
	while (group->finished < group->size && !group->error) {
		struct timespec when = { due / NS_PER_SEC, due % NS_PER_SEC };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
		due += step;
		got = c.path->run(&source, (uint8_t *)record, 1);
		if (got < 0)
			group_fail(group, got);
	}
}

/*
 * Forks the group's process number @process. After the workers' comes the
 * neighbour.
 */
static void spawn(struct worker_group *group, unsigned int process)
{
	pid_t pid = fork();

	if (pid < 0)
		group_fail(group, -errno);
	if (pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (process < group->c.processes)
		process_main(group,
			     &group->workers[process * group->c.threads]);
	else
		neighbour_main(group);
	_exit(0);
}

struct worker_group *group_run(const struct bench_case *c, phase_fn *phase,
			       uint64_t duration_ns, bool weigh)
{
	unsigned int size = c->threads * c->processes;
	size_t bytes = sizeof(struct worker_group) +
		       size * sizeof(struct worker);
	static struct worker_group *group;
	int status;

	if (group)
		munmap(group,
		       (char *)&group->workers[group->size] - (char *)group);
	group = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (group == MAP_FAILED)
		err(2, "cannot allocate the workers");
	group->c = *c;
	group->phase = phase;
	group->duration_ns = duration_ns;
	group->pause = c->pause_ns * cycles_per_ns();
	group->size = size;
	group->weigh = weigh;
	for (unsigned int i = 0; i < size; i++) {
		group->workers[i].group = group;
		group->workers[i].index = i;
	}
	for (unsigned int i = 0; i < c->processes + !!c->neighbour; i++)
		spawn(group, i);
	while (syscalls_wait(&status) > 0) {
		if (status)
			group_fail(group, -EOWNERDEAD);
	}
	return group;
}
