// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A log is read in stages, and each knows nothing of those after it:
 *
 *   input.c    bytes    unpacks, and follows a file as it grows
 *   lines.c    lines    finds their ends, and refuses what is not text
 *   wrapper.c  wrapper  takes off Docker's, CRI's or journald's, and joins pieces
 *   field.c    ID       tells the format; rows.c reads tables and pick.c picks
 *   record.c   record   tells a line's own ID from one that it mentions
 *
 * A stage that has to guess marks the entry with a doubt, and none goes unreported.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../formats/text.h"
#include "log.h"

static const struct {
	const char *words;
	/* A record has likely been missed or misplaced. */
	bool is_fault;
} doubts[DOUBTS] = {
	[DOUBT_NOT_WRAPPED] = { "lacks the wrapper that --format names, and is read as it is",
				false },
	[DOUBT_MESSAGE_OMITTED] = { "has no MESSAGE; journalctl leaves a long one out unless given --all",
				    true },
	[DOUBT_JSON_JOINED] = { "a second record follows the JSON object, and is read as part of it; pass the file through jq -c, or give --format text",
				true },
	[DOUBT_JSON_SPREAD] = { "not one JSON object a line; pass the file through jq -c, or give --format text",
				true },
	[DOUBT_ROW_NARROW] = { "has fewer cells than the header; if the table is misread, give --format",
			       false },
	[DOUBT_ROW_WIDE] = { "has more cells than the header, so the column may be wrong; quote the cell that holds a delimiter or a CR, or give --format",
			     true },
	[DOUBT_ROW_SWALLOWS] = { "a quoted cell holds lines that look like rows; if that is meant, give --format csv",
				 true },
	[DOUBT_ROW_BROKEN] = { "its quotes do not pair up; if quotes mean nothing in this table, give --format tsv or psql",
			       true },
	[DOUBT_NOT_IN_FIELD] = { "holds an ID that --field did not give; if the file is misread, give --format",
				 false },
	[DOUBT_MENTION] = { "may only mention its ID, so it stays with the record above; if it starts one, give --first, --field or --format",
			    false },
};

void log_open(struct log *log, const char *path, const struct pick *pick)
{
	*log = (struct log){ .pick = pick, .wrapper.format = pick->format };
	lines_try_open(&log->lines, path, LOG_LINE_LIMIT, LINES_LOG,
		       pick->live);
	fields_init(&log->fields, pick, &log->lines);
}

void log_close(struct log *log)
{
	fields_free(&log->fields);
	wrapper_free(&log->wrapper);
	lines_close(&log->lines);
}

/* After a seek, the numbers of lines are not known. */
static void complain_at(const struct log *log, uint64_t line, const char *text,
			const char *words, const char *note)
{
	char place[32] = "a line";

	if (!log->lines.moved)
		snprintf(place, sizeof(place), "line %" PRIu64, line);
	complain("%s: %s: %s%s%s%s", log_name(log), place, text,
		 *text ? ": " : "", words, note);
}

static void report_doubt(const struct log *log, enum doubt doubt)
{
	uint64_t count = log->doubts[doubt].count;
	const char *words = doubts[doubt].words;
	char note[48];

	if (doubt == DOUBT_NOT_IN_FIELD && log->did_without_field &&
	    !log->has_ids)
		words = "lacks the field, so its newest ID counts; if the file is misread, give --format";
	snprintf(note, sizeof(note), " (%" PRIu64 " such line%s)", count,
		 count == 1 ? "" : "s");
	complain_at(log, log->doubts[doubt].first_line, "", words, note);
}

static NOINLINE void count_doubt(struct log *log, const struct entry *entry,
				 enum doubt doubt)
{
	if (log->adrift || log->doubts[doubt].count++)
		return;
	log->doubts[doubt].first_line = entry->line;
	if (log->pick->live)
		report_doubt(log, doubt);
}

/* For an entry to which the field gave no ID. */
static NOINLINE void look_beside_field(struct log *log, struct entry *entry)
{
	const struct pick *pick = log->pick;

	if (!pick_finds_id(pick, entry->text, entry->length))
		return;
	if (pick->field_is_optional && entry->kind == ENTRY_TEXT &&
	    !log->has_ids && !log->has_bad && !log->fields.rows.width) {
		entry->kind = fields_read_text(&log->fields, entry);
		log->did_without_field |= entry->kind == ENTRY_ID;
	}
	count_doubt(log, entry, DOUBT_NOT_IN_FIELD);
}

