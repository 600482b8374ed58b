// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table and the JSON hold the same figures; uuid7-bench(1) defines them. */
#include <err.h>
#include <errno.h>
#include <stdio.h>

#include <uuid7.h>

#include "report.h"

#define CROWDED_BELOW	0.8
/* Fewer hand-offs than this give no share. */
#define HANDOFFS_NEEDED 100

static const char *const order_names[] = {
	[ORDER_NONE] = "none",
	[ORDER_CALLER] = "caller",
	[ORDER_PROCESS] = "process",
	[ORDER_HOST] = "host",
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

/* Snowflakes too make a worker sleep. */
static bool is_crowded(const struct result *result)
{
	return !result->error && !result->c->asleep &&
	       !format_is_snowflake(result->c->format) &&
	       result->on_cpu < CROWDED_BELOW;
}

/* Says each cause of a skip once, however many rows it took. */
static void print_notes(const struct report *report)
{
	const struct result *results = report->results;
	bool uncounted = false, crowded = false;

	for (size_t i = 0, first; i < report->count; i++) {
		for (first = 0; results[first].error != results[i].error;)
			first++;
		if (results[i].skipped && first == i)
			printf("skipped: %s\n", result_strerror(&results[i]));
		uncounted |= !results[i].error && results[i].syscalls < 0;
		crowded |= is_crowded(&results[i]);
	}
	if (crowded)
		puts("Workers had to wait for a CPU: the machine is busy, and these times say little.");
	if (uncounted && !report->settings.rate_only)
		puts("To count system calls, run as root with tracefs on /sys/kernel/tracing.");
}

void report_table(const struct report *report)
{
	const struct host *host = &report->host;
	bool pauses = false;

	for (size_t i = 0; i < report->count; i++)
		pauses |= report->results[i].c->paced;
	printf("%s: %s, %u CPUs, Linux %s\n", report->settings.label, host->cpu,
	       host->cpus, host->kernel);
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

static json_t *figure(double value)
{
	return value < 0 ? json_null() : json_real(value);
}

static json_t *whole(double value)
{
	return value < 0 ? json_null() : json_integer(value);
}

static json_t *each_round(const double *values, unsigned int rounds)
{
	json_t *each = json_array();

	for (unsigned int i = 0; i < rounds; i++)
		json_array_append_new(each, figure(values[i]));
	return each;
}

static json_t *calls_json(const struct result *result, unsigned int rounds)
{
	/* clang-format off */
	return json_pack("{sososososo}",
		"call_ns", figure(result->call_ns),
		"rounds_call_ns", each_round(result->rounds_call_ns, rounds),
		"calls", whole(result->calls),
		"preempted", whole(result->preempted),
		"window_share", figure(result_window_share(result)));
	/* clang-format on */
}

static json_t *figures_json(const struct result *result, unsigned int rounds)
{
	/* clang-format off */
	return json_pack("{sssssssososososososososososososo}",
		"status", result_in_order(result) ? "ok" : "out-of-order",
		"via", result->via,
		"order", order_names[result->order],
		"ids_per_second", figure(NS_PER_SEC / result->ns),
		"ns_per_id", figure(result->ns),
		"rounds_ns_per_id", each_round(result->rounds_ns, rounds),
		"on_cpu", figure(result->on_cpu),
		"p50_ns", whole(result->p50_ns),
		"p99_ns", whole(result->p99_ns),
		"p999_ns", whole(result->p999_ns),
		"syscalls_per_million", figure(result->syscalls),
		"memory_kib", whole(result->memory_kib),
		"checked", whole(result->checked),
		"disorder", whole(result->disorder),
		"handoffs", result->handoffs ? whole(result->handoffs) : json_null(),
		"inversions", result->handoffs ? whole(result->inversions) : json_null());
	/* clang-format on */
}

static json_t *result_json(const struct result *result, unsigned int rounds)
{
	const struct bench_case *c = result->c;
	json_t *rest, *object;

	object = json_pack("{sssssisisisi}", "path", c->path->name, "format",
			   formats[c->format].name, "batch", c->batch,
			   "threads", c->threads, "processes", c->processes,
			   "neighbour", c->neighbour);
	if (c->paced)
		json_object_set_new(object, "pause_ns", whole(c->pause_ns));
	if (c->asleep)
		json_object_set_new(object, "asleep", json_true());
	if (result->error)
		rest = json_pack("{ssss}", "status",
				 result->skipped ? "skipped" : "failed",
				 "reason", result_strerror(result));
	else
		rest = figures_json(result, rounds);
	if (c->paced && !result->error)
		json_object_update_new(rest, calls_json(result, rounds));
	if (json_object_update_new(object, rest))
		errx(2, "cannot build the JSON");
	return object;
}

void print_json(const json_t *root)
{
	if (!root)
		errx(2, "cannot build the JSON");
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
	putchar('\n');
}

void report_json(const struct report *report)
{
	const struct settings *settings = &report->settings;
	const struct host *host = &report->host;
	json_t *root, *results = json_array();

	for (size_t i = 0; i < report->count; i++)
		json_array_append_new(results, result_json(&report->results[i],
							   settings->rounds));
	/* clang-format off */
	root = json_pack("{sisssssssisssssfsisiso}",
		"schema", JSON_SCHEMA,
		"version", UUID7_VERSION,
		"label", settings->label,
		"cpu", host->cpu,
		"cpus", host->cpus,
		"kernel", host->kernel,
		"clocksource", host->clocksource,
		"clock_ns", host->clock_ns,
		"rounds", settings->rounds,
		"duration_ms", settings->duration_ms,
		"results", results);
	/* clang-format on */
	print_json(root);
	json_decref(root);
}
