/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A case is a path and the way to drive it. It gives one row of the report. */
#ifndef BENCH_CASE_H
#define BENCH_CASE_H

#include "path.h"

#define BATCH_MAX   65536
#define WORKERS_MAX 4096
#define CASES_MAX   4096

#define PAUSE_TEXT_SIZE 16

enum case_key {
	KEY_PATH,
	KEY_FORMAT,
	KEY_BATCH,
	KEY_THREADS,
	KEY_PROCESSES,
	KEY_NEIGHBOUR,
	KEY_PAUSE,
	KEY_SLEEP,
	KEY_COUNT
};

/* Which of the library's back ends a case must use. Only the overview chooses. */
enum backend {
	BACKEND_ANY,
	BACKEND_MODULE,
	BACKEND_FALLBACK,
};

struct bench_case {
	const struct path *path;
	unsigned int format;
	unsigned int batch;
	unsigned int threads; /* in each process */
	unsigned int processes;
	unsigned int neighbour; /* IDs a second that one more process asks for */
	bool paced; /* it has a pause, even of 0, so calls are timed singly */
	bool asleep; /* for the pause, which otherwise keeps the CPU busy */
	unsigned int pause_ns;
	enum backend backend;
};

struct case_list {
	struct bench_case cases[CASES_MAX];
	size_t count;
};

/* The three functions that add cases exit with a message on bad input. */

/* Adds one case, written as PATH[,KEY=VALUE]... */
void cases_add_text(struct case_list *list, const char *text);

/*
 * Adds every combination of the comma-separated @values that the paths support.
 * A NULL value means the path's default, or for KEY_PATH all paths.
 */
void cases_add_product(struct case_list *list,
		       const char *const values[KEY_COUNT]);

/*
 * Adds the cases of --all: every path and format, and several batch sizes,
 * numbers of workers and pauses.
 */
void cases_add_sweep(struct case_list *list, unsigned int cpus);

/* Parses the value of option @name, and exits unless it is @min to @max. */
unsigned int count_or_exit(const char *name, const char *text, unsigned int min,
			   unsigned int max);

/* Writes a pause as it would be typed: "0", "200ns", "1us". Returns @text. */
char *format_pause(char text[PAUSE_TEXT_SIZE], unsigned int ns);

#endif
