/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A log or an export, read as entries that each have one ID of their own or none. */
#ifndef CLI_LOG_H
#define CLI_LOG_H

#include "field.h"
#include "record.h"
#include "wrapper.h"

/* How far out of order a log may be, unless --window is given. */
#define DEFAULT_WINDOW_MS 5000

struct log {
	const struct pick *pick;
	struct lines lines;
	struct wrapper wrapper;
	struct fields fields;
	struct records records;
	/* What has been met so far. Rows are the text below the last header. */
	bool has_text, has_rows, has_ids, has_bad, warned;
	/* Some IDs were picked without the field, which the file has not shown. */
	bool did_without_field;
	/* From a seek to the next ID, lines are out of their context. */
	bool adrift;
	struct {
		uint64_t count, first_line;
	} doubts[DOUBTS];
};

/* A failure shows as the end of the entries, and log_report() tells of it. */
void log_open(struct log *log, const char *path, const struct pick *pick);
void log_close(struct log *log);

/* False at the end, and while a live input is waiting. */
bool log_next(struct log *log, struct entry *entry);

/* The same for a caller that needs only the text, and searches all of it. */
bool log_next_text(struct log *log, struct entry *entry);

/* Go to the first line that starts at or after @offset, which is not 0. */
void log_seek(struct log *log, off_t offset);
void log_set_adrift(struct log *log, bool adrift);

/* Report the first ENTRY_BAD of a log, but for those that are doubts. */
void log_warn(struct log *log, const struct entry *entry);

/* When a file without any ID is at fault. A field that it lacks always is. */
enum log_need {
	NEED_NOTHING,
	/* If it has text, unless that is a table without rows. */
	NEED_ID_IN_ROWS,
	NEED_ID_IN_TEXT,
};

/* Report what went wrong or was in doubt. Returns the exit status. */
int log_report(const struct log *log, enum log_need need);

static inline const char *log_name(const struct log *log)
{
	return file_name(log->lines.input.path);
}

#endif
