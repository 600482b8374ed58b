// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Printing the records of several logs in ID order. Each log has a sorter that gives
 * its records in order, and a heap holds the next record of each log.
 *
 * The lines above a log's first record are printed first. A table's header is held
 * back until the titles of all the logs are out, so that it stands right above the rows.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "merge.h"

/* A header is printed early, rather than hold more bytes of rows without an ID. */
#define HELD_ROWS_LIMIT (1 << 20)

struct merged_log *merger_add(struct merger *merger, const char *path)
{
	struct merged_log *log = resize(NULL, 1, sizeof(*log));

	log->header = (struct buffer){ 0 };
	log->rows = (struct buffer){ 0 };
	log->reported = false;
	sorter_open(&log->sorter, path, merger->count, &merger->sorting);
	merger->logs = resize(merger->logs, merger->count + 1,
			      sizeof(struct merged_log *));
	merger->logs[merger->count++] = log;
	return log;
}

static void print(const struct merger *merger, const struct merged_log *log,
		  const char *text, size_t length)
{
	print_lines(merger->labelled ? log_name(&log->sorter.log) : NULL, text,
		    length);
}

static size_t length_without_cr(const struct buffer *line)
{
	return line->length - (line->bytes[line->length - 1] == '\r');
}

/* Print a log's header, unless it repeats the first: such tables make one table. */
static void print_header(struct merger *merger, struct merged_log *log)
{
	const struct buffer *header = &log->header, *first = &merger->header;
	const char *name = log_name(&log->sorter.log);

	if (first->length &&
	    length_without_cr(header) == length_without_cr(first) &&
	    !memcmp(header->bytes, first->bytes, length_without_cr(header)))
		return;
	if (!first->length) {
		buffer_add(&merger->header, header->bytes, header->length);
		merger->header_name = name;
	} else {
		complain(
			"%s: its header differs from that of %s, so both are printed",
			name, merger->header_name);
	}
	print(merger, log, header->bytes, header->length);
}

static void print_rows(const struct merger *merger, struct merged_log *log)
{
	if (log->rows.length)
		print(merger, log, log->rows.bytes, log->rows.length - 1);
	log->rows.length = 0;
}

static void print_held(struct merger *merger, struct merged_log *log)
{
	if (log->header.length)
		print_header(merger, log);
	log->header.length = 0;
	print_rows(merger, log);
}

/*
 * Print the lines above a log's first record. Of those that may be the header, the last
 * is held. The others have no time, so a range leaves them out.
 */
static void print_leading_lines(struct merger *merger, struct merged_log *log)
{
	const struct sorting *sorting = &merger->sorting;
	bool timeless = sorting->since_ms == INT64_MIN &&
			sorting->until_ms == INT64_MAX;
	const struct entry *entry;

	while ((entry = sorter_next_leading(&log->sorter))) {
		if (entry->kind == ENTRY_HEADER) {
			if (log->header.length && timeless && !sorting->mention)
				print(merger, log, log->header.bytes,
				      log->header.length);
			print_rows(merger, log);
			log->header.length = 0;
			buffer_add(&log->header, entry->raw, entry->raw_length);
		} else if (timeless &&
			   (!sorting->mention ||
			    mention_is_in(sorting->mention, entry))) {
			buffer_add_line(&log->rows, entry->raw,
					entry->raw_length);
			if (!log->header.length ||
			    log->rows.length > HELD_ROWS_LIMIT)
				print_held(merger, log);
			merger->has_printed = true;
		}
	}
}

/*
 * Whether @record, the lowest that is known, can be printed. In followed logs, a lower
 * one may still be written until the window has passed. It has passed if the record was
 * held that long, or if its own log has an ID that much later. That ID must have been
 * read in an earlier call, so that all the other logs have been read since.
 */
static inline bool is_due(const struct merger *merger,
			  const struct record *record, int64_t now_ms)
{
	return record->due_ms <= now_ms ||
	       merger->logs[record->file]->reached_before_ms -
			       record->rank.unix_ms >
		       merger->sorting.window_ms;
}

/* Returns the first record that is not due, or NULL. */
static struct record *print_records(struct merger *merger, int64_t now_ms)
{
	struct heap *heads = &merger->heads;

	while (heads->count) {
		struct record *record = heads->records[0];
		struct merged_log *log = merger->logs[record->file];
		int64_t unix_ms = record->rank.unix_ms;

		if (!is_due(merger, record, now_ms))
			return record;
		if (merger->labelled)
			print(merger, log, record->text, record->length - 1);
		else
			out_write(record->text, record->length);
		sorter_pop(&log->sorter, record);
		merger->sorting.printed_ms = MAX(merger->sorting.printed_ms,
						 unix_ms);
		heap_replace_top(heads, sorter_peek(&log->sorter));
	}
	return NULL;
}

int64_t merger_print(struct merger *merger, int64_t now_ms)
{
	struct record *record;

	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (!log)
			continue;
		log->sorter.drained = false;
		log->reached_before_ms = log->sorter.reached_ms;
		print_leading_lines(merger, log);
	}
	merger->heads.count = 0;
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (!log || !(log->sorter.begun || log->sorter.ended))
			continue;
		print_held(merger, log);
		record = sorter_peek(&log->sorter);
		if (record)
			heap_push(&merger->heads, record);
	}
	merger->has_printed |= merger->heads.count > 0;

	record = print_records(merger, now_ms);
	if (!record)
		return INT64_MAX;
	if (merger->logs[record->file]->sorter.reached_ms -
		    record->rank.unix_ms >
	    merger->sorting.window_ms)
		return now_ms;
	return record->due_ms;
}

void merger_report(struct merger *merger, struct merged_log *log)
{
	const struct log *reader = &log->sorter.log;
	int status;

	if (log->reported)
		return;
	log->reported = true;
	status = log_report(reader, NEED_ID_IN_ROWS);
	merger->status =
		MAX(merger->status,
		    MAX(status, log->sorter.late ? EXIT_FAULT : EXIT_SUCCESS));
	merger->has_field |= reader->has_ids;
	merger->lacks_field |= reader->did_without_field;
}

void merger_drop(struct merger *merger, struct merged_log *log)
{
	merger->logs[log->sorter.file] = NULL;
	while (merger->count && !merger->logs[merger->count - 1])
		merger->count--;
	sorter_close(&log->sorter);
	free(log->header.bytes);
	free(log->rows.bytes);
	free(log);
}

int merger_close(struct merger *merger)
{
	const struct sorting *sorting = &merger->sorting;

	for (size_t i = 0; i < merger->count; i++) {
		if (!merger->logs[i])
			continue;
		merger_report(merger, merger->logs[i]);
		merger_drop(merger, merger->logs[i]);
	}
	free(merger->logs);
	free(merger->header.bytes);
	free(merger->heads.records);

	if (merger->lacks_field && !merger->has_field) {
		complain("no line has an ID in the field %s",
			 quote_string(sorting->selector.field));
		return EXIT_TROUBLE;
	}
	if (sorting->mention && !merger->has_printed &&
	    !sorting->selector.live) {
		complain("no record mentions that ID");
		return MAX(merger->status, EXIT_FAULT);
	}
	return merger->status;
}
