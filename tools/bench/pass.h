/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a worker does. Each figure has a pass to itself, since a clock around
 * every call, or a tracepoint on every system call, changes the others.
 */
#ifndef BENCH_PASS_H
#define BENCH_PASS_H

#include "crew.h"

/* Sets the worker's ids, ns and on_cpu, and in a paced case its stopwatch. */
int pass_rate(struct worker *worker);

/* Sets its ids, and has its system calls counted. */
int pass_syscalls(struct worker *worker);

/* Fills its histogram. */
int pass_latency(struct worker *worker);

/* Sets its handoffs and inversions. Needs two workers or more. */
int pass_handoff(struct worker *worker);

#endif
