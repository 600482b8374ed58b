/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A group is the processes and threads of one case, started afresh for each
 * phase. The benchmark's own process never asks for an ID, so no phase inherits
 * the library's state, and a lone worker's process never had a thread.
 */
#ifndef BENCH_GROUP_H
#define BENCH_GROUP_H

#include <stdatomic.h>

#include "case.h"
#include "stopwatch.h"

/* Two cache lines, as some CPUs fetch them in pairs. */
#define OWN_LINES __attribute__((aligned(128)))

/* A worker's buffer holds one batch, and unless paced at least this many IDs. */
#define CHUNK_IDS 4096

/* The newest record so far. It starts as zeros, which every record sorts after. */
struct last_record {
	uint8_t bytes[RECORD_MAX];
};

/* A worker's newest ID, for the others. @sequence is odd while it changes. */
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
	double on_cpu; /* the share of that time that it had a CPU */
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

/* Whose turn it is, when workers take turns. Only the holder touches @last. */
struct baton {
	atomic_uint holder;
	struct last_record last;
} OWN_LINES;

/* Returns 0 or a negative errno. It calls group_start() before it measures. */
typedef int phase_fn(struct worker *worker);

/* Lives in memory that all its processes share. */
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
	atomic_bool refused; /* which came from opening the path */
	atomic_bool handed; /* a worker has seen another's post */
	struct baton baton;
	struct worker *_Atomic last_poster OWN_LINES;
	struct worker workers[];
};

/* Runs @phase in every worker, and waits. The group lasts until the next call. */
struct worker_group *group_run(const struct bench_case *c, phase_fn *phase,
			       uint64_t duration_ns, bool weigh);

/* Waits for the other workers. Returns their common start, or 0 if one failed. */
uint64_t group_start(struct worker_group *group);

/*
 * The phases, in phase.c. Each figure has one to itself, since a clock around
 * every call, or a tracepoint on every system call, changes the others.
 */
phase_fn phase_rate; /* ids, ns, on_cpu, and in a paced case the stopwatch */
phase_fn phase_syscalls; /* ids, with the system calls counted */
phase_fn phase_latency; /* the histogram */
phase_fn phase_handoff; /* handoffs and inversions, of two workers or more */

#endif
