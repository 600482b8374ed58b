// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 merge". Each log has a sorter that yields its records in order, and a heap
 * holds the next record of each. What stands above a log's first ID is printed
 * first, with the headers of tables last so that they stay above the rows.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../logs/print.h"
#include "../logs/sorter.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

struct merged_log {
	struct sorter sorter;
	/* What -H prints, or NULL. */
	const char *label;
	/* The table's header, or NULL. */
	char *header;
	size_t header_length;
};

/* Every file is opened before any output, so that a wrong name costs nothing. */
static void open_logs(struct merged_log *logs, const char *const *paths,
		      int count, const struct args *args,
		      const struct pick *pick)
{
	int64_t window_ms = settings_duration_ms(args, OPT_WINDOW,
						 DEFAULT_WINDOW_MS);
	int standard_inputs = 0;

	for (int i = 0; i < count; i++) {
		const struct log *log = &logs[i].sorter.log;

		if (!strcmp(paths[i], "-") && standard_inputs++)
			die("standard input is given twice");
		sorter_open(&logs[i].sorter, paths[i], i, pick, window_ms);
		if (log->lines.input.error)
			die("%s: %s", log_name(log), log->lines.input.error);
		logs[i].label = args->option[OPT_WITH_FILENAME] ?
					log_name(log) :
					NULL;
		logs[i].header = NULL;
	}
}

/* Of the lines that may be the header, the last is kept and the others printed. */
static void print_leading_lines(struct merged_log *log)
{
	const struct entry *entry;

	while ((entry = sorter_next_leading(&log->sorter))) {
		if (entry->kind == ENTRY_HEADER && log->header)
			print_lines(log->label, log->header,
				    log->header_length);
		if (entry->kind != ENTRY_HEADER) {
			print_lines(log->label, entry->text, entry->length);
			continue;
		}
		log->header = resize(log->header, entry->length + 1, 1);
		log->header_length = entry->length;
		memcpy(log->header, entry->text, entry->length);
	}
}

static size_t length_without_cr(const struct merged_log *log)
{
	size_t length = log->header_length;

	return length - (length && log->header[length - 1] == '\r');
}

/* Tables with the same header make one table. */
static void print_headers(const struct merged_log *logs, int count)
{
	const struct merged_log *first = NULL;

	for (const struct merged_log *log = logs; log < logs + count; log++) {
		if (!log->header)
			continue;
		if (first &&
		    length_without_cr(log) == length_without_cr(first) &&
		    !memcmp(log->header, first->header, length_without_cr(log)))
			continue;
		if (first)
			complain(
				"%s: its header differs from that of %s, so both are printed",
				log_name(&log->sorter.log),
				log_name(&first->sorter.log));
		print_lines(log->label, log->header, log->header_length);
		first = first ?: log;
	}
}

static void print_records(struct merged_log *logs, int count)
{
	struct heap heads = { 0 };
	struct record *record;

	for (int i = 0; i < count; i++) {
		record = sorter_next(&logs[i].sorter);
		if (record)
			heap_push(&heads, record);
	}
	while (heads.count) {
		struct merged_log *log;

		record = heads.records[0];
		log = &logs[record->file];
		if (log->label)
			print_lines(log->label, record->text,
				    record->length - 1);
		else
			out_write(record->text, record->length);
		store_release(record);
		heap_replace_top(&heads, sorter_next(&log->sorter));
	}
	free(heads.records);
}

static int run(const struct args *args)
{
	static const char *const standard_input = "-";
	int count = MAX(args->count, 1), status = EXIT_SUCCESS;
	struct merged_log *logs = resize(NULL, count, sizeof(*logs));
	struct pick pick;

	pick_timed(&pick, args, settings_type(args, OPT_AS), INT64_MIN,
		   INT64_MAX);
	open_logs(logs, args->count ? args->operands : &standard_input, count,
		  args, &pick);
	for (int i = 0; i < count; i++)
		print_leading_lines(&logs[i]);
	print_headers(logs, count);
	print_records(logs, count);

	for (int i = 0; i < count; i++) {
		int closed = sorter_close(&logs[i].sorter);

		status = MAX(status, closed);
		free(logs[i].header);
	}
	free(logs);
	return status;
}

const struct command merge_command = {
	.name = "merge",
	.synopsis = "uuid7 merge [-H] [--field NAME] [--window DURATION] [FILE...]",
	.summary = "Print the records of several logs in ID order",
	.details = "A record is a line with an ID, by default its first, and the lines without\n"
		   "one that follow it. A file may be out of order within the window. Beyond\n"
		   "that, its first late line is named and the exit status is 1.\n\n" HELP_FIELD,
	.examples = "  uuid7 merge <(seq 3 | uuid7 tag) <(seq 3 | uuid7 tag -t ulid)\n"
		    "  echo '{\"msg\":\"up\"}' | uuid7 tag --json id | uuid7 merge -H --field id\n",
	.operands = OPERANDS_WORDS,
	.options = {
		PICK_OPTIONS,
		{ .id = OPT_WINDOW },
		{ .id = OPT_WITH_FILENAME },
		{ OPT_AS, "take only this type, or Snowflakes of this layout" },
		{ .id = OPT_LAYOUT },
	},
	.run = run,
};
