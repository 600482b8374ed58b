// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Builds the list of cases from the command line, and names paths and formats.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/number.h"
#include "case.h"

#define BATCH_DEFAULT 4096
#define NEIGHBOUR_MAX 1000000
#define PAUSE_MAX_NS  100000000

const struct format formats[] = {
	[UUID7_FORMAT_RAW] = { "raw", UUID7_SIZE_RAW },
	[UUID7_FORMAT_TEXT] = { "text", UUID7_SIZE_TEXT },
	[UUID7_FORMAT_HEX] = { "hex", UUID7_SIZE_HEX },
	[UUID7_FORMAT_ULID] = { "ulid", UUID7_SIZE_ULID },
	[UUID7_FORMAT_U64] = { "u64", UUID7_SIZE_U64 },
	[UUID7_FORMAT_DECIMAL] = { "decimal", UUID7_SIZE_DECIMAL },
	{},
};

/* Its address is NULL in a program that links no such table. */
#pragma weak extra_paths

const struct path *path_at(size_t index)
{
	static const struct path *const tables[] = {
		library_paths, device_paths, baseline_paths, extra_paths, NULL,
	};

	for (size_t i = 0; tables[i]; i++) {
		for (const struct path *path = tables[i]; path->name; path++) {
			if (!index--)
				return path;
		}
	}
	return NULL;
}

static const char *const key_names[KEY_COUNT] = {
	"path",	     "format",	  "batch", "threads",
	"processes", "neighbour", "pause", "sleep",
};

unsigned int count_or_exit(const char *name, const char *text, unsigned int min,
			   unsigned int max)
{
	uint64_t count;
	const char *wrong = parse_count(text, &count);

	if (wrong)
		errx(2, "%s '%s': %s", name, text, wrong);
	if (count < min || count > max)
		errx(2, "%s '%s': must be from %u to %u", name, text, min, max);
	return count;
}

/* The largest comes first. Unicode has two different letters for micro. */
/* clang-format off */
static const struct {
	const char *name;
	unsigned int ns;
} pause_units[] = {
	{ "s", BILLION },
	{ "ms", 1000000 },
	{ "us", 1000 }, { "µs", 1000 }, { "μs", 1000 },
	{ "ns", 1 },
	{},
};
/* clang-format on */

/* Parses a pause such as "1.5us" into nanoseconds. */
static unsigned int pause_or_exit(const char *name, const char *text)
{
	const char *unit = text;
	uint64_t whole, billionths, ns;

	if (!scan_u64(&unit, &whole))
		errx(2, "%s '%s': must be a time, such as 0, 200ns or 1.5us",
		     name, text);
	billionths = scan_fraction(&unit, ".");
	unit += strspn(unit, " ");
	if (!whole && !billionths && !*unit)
		return 0;
	for (size_t i = 0; pause_units[i].name; i++) {
		if (strcasecmp(unit, pause_units[i].name))
			continue;
		ns = whole * pause_units[i].ns +
		     billionths * pause_units[i].ns / BILLION;
		if (whole > PAUSE_MAX_NS || ns > PAUSE_MAX_NS)
			errx(2, "%s '%s': must be at most 100ms", name, text);
		return ns;
	}
	errx(2, "%s '%s': needs the unit ns, us or ms", name, text);
}

char *format_pause(char text[PAUSE_TEXT_SIZE], unsigned int ns)
{
	size_t i = 0;

	while (ns % pause_units[i].ns)
		i++;
	snprintf(text, PAUSE_TEXT_SIZE, "%u%s", ns / pause_units[i].ns,
		 ns ? pause_units[i].name : "");
	return text;
}

static struct bench_case case_default(const struct path *path)
{
	return (struct bench_case){
		.path = path,
		.format = __builtin_ctz(path->formats),
		.batch = path->flags & PATH_BATCHES ? BATCH_DEFAULT : 1,
		.threads = 1,
		.processes = 1,
	};
}

static const struct path *path_or_exit(const char *name)
{
	for (size_t i = 0; path_at(i); i++) {
		if (!strcasecmp(path_at(i)->name, name))
			return path_at(i);
	}
	errx(2, "unknown path '%s'; --help lists them", name);
}

static unsigned int format_or_exit(const char *name)
{
	for (unsigned int i = 0; formats[i].name; i++) {
		if (!strcasecmp(formats[i].name, name))
			return i;
	}
	errx(2, "unknown format '%s'; --help lists them", name);
}

/* Sets one key of a case. Setting the path resets every other key. */
static void case_set(struct bench_case *c, enum case_key key, const char *text)
{
	const char *name = key_names[key];

	if (key == KEY_PATH)
		*c = case_default(path_or_exit(text));
	else if (key == KEY_FORMAT)
		c->format = format_or_exit(text);
	else if (key == KEY_BATCH)
		c->batch = count_or_exit(name, text, 1, BATCH_MAX);
	else if (key == KEY_THREADS)
		c->threads = count_or_exit(name, text, 1, WORKERS_MAX);
	else if (key == KEY_PROCESSES)
		c->processes = count_or_exit(name, text, 1, WORKERS_MAX);
	else if (key == KEY_NEIGHBOUR)
		c->neighbour = count_or_exit(name, text, 0, NEIGHBOUR_MAX);
	else if (c->paced && c->asleep != (key == KEY_SLEEP))
		errx(2, "a case takes a pause or a sleep, not both");
	else
		c->pause_ns = pause_or_exit(name, text);
	c->paced |= key >= KEY_PAUSE;
	c->asleep |= key == KEY_SLEEP;
}

