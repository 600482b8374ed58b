// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints results as a table or as JSON. uuid7-bench(1) defines the figures. */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include <uuid7.h>

#include "report.h"

/* A worker that got less than this share of its due CPU time had to wait. */
#define CROWDED_BELOW	0.8
/* A case whose rounds differ by this factor was disturbed by other work. */
#define UNSTEADY_FACTOR 3
/* The mean of fewer calls a round varies widely even on an idle machine. */
#define STEADY_CALLS	10000

const char *const order_names[] = {
	[ORDER_NONE] = "none",	     [ORDER_CALLER] = "caller",
	[ORDER_PROCESS] = "process", [ORDER_CLOCK] = "clock",
	[ORDER_HOST] = "host",	     NULL,
};

const char *result_strerror(const struct result *result)
{
	if (result->error == -EOWNERDEAD)
		return "a worker died";
	return uuid7_strerror(result->error);
}

void print_figure(int width, double value)
{
	const char *suffix = "\0kMG";
	char text[32] = "-";

	while (value >= 999.5 && suffix[1]) {
		value /= 1000;
		suffix++;
	}
	if (value >= 0)
		snprintf(text, sizeof(text), "%.3g%.1s", value, suffix);
	printf(" %*s", width, text);
}

static void print_share(int width, double share)
{
	if (share < 0)
		printf(" %*s", width, "-");
	else
		printf(" %*.3g%%", width - 1, 100 * share);
}

static void print_row(const struct result *result, bool pauses)
{
	const struct bench_case *c = result->c;
	char workers[32], pause[PAUSE_TEXT_SIZE];

	snprintf(workers, sizeof(workers), "%ux%u%s", c->processes, c->threads,
		 c->neighbour ? "+" : "");
	printf("%-13s %-7s %5u %5s", c->path->name, formats[c->format].name,
	       c->batch, workers);
	if (pauses)
		printf(" %6s%c",
		       c->paced ? format_pause(pause, c->pause_ns) : "-",
		       c->asleep ? 'z' : ' ');
	if (result->error) {
		printf(" %s\n", result->skipped ? "skipped" : "FAILED");
		return;
	}
	if (pauses) {
		print_figure(6, result->call_ns);
		print_share(7, result_window_share(result));
	}
	print_figure(6, NS_PER_SEC / result->ns);
	print_figure(6, result->p50_ns);
	print_figure(6, result->p99_ns);
	print_figure(6, result->p999_ns);
	print_figure(6, result->syscalls);
	print_figure(4, result->memory_kib);
	print_share(8, result->handoffs < HANDOFFS_NEEDED ?
			       -1 :
			       (double)result->inversions / result->handoffs);
	print_figure(9, result->handoffs ? (double)result->handoffs : -1);
	printf(" %-7s %s\n",
	       result_in_order(result) ? order_names[result->order] : "BROKEN",
	       result->via);
}

/* Whether the case's workers had to wait for a CPU that other tasks held. */
static bool was_crowded(const struct result *result, unsigned int cpus)
{
	const struct bench_case *c = result->c;
	unsigned int tasks = c->processes * c->threads, tasks_on_a_cpu;

	if (c->path->flags & PATH_WORKS_AHEAD)
		tasks *= 2;
	tasks += !!c->neighbour;
	/* With more tasks than CPUs, the case's own tasks share them. */
	tasks_on_a_cpu = (tasks + cpus - 1) / cpus;
	return result->on_cpu < CROWDED_BELOW / tasks_on_a_cpu;
}

static bool is_unsteady(const double *rounds_ns, unsigned int rounds)
{
	double least = rounds_ns[0], most = rounds_ns[0];

	for (unsigned int i = 1; i < rounds; i++) {
		least = rounds_ns[i] < least ? rounds_ns[i] : least;
		most = rounds_ns[i] > most ? rounds_ns[i] : most;
	}
	return most > UNSTEADY_FACTOR * least;
}

bool report_is_busy(const struct report *report)
{
	unsigned int rounds = report->settings.rounds;

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = &report->results[i];

		/* These workers sleep, so their times say nothing about load. */
		if (result->error || result->c->asleep ||
		    format_is_snowflake(result->c->format))
			continue;
		if (was_crowded(result, report->host.cpus) ||
		    is_unsteady(result->rounds_ns, rounds))
			return true;
		if (result->calls / rounds >= STEADY_CALLS &&
		    is_unsteady(result->rounds_call_ns, rounds))
			return true;
	}
	return false;
}

/* Prints the notes under the table, and each cause of a skip only once. */
static void print_notes(const struct report *report)
{
	const struct result *results = report->results;
	bool uncounted = false;

	for (size_t i = 0, first; i < report->count; i++) {
		for (first = 0; results[first].error != results[i].error;)
			first++;
		if (results[i].skipped && first == i)
			printf("skipped: %s\n", result_strerror(&results[i]));
		uncounted |= !results[i].error && results[i].syscalls < 0;
	}
	if (report_is_busy(report))
		puts(BUSY_WARNING);
	if (uncounted && !report->settings.rate_only)
		puts("To count system calls, allow ptrace(), or run as root with tracefs on /sys/kernel/tracing.");
}

void report_machine(const struct report *report)
{
	const struct host *host = &report->host;

	printf("%s: %s, %u CPUs, Linux %s\n", report->settings.label, host->cpu,
	       host->cpus, host->kernel);
}

