// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs the phases of every case, and sums up what the workers found.
 *
 * The rate is measured in rounds, and every case runs once in each round. A
 * slow spell of the machine then falls on all cases alike, and the median of
 * the rounds leaves it out.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "group.h"
#include "measure.h"
#include "syscalls.h"

/*
 * Runs one phase, and adds its checks of order to @result. Returns the group,
 * or NULL with the error in @result.
 */
static struct worker_group *run(struct result *result,
				const struct bench_case *c, phase_fn *phase,
				uint64_t ns)
{
	struct worker_group *group;

	if (result->error)
		return NULL;
	group = group_run(c, phase, ns, phase == phase_latency);
	if (group->error) {
		result->error = group->error;
		result->skipped = group->refused && !result->checked;
		return NULL;
	}
	result->via = group->workers->source.via;
	result->clock_was_set = host_clock_was_set();
	result->order = group->workers->source.order;
	for (unsigned int i = 0; i < group->size; i++) {
		result->checked += group->workers[i].checked;
		result->disorder += group->workers[i].disorder;
		result->handoffs += group->workers[i].handoffs;
		result->inversions += group->workers[i].inversions;
	}
	return group;
}

/* The mean time of a call over all workers, or -1 if none was timed alone. */
static double mean_call_ns(struct result *result,
			   const struct worker_group *group)
{
	uint64_t calls = 0;
	double ns = 0;

	for (unsigned int i = 0; i < group->size; i++) {
		const struct stopwatch *watch = &group->workers[i].watch;

		ns += stopwatch_net_ns(watch);
		calls += watch->calls;
		result->preempted += watch->preempted;
	}
	result->calls += calls;
	return calls ? ns / calls : -1;
}

/*
 * Measures one round. The workers run side by side, so the time for one ID is
 * their mean running time divided by the IDs of all of them.
 */
static void measure_rate(struct result *result, unsigned int round, uint64_t ns)
{
	struct worker_group *group = run(result, result->c, phase_rate, ns);
	double ids = 0, took = 0, on_cpu = 1;

	if (!group)
		return;
	for (unsigned int i = 0; i < group->size; i++) {
		ids += group->workers[i].ids;
		took += group->workers[i].ns;
		result->sampled += group->workers[i].sampled;
		result->from_windows += group->workers[i].from_windows;
		if (group->workers[i].on_cpu < on_cpu)
			on_cpu = group->workers[i].on_cpu;
	}
	result->rounds_on_cpu[round] = on_cpu;
	result->rounds_ns[round] = took / group->size / ids;
	result->rounds_call_ns[round] = mean_call_ns(result, group);
}

static void measure_latency(struct result *result, uint64_t ns)
{
	struct worker_group *group = run(result, result->c, phase_latency, ns);
	struct histogram sum = {};

	if (!group)
		return;
	for (unsigned int i = 0; i < group->size; i++) {
		const struct worker *worker = &group->workers[i];

		histogram_merge(&sum, &worker->latency);
		if (i % group->c.threads == 0 &&
		    worker->memory_kib > result->memory_kib)
			result->memory_kib = worker->memory_kib;
	}
	result->p50_ns = histogram_quantile(&sum, 0.5);
	result->p99_ns = histogram_quantile(&sum, 0.99);
	result->p999_ns = histogram_quantile(&sum, 0.999);
}

static void measure_syscalls(struct result *result, uint64_t ns)
{
	int64_t before = syscalls_read(), calls;
	struct worker_group *group = run(result, result->c, phase_syscalls, ns);
	double ids = 0;

	if (!group)
		return;
	calls = syscalls_read() - before;
	for (unsigned int i = 0; i < group->size; i++) {
		/* The benchmark's own calls: its sleeps, and syscalls_end(). */
		calls -= group->workers[i].sleeps + 1;
		ids += group->workers[i].ids;
	}
	if (before >= 0 && calls >= 0)
		result->syscalls = calls * 1e6 / ids;
}

/* Whether the case's hand-offs are between the threads of one process. */
static bool handoff_in_process(const struct bench_case *c)
{
	return c->processes == 1 && c->threads > 1;
}

/* Tests order between workers. A lone worker gets a second process for it. */
static void measure_handoff(struct result *result, uint64_t ns)
{
	struct bench_case c = *result->c;

	if (c.processes * c.threads == 1)
		c.processes = 2;
	run(result, &c, phase_handoff, ns);
}

static int compare_doubles(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

void sort_times(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), compare_doubles);
}

static double median(const double *values, unsigned int count)
{
	double sorted[ROUNDS_MAX];

	memcpy(sorted, values, count * sizeof(*values));
	sort_times(sorted, count);
	return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/*
 * Shows progress only to a person: in the foreground of the controlling
 * terminal. isatty() would also be true of a serial console whose output goes
 * to a log.
 */
static void show_progress(size_t done, size_t total)
{
	if (tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	if (done < total)
		fprintf(stderr, "\rmeasuring: %zu%%", done * 100 / total);
	else
		fputs("\r\033[K", stderr);
}

void measure(const struct case_list *list, const struct settings *settings,
	     struct result *results)
{
	size_t done = 0, total = list->count * (settings->rounds + 1);
	uint64_t ns = settings->duration_ms * NS_PER_MS;
	struct result *result, *end = results + list->count;

	/* The first call starts to watch the clock. */
	host_clock_was_set();
	for (result = results; result < end; result++) {
		result->c = &list->cases[result - results];
		result->p50_ns = -1;
		result->p99_ns = -1;
		result->p999_ns = -1;
		result->syscalls = -1;
		result->memory_kib = -1;
	}
	for (unsigned int round = 0; round < settings->rounds; round++) {
		for (result = results; result < end; result++) {
			measure_rate(result, round, ns);
			show_progress(++done, total);
		}
	}
	for (result = results; result < end; result++) {
		result->ns = median(result->rounds_ns, settings->rounds);
		result->on_cpu = median(result->rounds_on_cpu,
					settings->rounds);
		result->call_ns = median(result->rounds_call_ns,
					 settings->rounds);
		if (!settings->rate_only) {
			measure_latency(result, ns);
			measure_handoff(result, ns);
		}
		show_progress(++done, total);
	}
	/* This comes last, because the counters slow every system call. */
	if (!settings->rate_only && syscalls_open()) {
		for (result = results; result < end; result++)
			measure_syscalls(result, ns);
		syscalls_close();
	}
}

/* The weakest promise under which an inverted hand-off is a fault. */
static enum order order_for_handoffs(const struct result *result)
{
	if (handoff_in_process(result->c))
		return ORDER_PROCESS;
	return result->clock_was_set ? ORDER_HOST : ORDER_CLOCK;
}

bool result_in_order(const struct result *result)
{
	if (result->disorder && result->order >= ORDER_CALLER)
		return false;
	return !result->inversions ||
	       result->order < order_for_handoffs(result);
}

double result_window_share(const struct result *result)
{
	if (!result->sampled)
		return -1;
	return (double)result->from_windows / result->sampled;
}