/* Appends a case. Returns NULL, or the reason why its path cannot run it. */
static const char *case_add(struct case_list *list, const struct bench_case *c)
{
	if (!(c->path->formats & 1U << c->format))
		return "the path does not have that format";
	if (!(c->path->flags & PATH_BATCHES) && c->batch != 1)
		return "the path gives one ID a call, and takes no batch size";
	if (c->threads * c->processes > WORKERS_MAX)
		errx(2, "more than %d threads in all", WORKERS_MAX);
	if (list->count == CASES_MAX)
		errx(2, "more than %d cases", CASES_MAX);
	list->cases[list->count++] = *c;
	return NULL;
}

/* The next comma-separated word without its blanks, or NULL after the last. */
static char *next_word(char **rest)
{
	char *word = strsep(rest, ",");
	size_t length;

	if (!word)
		return NULL;
	word += strspn(word, " \t");
	for (length = strlen(word); length && strchr(" \t", word[length - 1]);)
		word[--length] = '\0';
	return word;
}

/* Sets a key of a case from the text KEY=VALUE. */
static void case_set_pair(struct bench_case *c, char *pair)
{
	const char *name = strsep(&pair, "=");

	for (enum case_key key = KEY_FORMAT; pair && key < KEY_COUNT; key++) {
		if (!strcasecmp(name, key_names[key])) {
			case_set(c, key, pair);
			return;
		}
	}
	errx(2,
	     "'%s' is none of format=, batch=, threads=, processes=, neighbour=, pause=, sleep=",
	     name);
}

void cases_add_text(struct case_list *list, const char *text)
{
	char *rest = strdupa(text);
	struct bench_case c = case_default(path_or_exit(next_word(&rest)));
	const char *wrong;

	while (rest)
		case_set_pair(&c, next_word(&rest));
	wrong = case_add(list, &c);
	if (wrong)
		errx(2, "%s: %s", text, wrong);
}

/*
 * Adds a case for each combination of the values of @key and the keys after it.
 * Returns NULL, or the reason why one of them had to be left out.
 */
static const char *add_varied(struct case_list *list, struct bench_case c,
			      const char *const values[KEY_COUNT],
			      enum case_key key)
{
	const char *wrong = NULL;

	while (key < KEY_COUNT && !values[key])
		key++;
	if (key == KEY_COUNT)
		return case_add(list, &c);
	for (char *rest = strdupa(values[key]); rest;) {
		case_set(&c, key, next_word(&rest));
		wrong = add_varied(list, c, values, key + 1) ?: wrong;
	}
	return wrong;
}

void cases_add_product(struct case_list *list,
		       const char *const values[KEY_COUNT])
{
	size_t before = list->count;
	const char *wrong = NULL;

	if (values[KEY_PATH])
		wrong = add_varied(list, case_default(path_at(0)), values,
				   KEY_PATH);
	for (size_t i = 0; !values[KEY_PATH] && path_at(i); i++)
		wrong = add_varied(list, case_default(path_at(i)), values,
				   KEY_FORMAT);
	if (list->count == before)
		errx(2, "nothing to run: %s", wrong);
}

/* Adds a path with 2, 4, 8 and so on up to @cpus threads, and processes. */
static void add_workers(struct case_list *list, const char *name,
			unsigned int cpus)
{
	struct bench_case one = case_default(path_or_exit(name));

	for (unsigned int n = 2; n / 2 < cpus; n *= 2) {
		struct bench_case threaded = one, forked = one;

		threaded.threads = n < cpus ? n : cpus;
		forked.processes = threaded.threads;
		case_add(list, &threaded);
		case_add(list, &forked);
	}
}

void cases_add_sweep(struct case_list *list, unsigned int cpus)
{
	static const char *const every_format[KEY_COUNT] = {
		[KEY_FORMAT] = "raw,text,hex,ulid,u64,decimal",
	};
	static const char *const batches[KEY_COUNT] = {
#ifdef UUID7_NO_URING
		[KEY_PATH] = "fill,read",
#else
		[KEY_PATH] = "fill,read,uring",
#endif
		[KEY_BATCH] = "1,16,256,65536",
	};
	const char *const pauses[KEY_COUNT] = {
		[KEY_PATH] = "next",
		[KEY_PROCESSES] = cpus > 1 ? "1,2" : "1",
		[KEY_PAUSE] = "0,1us,10us,100us",
	};

	cases_add_product(list, every_format);
	cases_add_product(list, batches);
	add_workers(list, "next", cpus);
	add_workers(list, "fill", cpus);
	add_workers(list, "stream", cpus);
	cases_add_product(list, pauses);
}
