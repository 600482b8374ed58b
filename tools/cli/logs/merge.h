/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Putting the records of several logs in ID order. A sorter orders the records of one
 * log, the merger interleaves the sorters, and follow() repeats that as the logs grow.
 */
#ifndef CLI_MERGE_H
#define CLI_MERGE_H

#include <time.h>

#include "search.h"

/* sorter.c */

/* The time of the records above a log's first ID. */
#define NO_ID_MS (INT64_MIN / 2)

/* A record's lines, each with its newline. */
struct record {
	/* Records sort by these three, in this order. */
	struct rank rank;
	uint32_t file;
	uint32_t length;
	uint64_t line;
	/* When a followed log's record has been held long enough, on the monotonic clock. */
	int64_t due_ms;
	struct record *next;
	struct block *block;
	char text[];
};

static inline bool record_is_before(const struct record *a,
				    const struct record *b)
{
	const struct rank *x = &a->rank, *y = &b->rank;

	if ((x->unix_ms ^ y->unix_ms) | (x->high ^ y->high) || x->low != y->low)
		return rank_is_before(x, y);
	return a->file != b->file ? a->file < b->file : a->line < b->line;
}

/* A binary heap that has its lowest record at index 0. */
struct heap {
	struct record **records;
	size_t count, capacity;
};

void heap_push(struct heap *heap, struct record *record);

/* Take the lowest record away, and add @record unless it is NULL. */
void heap_replace_top(struct heap *heap, struct record *record);

/* What the sorters of one merge share. */
struct sorting {
	struct selector selector;
	int64_t window_ms;
	/* Which records are wanted. The mention may be NULL. */
	int64_t since_ms, until_ms;
	const struct mention *mention;
	/* The highest time that has been printed. */
	int64_t printed_ms;
};

/* One source's last record, while more of its lines may come. */
struct draft {
	/* The record lies at the free end of @block. It is NULL if there is none. */
	struct record *record;
	struct block *block;
	bool in_range, has_mention;
	/* The number of its last line so far. */
	uint64_t last_line;
	/* How far its own ID is behind the log, and behind which line. 0 if it is not. */
	int64_t behind_ms;
	uint64_t behind_line;
	bool has_id;
};

struct sorter {
	struct log log;
	const struct sorting *sorting;
	uint32_t file;
	struct entry entry;
	struct id id;
	/* The lines above the first record have all been taken. */
	bool begun;
	/* The log has ended, or it is followed and has no more for now. */
	bool ended, drained;
	/* It has been drained once, so what comes now is freshly written. */
	bool caught_up;

	/* The drafts by source. No wanted one has a time before @draft_floor_ms. */
	struct draft *drafts;
	unsigned int draft_count;
	int64_t draft_floor_ms;
	/* The draft that sorter_peek() gave, or NULL if it gave a finished record. */
	struct draft *peeked;
	/* The finished records: a list of those that came in order, and the others. */
	struct record *first, *last;
	struct heap strays;

	/* The last own ID and its line. A record without an ID takes this rank. */
	struct rank rank;
	uint64_t rank_line;
	/* The time that the log has reached, and the line that shows it. */
	int64_t reached_ms;
	uint64_t reached_line;
	/* Records read since that time last rose by more than the window. */
	uint64_t since_leap;
	/* When the lines in hand were read, on the monotonic and the real-time clock. */
	int64_t read_ms, read_unix_ms;
	/* A record has come later than the window allows. */
	bool late;
};

/* The bytes that all sorters hold. */
extern size_t sorter_memory;

void sorter_open(struct sorter *sorter, const char *path, uint32_t file,
		 const struct sorting *sorting);
void sorter_close(struct sorter *sorter);

/* The next line above the log's first record, or NULL. Take them all first. */
const struct entry *sorter_next_leading(struct sorter *sorter);

/*
 * Read until it is known which record comes next, and return that or NULL. In a log
 * that is followed, this stops when the log is drained. Clear @drained to read on.
 */
struct record *sorter_peek(struct sorter *sorter);

/* Free the @record that sorter_peek() has just given. */
void sorter_pop(struct sorter *sorter, struct record *record);

static inline int64_t clock_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* merger.c */

struct merged_log {
	struct sorter sorter;
	/* The last line that may be the table's header, until it is printed. */
	struct buffer header;
	/* The lines between it and the first record, likewise. */
	struct buffer rows;
	/* The time that the log had reached before this call of merger_print(). */
	int64_t reached_before_ms;
	bool reported;
};

struct merger {
	struct sorting sorting;
	/* Put the file's name before each line. */
	bool labelled;
	/* A log's index is its records' file. A log that was dropped leaves NULL. */
	struct merged_log **logs;
	size_t count;
	/* The first header that was printed, and its file. */
	struct buffer header;
	const char *header_name;
	struct heap heads;
	/* Whether any log has had the field, and any has done without it. */
	bool has_field, lacks_field;
	bool has_printed;
	int status;
};

/* Open a further log. The caller must look for an error in its input. */
struct merged_log *merger_add(struct merger *merger, const char *path);

/*
 * Print records in order, up to the first that must still be held at the monotonic
 * time @now_ms. Returns when to call again for that one, or INT64_MAX if none is left.
 */
int64_t merger_print(struct merger *merger, int64_t now_ms);

/* Report on a log that has ended, unless that was done. merger_drop() frees it. */
void merger_report(struct merger *merger, struct merged_log *log);
void merger_drop(struct merger *merger, struct merged_log *log);

/* Report on all logs and free them. Returns the exit status. */
int merger_close(struct merger *merger);

/* follow.c */

/* Returns after SIGINT or SIGTERM, at the end of the range, or when all pipes end. */
void follow(struct merger *merger, const char *const *paths, int count);

#endif
