/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The records of one log in ID order, if it is in order but for a window of time. */
#ifndef CLI_SORTER_H
#define CLI_SORTER_H

#include "log.h"
#include "mention.h"
#include "store.h"

/* What the sorters of one merge share. */
struct sorting {
	struct pick pick;
	int64_t window_ms;
	/* Which records are wanted. The mention may be NULL. */
	int64_t since_ms, until_ms;
	const struct mention *mention;
	/* Later records are not given yet. INT64_MAX unless the logs are followed. */
	int64_t horizon_ms;
	/* The highest time that has been printed. */
	int64_t printed_ms;
};

struct sorter {
	struct log log;
	const struct sorting *sorting;
	uint32_t file;
	struct entry entry;
	struct id id;
	/* A record has started; the log has ended; it has no more for now. */
	bool begun, ended, drained;
	/* The last record, while more of its lines may come, or NULL. */
	struct record *open;
	/* Its rank, whether it has the mention, and whether its start has been given. */
	struct rank rank;
	int64_t id_ms; /* its ID's own time, which @rank may have brought nearer */
	bool mentions, is_rest;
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
		 const struct sorting *sorting);
void sorter_close(struct sorter *sorter);

/* The next line above the log's first record, or NULL. Take them all first. */
const struct entry *sorter_next_leading(struct sorter *sorter);

/*
 * The next record up to the horizon, or NULL. Give it back with store_release().
 * Clear @drained to read on in a log that is followed.
 */
struct record *sorter_next(struct sorter *sorter);

/* The earliest time among the records that are held, or INT64_MAX. */
int64_t sorter_held_ms(const struct sorter *sorter);

#endif
