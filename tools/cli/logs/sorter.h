/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The records of one log in ID order, if it is in order but for a window of time. */
#ifndef CLI_SORTER_H
#define CLI_SORTER_H

#include "log.h"
#include "store.h"

struct sorter {
	struct log log;
	uint32_t file;
	int64_t window_ms;
	/* The line that starts the next record, unless the log has ended. */
	struct entry entry;
	struct id id;
	bool ended;
	/* The records that are held: a list of those that came in order, and the rest. */
	struct record *first, *last;
	struct heap strays;
	struct store store;
	/* The highest time so far, and its line. */
	int64_t newest_ms;
	uint64_t newest_line;
	/* Records read since the time last rose by more than the window. */
	uint64_t since_leap;
	/* A record was further out of order than the window. */
	bool late;
};

void sorter_open(struct sorter *sorter, const char *path, uint32_t file,
		 const struct pick *pick, int64_t window_ms);

/* The next line above the log's first ID, or NULL. Take them all first. */
const struct entry *sorter_next_leading(struct sorter *sorter);

/* The next record, or NULL. Give it back with store_release(). */
struct record *sorter_next(struct sorter *sorter);

/* Returns the exit status. */
int sorter_close(struct sorter *sorter);

#endif