bool log_next(struct log *log, struct entry *entry)
{
	const struct pick *pick = log->pick;
	const char *end;
	bool by_field;

	if (!wrapper_next(&log->wrapper, &log->lines, entry))
		return false;
	end = entry->text + entry->length;
	entry->kind = ENTRY_FILLER;
	if (skip_blanks(entry->text, end) == end)
		return true;

	entry->kind = fields_read(&log->fields, entry);
	if (log->fields.rows.unfinished) {
		log->fields.rows.unfinished = false;
		lines_rewind(&log->lines, entry->raw, entry->line);
		return false;
	}
	/* The first line has shown that the file cannot be read. */
	if (!log->fields.begun)
		return false;
	log->has_text = true;
	log->has_ids |= entry->kind == ENTRY_ID;
	log->has_bad |= entry->kind == ENTRY_BAD;
	if (entry->kind != ENTRY_FILLER)
		log->has_rows = entry->kind != ENTRY_HEADER;

	by_field = pick->field && entry->kind == ENTRY_ID;
	if (pick->field && !by_field)
		look_beside_field(log, entry);
	if (pick->records && !log->fields.rows.width)
		records_judge(&log->records, pick, entry, by_field);
	if (entry->doubt)
		count_doubt(log, entry, entry->doubt);
	if (log->adrift && entry->kind == ENTRY_ID)
		log_set_adrift(log, false);
	return true;
}

bool log_next_text(struct log *log, struct entry *entry)
{
	log->wrapper.lazy = true;
	if (!wrapper_next(&log->wrapper, &log->lines, entry))
		return false;
	if (entry->doubt)
		count_doubt(log, entry, entry->doubt);
	return true;
}

void log_set_adrift(struct log *log, bool adrift)
{
	log->adrift = adrift;
	log->fields.rows.adrift = adrift;
}

void log_seek(struct log *log, off_t offset)
{
	size_t length;

	lines_seek(&log->lines, offset - 1);
	lines_try_next(&log->lines, &length);
	wrapper_reset(&log->wrapper);
	log->fields.picker.last_length = 0;
	log->records.rank.unix_ms = INT64_MIN;
	log_set_adrift(log, true);
}

void log_warn(struct log *log, const struct entry *entry)
{
	if (log->warned || entry->doubt)
		return;
	complain_at(
		log, entry->line, quote(entry->id->text, entry->id->length),
		entry->problem,
		" (such lines count as having no ID; if the file is misread, give --format)");
	log->warned = true;
}

static int report_lack_of_ids(const struct log *log, enum log_need need)
{
	const struct pick *pick = log->pick;
	bool has_name = log->fields.rows.has_name;

	if (log->has_ids || log->did_without_field || !log->has_text)
		return EXIT_SUCCESS;
	if (need == NEED_NOTHING &&
	    (!pick->field || (has_name && !log->has_bad)))
		return EXIT_SUCCESS;
	if (need == NEED_ID_IN_ROWS && has_name && !log->has_rows)
		return EXIT_SUCCESS;
	if (!pick->field) {
		complain(
			"%s: no line has an ID%s; Snowflakes and other types need --as",
			log_name(log),
			pick->scan.timeless ? "" : " that holds a time");
		return EXIT_FAULT;
	}
	complain(
		"%s: no line has an ID in %s %s; if the file is misread, give --format",
		log_name(log),
		pick->column ? "column" :
			       "a JSON key, logfmt key or column named",
		quote_string(pick->field));
	return log->has_bad || has_name ? EXIT_FAULT : EXIT_TROUBLE;
}

int log_report(const struct log *log, enum log_need need)
{
	int status = EXIT_SUCCESS, lack;

	for (enum doubt doubt = DOUBT_NONE; doubt < DOUBTS; doubt++) {
		/* A live log has told of its first already. */
		if (log->doubts[doubt].count > log->pick->live)
			report_doubt(log, doubt);
		if (log->doubts[doubt].count && doubts[doubt].is_fault)
			status = EXIT_FAULT;
	}
	if (log->lines.input.error) {
		complain("%s: %s", log_name(log), log->lines.input.error);
		return EXIT_TROUBLE;
	}
	lack = report_lack_of_ids(log, need);
	return MAX(status, lack);
}
