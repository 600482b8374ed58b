// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * --compare: reads two saved runs, matches their cases by name, and gives each
 * case a verdict. A case that has lost its back end, its windows or its order
 * fails the comparison whatever its time, because the fallback can be quicker
 * than the module. A slower case fails it only under --max-slowdown.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"

/* With fewer rounds a side, equal runs would often differ by chance. */
#define ROUNDS_NEEDED 3

#define CASE_NAME_SIZE 160

/* A case has lost its windows if most IDs came from them, and now hardly any. */
#define WINDOWS_USED 0.5
#define WINDOWS_LOST 0.1

/* One case in one run. It has no rounds unless its status is "ok". */
struct side {
	json_object *result; /* NULL if the run lacks the case */
	const char *status;
	double ns;
	double sorted_ns[ROUNDS_MAX];
	size_t rounds;
};

/* The ways in which a case can fail the comparison. */
enum loss {
	LOSS_NONE,
	LOSS_MODULE,
	LOSS_TRANSPORT,
	LOSS_CASE,
	LOSS_ORDER,
	LOSS_WINDOWS,
	LOSS_SPEED,
	LOSS_COUNT
};

static const struct {
	const char *verdict;
	const char *message;
} losses[LOSS_COUNT] = {
	[LOSS_MODULE] = { "lost-module",
			  "the module was lost, and the fallback made the IDs" },
	[LOSS_TRANSPORT] = { "lost-transport",
			     "a stream no longer gets its io_uring transport" },
	/* Its verdict is the new status: skipped or failed. */
	[LOSS_CASE] = { NULL, "a case that ran before cannot run now" },
	[LOSS_ORDER] = { "lost-order", "order was lost" },
	[LOSS_WINDOWS] = { "lost-windows",
			   "windows were lost, so every call enters the kernel" },
	[LOSS_SPEED] = { "too-slow", "slower than --max-slowdown allows" },
};

struct comparison {
	double max_slowdown;
	json_object *rows; /* NULL when a table is printed */
	size_t timed; /* cases with enough rounds in both runs */
	struct {
		const char *first_case;
		size_t cases;
	} found[LOSS_COUNT];
};

/* The member @key of @object, or NULL if there is none of that type. */
static json_object *get(json_object *object, const char *key, json_type type)
{
	json_object *value = json_object_object_get(object, key);

	return json_object_is_type(value, type) ? value : NULL;
}

static const char *get_text(json_object *object, const char *key)
{
	return json_object_get_string(get(object, key, json_type_string));
}

/* Reads a saved run from a file, or from standard input if @path is "-". */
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
		/* Leave out the defaults: no neighbour, and 1 for the others. */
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

/*
 * Stores each result of @run as cases[NAME][@key]. If a run has two cases of
 * the same name, the later one counts.
 */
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

/* Takes a case's times from its result: of a call if paced, else of an ID. */
static struct side read_side(json_object *result)
{
	bool paced = get(result, "pause_ns", json_type_int);
	json_object *rounds = get(result,
				  paced ? "rounds_call_ns" : "rounds_ns_per_id",
				  json_type_array);
	struct side side = { result, get_text(result, "status") ?: "absent",
			     .ns = -1 };

	if (!rounds || strcmp(side.status, "ok"))
		return side;
	side.ns = json_object_get_double(json_object_object_get(
		result, paced ? "call_ns" : "ns_per_id"));
	side.rounds = json_object_array_length(rounds);
	if (side.rounds > ROUNDS_MAX)
		side.rounds = ROUNDS_MAX;
	for (size_t i = 0; i < side.rounds; i++)
		side.sorted_ns[i] = json_object_get_double(
			json_object_array_get_idx(rounds, i));
	sort_times(side.sorted_ns, side.rounds);
	return side;
}

/* The index in @words of the case's value for @key, or -1 if it is not there. */
static int rank(const struct side *side, const char *key,
		const char *const *words)
{
	const char *value = get_text(side->result, key);

	for (int i = 0; value && words[i]; i++) {
		if (!strcmp(value, words[i]))
			return i;
	}
	return -1;
}

static bool lost_windows(const struct side *older, const struct side *newer)
{
	json_object *before, *after;

	/* Null means that there were no windows, and reads as 0. */
	return json_object_object_get_ex(older->result, "window_share",
					 &before) &&
	       json_object_object_get_ex(newer->result, "window_share",
					 &after) &&
	       json_object_get_double(before) >= WINDOWS_USED &&
	       json_object_get_double(after) < WINDOWS_LOST;
}

static bool has_enough_rounds(const struct side *older,
			      const struct side *newer)
{
	return older->rounds >= ROUNDS_NEEDED && newer->rounds >= ROUNDS_NEEDED;
}

/*
 * Whether the median has grown by more than @percent, and noise cannot explain
 * that: even the quickest new round is slower than the old ones. The slowest
 * quarter of the old rounds is left out, or one disturbed round in the saved run
 * would let every later slowdown through.
 */
static bool is_too_slow(const struct side *older, const struct side *newer,
			double percent)
{
	return percent >= 0 && has_enough_rounds(older, newer) &&
	       newer->ns > older->ns * (1 + percent / 100) &&
	       newer->sorted_ns[0] >
		       older->sorted_ns[older->rounds - 1 - older->rounds / 4];
}

