/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Results on standard output, for people and for programs. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <json-c/json.h>

#include "host.h"
#include "measure.h"

#define JSON_SCHEMA 1

/* A share of fewer hand-offs than this would say nothing, and is not shown. */
#define HANDOFFS_NEEDED 100

#define BUSY_WARNING \
	"The machine was too busy to trust these times; measure again when it is idle."

/* Indexed by enum order, and ends with NULL. */
extern const char *const order_names[];

struct report {
	struct host host;
	struct settings settings;
	struct result *results;
	size_t count;
};

void report_table(const struct report *report);
void report_json(const struct report *report);

/* Prints the line that names the machine, with which both tables start. */
void report_machine(const struct report *report);

/* Whether other work on the machine has spoiled the times. */
bool report_is_busy(const struct report *report);

/* The overview is a fixed list of cases, and its own way to print their results. */
void overview_add_cases(struct case_list *list);
void overview_print(const struct report *report);

/*
 * Prints two saved runs side by side, and returns the program's exit status.
 * @max_slowdown is in percent, or negative if any slowdown is acceptable. Exits
 * with a message on a bad file.
 */
int compare_runs(const char *old_path, const char *new_path, bool json,
		 double max_slowdown);

/* Why a result has an error, in words. */
const char *result_strerror(const struct result *result);

/* Prints a blank and then @value as in "12.3k", or a dash if it is negative. */
void print_figure(int width, double value);

/* These add to a JSON object. A negative figure was not measured, and is null. */
void put_text(json_object *to, const char *key, const char *text);
void put_figure(json_object *to, const char *key, double value);
void put_whole(json_object *to, const char *key, double value);
json_object *put_array(json_object *to, const char *key);

/* Adds an empty object to @array, and returns it. */
json_object *add_object(json_object *array);

void print_json(json_object *root);

#endif