void report_table(const struct report *report)
{
	const struct host *host = &report->host;
	bool pauses = false;

	for (size_t i = 0; i < report->count; i++)
		pauses |= report->results[i].c->paced;
	report_machine(report);
	printf("Median of %u rounds of %u ms. Times are ns a call; percentiles include %.0f for the clock (%s).\n\n",
	       report->settings.rounds, report->settings.duration_ms,
	       host->clock_ns, host->clocksource);
	printf("%-13s %-7s %5s %5s", "path", "format", "batch", "PxT");
	if (pauses)
		printf(" %6s  %6s %7s", "pause", "mean", "windows");
	printf(" %6s %6s %6s %6s %6s %4s %8s %9s %-7s %s\n", "IDs/s", "p50",
	       "p99", "p99.9", "sys/1M", "KiB", "inverted", "hand-offs",
	       "order", "via");
	for (size_t i = 0; i < report->count; i++)
		print_row(&report->results[i], pauses);
	print_notes(report);
}

/* Exits if json-c could not allocate @value. */
static json_object *made(json_object *value)
{
	if (!value)
		errx(2, "no memory for the JSON");
	return value;
}

static json_object *figure(double value)
{
	return value < 0 ? NULL : made(json_object_new_double(value));
}

void put_text(json_object *to, const char *key, const char *text)
{
	json_object_object_add(to, key, made(json_object_new_string(text)));
}

void put_figure(json_object *to, const char *key, double value)
{
	json_object_object_add(to, key, figure(value));
}

void put_whole(json_object *to, const char *key, double value)
{
	json_object_object_add(
		to, key, value < 0 ? NULL : made(json_object_new_int64(value)));
}

json_object *put_array(json_object *to, const char *key)
{
	json_object *array = made(json_object_new_array());

	json_object_object_add(to, key, array);
	return array;
}

json_object *add_object(json_object *array)
{
	json_object *object = made(json_object_new_object());

	json_object_array_add(array, object);
	return object;
}

static void put_rounds(json_object *to, const char *key, const double *values,
		       unsigned int rounds)
{
	json_object *each = put_array(to, key);

	for (unsigned int i = 0; i < rounds; i++)
		json_object_array_add(each, figure(values[i]));
}

static void put_figures(json_object *to, const struct result *result,
			unsigned int rounds)
{
	bool handed = result->handoffs;

	put_text(to, "status", result_in_order(result) ? "ok" : "out-of-order");
	put_text(to, "via", result->via);
	put_text(to, "order", order_names[result->order]);
	put_figure(to, "ids_per_second", NS_PER_SEC / result->ns);
	put_figure(to, "ns_per_id", result->ns);
	put_rounds(to, "rounds_ns_per_id", result->rounds_ns, rounds);
	put_figure(to, "on_cpu", result->on_cpu);
	put_whole(to, "p50_ns", result->p50_ns);
	put_whole(to, "p99_ns", result->p99_ns);
	put_whole(to, "p999_ns", result->p999_ns);
	put_figure(to, "syscalls_per_million", result->syscalls);
	put_whole(to, "memory_kib", result->memory_kib);
	put_whole(to, "checked", result->checked);
	put_whole(to, "disorder", result->disorder);
	put_whole(to, "handoffs", handed ? (double)result->handoffs : -1);
	put_whole(to, "inversions", handed ? (double)result->inversions : -1);
	put_figure(to, "window_share", result_window_share(result));
	if (!result->c->paced)
		return;
	put_figure(to, "call_ns", result->call_ns);
	put_rounds(to, "rounds_call_ns", result->rounds_call_ns, rounds);
	put_whole(to, "calls", result->calls);
	put_whole(to, "preempted", result->preempted);
}

static void put_result(json_object *to, const struct result *result,
		       unsigned int rounds)
{
	const struct bench_case *c = result->c;

	put_text(to, "path", c->path->name);
	put_text(to, "format", formats[c->format].name);
	put_whole(to, "batch", c->batch);
	put_whole(to, "threads", c->threads);
	put_whole(to, "processes", c->processes);
	put_whole(to, "neighbour", c->neighbour);
	if (c->paced)
		put_whole(to, "pause_ns", c->pause_ns);
	if (c->asleep)
		json_object_object_add(to, "asleep",
				       json_object_new_boolean(1));
	if (result->error) {
		put_text(to, "status", result->skipped ? "skipped" : "failed");
		put_text(to, "reason", result_strerror(result));
	} else {
		put_figures(to, result, rounds);
	}
}

void print_json(json_object *root)
{
	int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
		    JSON_C_TO_STRING_NOSLASHESCAPE;

	json_c_set_serialization_double_format("%.6g", JSON_C_OPTION_GLOBAL);
	puts(json_object_to_json_string_ext(root, flags));
}

void report_json(const struct report *report)
{
	const struct settings *settings = &report->settings;
	const struct host *host = &report->host;
	json_object *root = made(json_object_new_object()), *results;
	bool busy = report_is_busy(report);

	if (busy)
		fprintf(stderr, "%s\n", BUSY_WARNING);
	put_whole(root, "schema", JSON_SCHEMA);
	put_text(root, "version", UUID7_VERSION);
	put_text(root, "label", settings->label);
	put_text(root, "cpu", host->cpu);
	put_whole(root, "cpus", host->cpus);
	put_text(root, "kernel", host->kernel);
	put_text(root, "clocksource", host->clocksource);
	put_figure(root, "clock_ns", host->clock_ns);
	put_whole(root, "rounds", settings->rounds);
	put_whole(root, "duration_ms", settings->duration_ms);
	json_object_object_add(root, "busy", json_object_new_boolean(busy));
	results = put_array(root, "results");
	for (size_t i = 0; i < report->count; i++)
		put_result(add_object(results), &report->results[i],
			   settings->rounds);
	print_json(root);
	json_object_put(root);
}