static enum loss find_loss(const struct side *older, const struct side *newer,
			   double max_slowdown)
{
	/* What can serve the library's IDs, from the last resort upwards. */
	static const char *const routes[] = { "fallback", "ioctl", "io_uring",
					      "sqpoll", NULL };
	int route = rank(newer, "via", routes);

	if (!strcmp(newer->status, "out-of-order"))
		return LOSS_ORDER;
	if (!older->rounds || !newer->result)
		return LOSS_NONE;
	if (!newer->rounds)
		return LOSS_CASE;
	if (route < rank(older, "via", routes))
		return route ? LOSS_TRANSPORT : LOSS_MODULE;
	if (rank(newer, "order", order_names) <
	    rank(older, "order", order_names))
		return LOSS_ORDER;
	if (lost_windows(older, newer))
		return LOSS_WINDOWS;
	return is_too_slow(older, newer, max_slowdown) ? LOSS_SPEED : LOSS_NONE;
}

/*
 * A machine's speed drifts by itself, so a case is faster or slower only if
 * every round of one run beat every round of the other.
 */
static const char *verdict_for(const struct side *older,
			       const struct side *newer, enum loss loss)
{
	if (!newer->rounds)
		return newer->status;
	if (loss)
		return losses[loss].verdict;
	if (!older->rounds)
		return "new";
	if (!has_enough_rounds(older, newer))
		return "too-few-rounds";
	if (newer->sorted_ns[newer->rounds - 1] < older->sorted_ns[0])
		return "faster";
	if (newer->sorted_ns[0] > older->sorted_ns[older->rounds - 1])
		return "slower";
	return "within-noise";
}

/* Adds the case to the JSON, or prints its line of the table. */
static void compare_case(struct comparison *comparison, const char *name,
			 json_object *both)
{
	struct side older = read_side(get(both, "old", json_type_object));
	struct side newer = read_side(get(both, "new", json_type_object));
	enum loss loss = find_loss(&older, &newer, comparison->max_slowdown);
	const char *verdict = verdict_for(&older, &newer, loss);
	double ratio = older.ns > 0 ? newer.ns / older.ns : -1;

	if (!comparison->found[loss].cases++)
		comparison->found[loss].first_case = name;
	comparison->timed += has_enough_rounds(&older, &newer);
	if (comparison->rows) {
		json_object *row = add_object(comparison->rows);

		put_text(row, "case", name);
		put_figure(row, "old_ns", older.ns);
		put_figure(row, "new_ns", newer.ns);
		put_figure(row, "ratio", ratio);
		put_text(row, "verdict", verdict);
	} else {
		printf("%-40s", name);
		print_figure(7, older.ns);
		print_figure(7, newer.ns);
		print_figure(7, ratio);
		printf("  %s\n", verdict);
	}
}

/* Names each kind of loss once, and returns the exit status. */
static int conclude(const struct comparison *comparison)
{
	int status = 0;

	fflush(stdout);
	for (enum loss loss = LOSS_NONE + 1; loss < LOSS_COUNT; loss++) {
		const char *name = comparison->found[loss].first_case;
		size_t cases = comparison->found[loss].cases;

		if (cases == 1)
			warnx("%s: %s", name, losses[loss].message);
		else if (cases)
			warnx("%s and %zu more: %s", name, cases - 1,
			      losses[loss].message);
		status |= cases > 0;
	}
	/* A gate that compared no times must not look as if it had passed. */
	if (!status && comparison->max_slowdown >= 0 && !comparison->timed) {
		warnx("--max-slowdown needs a case with at least %d rounds in both runs",
		      ROUNDS_NEEDED);
		return 2;
	}
	return status;
}

static void warn_if_machines_differ(json_object *older, json_object *newer)
{
	static const char *const machine[] = { "label", "cpu", "cpus",
					       "clocksource", NULL };

	for (const char *const *key = machine; *key; key++) {
		if (!json_object_equal(json_object_object_get(older, *key),
				       json_object_object_get(newer, *key)))
			warnx("the runs differ in \"%s\", so their times may not compare",
			      *key);
	}
}

static void warn_if_busy(json_object *run, const char *path)
{
	if (json_object_get_boolean(get(run, "busy", json_type_boolean)))
		warnx("%s was measured on a busy machine, so its times say little",
		      path);
}

int compare_runs(const char *old_path, const char *new_path, bool json,
		 double max_slowdown)
{
	struct comparison comparison = { .max_slowdown = max_slowdown };
	json_object *older = load_or_exit(old_path);
	json_object *newer = load_or_exit(new_path);
	json_object *cases = json_object_new_object();
	json_object *root = json_object_new_object();
	int status;

	index_or_exit(cases, "old", older, old_path);
	index_or_exit(cases, "new", newer, new_path);
	warn_if_machines_differ(older, newer);
	warn_if_busy(older, old_path);
	warn_if_busy(newer, new_path);
	put_whole(root, "schema", JSON_SCHEMA);
	if (json)
		comparison.rows = put_array(root, "cases");
	else
		printf("%-40s %7s %7s %7s  %s\n", "case", "old ns", "new ns",
		       "new/old", "verdict");
	json_object_object_foreach(cases, name, both)
		compare_case(&comparison, name, both);
	if (json)
		print_json(root);
	status = conclude(&comparison);
	json_object_put(root);
	json_object_put(cases);
	json_object_put(newer);
	json_object_put(older);
	return status;
}
