/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A worker group is the processes and threads that run one phase of one case.
 *
 * Each phase gets a new group, and the benchmark's own process never asks for
 * an ID. So no phase inherits the library's state from another, and a lone
 * worker runs in a process that has never had a second thread.
 */
#ifndef BENCH_GROUP_H
#define BENCH_GROUP_H

#include <stdatomic.h>

#include "case.h"
#include "stopwatch.h"

/* Prevents false sharing. Some CPUs fetch 64-byte cache lines in pairs. */
#define OWN_LINES __attribute__((aligned(128)))

/* In a tight loop, a worker takes up to this many IDs between checks of order. */
#define CHUNK_IDS 4096

/* The newest record so far. It starts as zeros, which every record sorts after. */
struct last_record {
	uint8_t bytes[RECORD_MAX];
};

/* Where a worker shows others its newest ID. @sequence is odd during a change. */
struct post {
	atomic_uint sequence;
	struct last_record record;
} OWN_LINES;

struct worker {
	struct worker_group *group;
	unsigned int index;
	struct source source;
	uint8_t *buffer;
	struct last_record last;
	/* What a phase found. */
	uint64_t ids;
	uint64_t ns;
	double on_cpu; /* the share of @ns in which the worker had a CPU */
	uint64_t checked;
	uint64_t disorder;
	uint64_t handoffs;
	uint64_t inversions;
	uint64_t sleeps;
	uint64_t sampled; /* IDs whose origin was looked at, one from each chunk */
	uint64_t from_windows; /* among those */
	struct stopwatch watch;
	long memory_kib; /* what its process gained, in the first worker */
	struct histogram latency;
	struct post post;
} OWN_LINES;

/* Who goes next, when workers alternate. Only the holder may touch @last. */
struct baton {
	atomic_uint holder;
	struct last_record last;
} OWN_LINES;

/*
 * The work of one worker in a phase. It must call group_start() before it
 * measures. Returns 0 or a negative errno.
 */
typedef int phase_fn(struct worker *worker);

/* The group lives in memory that all its processes share. */
struct worker_group {
	phase_fn *phase;
	struct bench_case c;
	uint64_t duration_ns;
	uint64_t pause; /* in cycles */
	unsigned int size;
	bool weigh; /* measure memory */
	atomic_uint ready;
	atomic_uint finished;
	atomic_uint weighed;
	atomic_ullong start_ns;
	atomic_int error; /* the first negative errno */
	atomic_bool refused; /* that error came from opening the path */
	atomic_bool handed; /* a worker has seen another's post */
	struct baton baton;
	struct worker *_Atomic last_poster OWN_LINES;
	struct worker workers[];
};

/*
 * Runs @phase in every worker of case @c, and waits for them. With @weigh it
 * also measures their memory. The next call frees the returned group.
 */
struct worker_group *group_run(const struct bench_case *c, phase_fn *phase,
			       uint64_t duration_ns, bool weigh);

/* Waits for the other workers. Returns their common start, or 0 if one failed. */
uint64_t group_start(struct worker_group *group);

/*
 * The phases, in phase.c. Each kind of figure has its own phase, because
 * reading the clock around every call, or counting system calls, would change
 * the other figures.
 */
phase_fn phase_rate; /* ids, ns, on_cpu, and in a paced case the stopwatch */
phase_fn phase_syscalls; /* ids, with the system calls counted */
phase_fn phase_latency; /* the histogram */
phase_fn phase_handoff; /* handoffs and inversions, of two workers or more */

#endif
