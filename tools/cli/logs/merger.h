/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Printing the records of several logs in ID order. */
#ifndef CLI_MERGER_H
#define CLI_MERGER_H

#include "sorter.h"

struct merged_log {
	struct sorter sorter;
	/* The last line that may be the table's header, until it is printed. */
	struct buffer header;
	/* The lines between it and the first record, likewise. */
	struct buffer rows;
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

/* The caller looks for an error in the new log's input. */
struct merged_log *merger_add(struct merger *merger, const char *path);

/* Print all that the logs have, up to the horizon. */
void merger_print(struct merger *merger);

/* Report on a log that has ended, unless that was done. merger_drop() frees it. */
void merger_report(struct merger *merger, struct merged_log *log);
void merger_drop(struct merger *merger, struct merged_log *log);

/* Returns the exit status. */
int merger_close(struct merger *merger);

#endif
