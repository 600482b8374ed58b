// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * --compare. A case counts as faster or slower only if every round of one run
 * beat every round of the other, since a machine's speed drifts by itself.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* NULL unless @object has such a member, of that type. */
static json_object *get(json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static const char *get_text(json_object *object, const char *key)
{
	return json_object_get_string(get(object, key, json_type_string));
}

static json_object *load_or_exit(const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	enum json_tokener_error error = json_tokener_error_parse_eof;
	json_object *run = NULL, *schema;
	char *text = NULL;
	size_t size;

	if (!file)
		err(2, "%s", path);
	/* Some editors start a file with a byte order mark. */
	(void)!fscanf(file, "\xef\xbb\xbf");
	if (getdelim(&text, &size, '\0', file) > 0)
		run = json_tokener_parse_verbose(text, &error);
	if (ferror(file))
		err(2, "%s", path);
	if (error)
		errx(2, "%s: %s; save a run with --json", path,
		     json_tokener_error_desc(error));
	schema = get(run, "schema", json_type_int);
	if (!schema || !get(run, "results", json_type_array))
		errx(2, "%s: not the output of uuid7-bench --json", path);
	if (json_object_get_int(schema) != JSON_SCHEMA)
		errx(2, "%s: schema %d is unknown to this version", path,
		     json_object_get_int(schema));
	free(text);
	if (file != stdin)
		fclose(file);
	return run;
}

/* Writes the case as it would be typed. Returns false if a key is missing. */
static bool name_case(json_object *result, char name[CASE_NAME_SIZE])
{
	static const char *const keys[] = { "batch", "threads", "processes",
					    "neighbour" };
	const char *path = get_text(result, "path");
	const char *format = get_text(result, "format");
	json_object *pause = get(result, "pause_ns", json_type_int);

	if (!path || !format)
		return false;
	name += sprintf(name, "%.20s", path);
	if (strcmp(format, "raw"))
		name += sprintf(name, ",format=%.10s", format);
	for (int i = 0; i < 4; i++) {
		json_object *value = get(result, keys[i], json_type_int);

		if (!value)
			return false;
		/* One of each goes without saying, and so does no neighbour. */
		if (json_object_get_int(value) > (i < 3))
			name += sprintf(name, ",%s=%d", keys[i],
					json_object_get_int(value));
	}
	if (get(result, "asleep", json_type_boolean))
		format_pause(stpcpy(name, ",sleep="),
			     json_object_get_int(pause));
	else if (pause)
		format_pause(stpcpy(name, ",pause="),
			     json_object_get_int(pause));
	return true;
}

/* Files each result in @cases, under its name and @key. Of two alike, the last. */
static void index_or_exit(json_object *cases, const char *key, json_object *run,
			  const char *path)
{
	json_object *results = get(run, "results", json_type_array);
	char name[CASE_NAME_SIZE];

	for (size_t i = 0; i < json_object_array_length(results); i++) {
		json_object *result = json_object_array_get_idx(results, i);

		if (!name_case(result, name))
			errx(2, "%s: result %zu names no case", path, i + 1);
		if (!json_object_object_get(cases, name))
			json_object_object_add(cases, name,
					       json_object_new_object());
		json_object_object_add(json_object_object_get(cases, name), key,
				       json_object_get(result));
	}
}

static struct side read_side(json_object *result)
{
	bool paced = get(result, "pause_ns", json_type_int);
	json_object *rounds = get(result,
				  paced ? "rounds_call_ns" : "rounds_ns_per_id",
				  json_type_array);
	struct side side = { get_text(result, "status") ?: "absent", .ns = -1,
			     .least = INFINITY };

	if (!rounds || strcmp(side.status, "ok"))
		return side;
	side.ns = json_object_get_double(json_object_object_get(
		result, paced ? "call_ns" : "ns_per_id"));
	for (; side.rounds < json_object_array_length(rounds); side.rounds++) {
		double ns = json_object_get_double(
			json_object_array_get_idx(rounds, side.rounds));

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

/* Adds the case to @rows, or without them prints its line of the table. */
static void compare_case(json_object *rows, const char *name, json_object *both)
{
	struct side older = read_side(get(both, "old", json_type_object));
	struct side newer = read_side(get(both, "new", json_type_object));
	double ratio = older.ns > 0 ? newer.ns / older.ns : -1;
	json_object *row = rows ? add_object(rows) : NULL;

	if (row) {
		put_text(row, "case", name);
		put_figure(row, "old_ns", older.ns);
		put_figure(row, "new_ns", newer.ns);
		put_figure(row, "ratio", ratio);
		put_text(row, "verdict", verdict(&older, &newer));
	} else {
		printf("%-40s", name);
		print_figure(7, older.ns);
		print_figure(7, newer.ns);
		print_figure(7, ratio);
		printf("  %s\n", verdict(&older, &newer));
	}
}

void compare_runs(const char *old_path, const char *new_path, bool json)
{
	static const char *const machine[] = { "label", "cpu", "cpus",
					       "clocksource", NULL };
	json_object *older = load_or_exit(old_path);
	json_object *newer = load_or_exit(new_path);
	json_object *cases = json_object_new_object();
	json_object *root = json_object_new_object(), *rows;

	index_or_exit(cases, "old", older, old_path);
	index_or_exit(cases, "new", newer, new_path);
	for (const char *const *key = machine; *key; key++) {
		if (!json_object_equal(json_object_object_get(older, *key),
				       json_object_object_get(newer, *key)))
			warnx("the runs differ in \"%s\", so their times may not compare",
			      *key);
	}
	put_whole(root, "schema", JSON_SCHEMA);
	rows = json ? put_array(root, "cases") : NULL;
	if (!json)
		printf("%-40s %7s %7s %7s  %s\n", "case", "old ns", "new ns",
		       "new/old", "verdict");
	json_object_object_foreach(cases, name, both)
		compare_case(rows, name, both);
	if (json)
		print_json(root);
	json_object_put(root);
	json_object_put(cases);
	json_object_put(newer);
	json_object_put(older);
}
