// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * --compare. A case counts as faster or slower only if every round of one run
 * beat every round of the other, since a machine's speed drifts by itself.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <jansson.h>

#include "compare.h"
#include "report.h"

/* With fewer rounds a side, equal runs would often differ by chance. */
#define ROUNDS_NEEDED 3

#define CASE_NAME_SIZE 160

/* One case in one run. It has no rounds unless its status is "ok". */
struct side {
	const char *status;
	double ns, least, most;
	size_t rounds;
};

static json_t *load_or_exit(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	json_error_t error;
	json_t *run;
	int schema;

	if (!file)
		err(2, "%s", path);
	/* Some editors start a file with a byte order mark. */
	(void)!fscanf(file, "\xef\xbb\xbf");
	run = json_loadf(file, 0, &error);
	if (ferror(file))
		err(2, "%s", path);
	if (!run)
		errx(2, "%s:%d: %s; save a run with --json", path, error.line,
		     error.text);
	if (json_unpack(run, "{sis[]}", "schema", &schema, "results"))
		errx(2, "%s: not the output of uuid7-bench --json", path);
	if (schema != JSON_SCHEMA)
		errx(2, "%s: schema %d is unknown to this version", path,
		     schema);
	if (file != stdin)
		fclose(file);
	return run;
}

/* Writes the case as it would be typed. Returns false if a key is missing. */
static bool name_case(json_t *result, char name[CASE_NAME_SIZE])
{
	static const char *const keys[] = { "batch", "threads", "processes",
					    "neighbour" };
	int values[4], pause = -1, length;
	const char *path, *format;

	if (json_unpack(result, "{sssssisisisis?i}", "path", &path, "format",
			&format, keys[0], &values[0], keys[1], &values[1],
			keys[2], &values[2], keys[3], &values[3], "pause_ns",
			&pause))
		return false;
	length = sprintf(name, "%.20s", path);
	if (strcmp(format, "raw"))
		length += sprintf(name + length, ",format=%.10s", format);
	for (int i = 0; i < 4; i++) {
		/* One of each goes without saying, and so does no neighbour. */
		if (values[i] > (i < 3))
			length += sprintf(name + length, ",%s=%d", keys[i],
					  values[i]);
	}
	if (pause >= 0)
		format_pause(stpcpy(name + length,
				    json_object_get(result, "asleep") ?
					    ",sleep=" :
					    ",pause="),
			     pause);
	return true;
}

/* The run's results by the names of their cases. Of two alike, the last. */
static json_t *index_or_exit(json_t *run, const char *path)
{
	json_t *results = json_object_get(run, "results"),
	       *index = json_object();
	char name[CASE_NAME_SIZE];

	for (size_t i = 0; i < json_array_size(results); i++) {
		json_t *result = json_array_get(results, i);

		if (!name_case(result, name))
			errx(2, "%s: result %zu names no case", path, i + 1);
		json_object_set(index, name, result);
	}
	return index;
}

static struct side read_side(json_t *result)
{
	bool paced = json_object_get(result, "pause_ns");
	struct side side = { .status = "absent", .least = INFINITY };
	json_t *rounds;

	if (json_unpack(result, "{sssFso}", "status", &side.status,
			paced ? "call_ns" : "ns_per_id", &side.ns,
			paced ? "rounds_call_ns" : "rounds_ns_per_id",
			&rounds) ||
	    strcmp(side.status, "ok"))
		return side;
	for (; side.rounds < json_array_size(rounds); side.rounds++) {
		double ns =
			json_number_value(json_array_get(rounds, side.rounds));

		side.least = ns < side.least ? ns : side.least;
		side.most = ns > side.most ? ns : side.most;
	}
	return side;
}

static const char *verdict(const struct side *older, const struct side *newer)
{
	if (!newer->rounds)
		return newer->status;
	if (!older->rounds)
		return "new";
	if (older->rounds < ROUNDS_NEEDED || newer->rounds < ROUNDS_NEEDED)
		return "too-few-rounds";
	if (newer->most < older->least)
		return "faster";
	return newer->least > older->most ? "slower" : "within-noise";
}

static json_t *compare_case(const char *name, json_t *before, json_t *after)
{
	struct side older = read_side(before), newer = read_side(after);
	bool both = older.rounds && newer.rounds && older.ns > 0;

	/* clang-format off */
	return json_pack("{ssso?so?so?ss}",
		"case", name,
		"old_ns", older.rounds ? json_real(older.ns) : NULL,
		"new_ns", newer.rounds ? json_real(newer.ns) : NULL,
		"ratio", both ? json_real(newer.ns / older.ns) : NULL,
		"verdict", verdict(&older, &newer));
	/* clang-format on */
}

static void print_table(json_t *rows)
{
	static const char *const keys[] = { "old_ns", "new_ns", "ratio", NULL };

	printf("%-40s %7s %7s %7s  %s\n", "case", "old ns", "new ns", "new/old",
	       "verdict");
	for (size_t i = 0; i < json_array_size(rows); i++) {
		json_t *row = json_array_get(rows, i);

		printf("%-40s",
		       json_string_value(json_object_get(row, "case")));
		for (const char *const *key = keys; *key; key++) {
			json_t *value = json_object_get(row, *key);

			print_figure(7, json_is_real(value) ?
						json_real_value(value) :
						-1);
		}
		printf("  %s\n",
		       json_string_value(json_object_get(row, "verdict")));
	}
}

static void warn_of_machines(json_t *older, json_t *newer)
{
	static const char *const keys[] = { "label", "cpu", "cpus",
					    "clocksource", NULL };

	for (const char *const *key = keys; *key; key++) {
		if (!json_equal(json_object_get(older, *key),
				json_object_get(newer, *key)))
			warnx("the runs differ in \"%s\", so their times may not compare",
			      *key);
	}
}

void compare_runs(const char *old_path, const char *new_path, bool json)
{
	json_t *old_run = load_or_exit(old_path);
	json_t *new_run = load_or_exit(new_path);
	json_t *older = index_or_exit(old_run, old_path);
	json_t *newer = index_or_exit(new_run, new_path);
	json_t *every = json_copy(older), *rows = json_array(), *result, *root;
	const char *name;

	warn_of_machines(old_run, new_run);
	json_object_update(every, newer);
	json_object_foreach(every, name, result) {
		result = compare_case(name, json_object_get(older, name),
				      json_object_get(newer, name));
		if (json_array_append_new(rows, result))
			errx(2, "cannot compare the case %s", name);
	}
	root = json_pack("{siso}", "schema", JSON_SCHEMA, "cases", rows);
	if (json)
		print_json(root);
	else
		print_table(rows);
	json_decref(root);
	json_decref(every);
	json_decref(newer);
	json_decref(older);
	json_decref(new_run);
	json_decref(old_run);
}
