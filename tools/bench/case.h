/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A case is a path and how to drive it: one row of the report. */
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

/* These three exit with a message on bad input. */

/* Adds PATH[,KEY=VALUE]... */
void cases_add_text(struct case_list *list, const char *text);

/*
 * Adds every combination of the comma-separated @values that makes sense. NULL
 * is the path's default, or for KEY_PATH all paths.
 */
void cases_add_product(struct case_list *list,
		       const char *const values[KEY_COUNT]);

/* Adds the default: every path and format, batch sizes, workers and pauses. */
void cases_add_sweep(struct case_list *list, unsigned int cpus);

/* A count from @min to @max for the option @name, or exits with a message. */
unsigned int count_or_exit(const char *name, const char *text, unsigned int min,
			   unsigned int max);

/* A pause as it would be typed: "0", "200ns", "1us". Returns @text. */
char *format_pause(char text[PAUSE_TEXT_SIZE], unsigned int ns);

#endif
