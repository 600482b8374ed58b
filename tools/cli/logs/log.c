// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reading entries. field.c finds the ID under --field, and the scanner the first. */
#include <inttypes.h>
#include <stdlib.h>

#include "../../common/number.h"
#include "../formats/uuid.h"
#include "../output.h"
#include "../when.h"
#include "field.h"
#include "log.h"

static void pick_field(struct pick *pick, const struct args *args,
		       const struct id_type *type, const char *scan_error)
{
	uint64_t column;

	option_exclude(args, OPT_FIRST, OPT_FIELD);
	pick->type = type;
	pick->can_scan = !scan_error;
	pick->field = args->option[OPT_FIELD];
	pick->column = 0;
	if (!pick->field) {
		option_check(args, OPT_AS, scan_error);
		return;
	}
	if (!*pick->field)
		option_check(args, OPT_FIELD, "name a key or a column");
	if (type->form == FORM_RAW)
		option_check(args, OPT_AS, "a field holds text, not raw bytes");
	if (parse_u64(pick->field, &column))
		return;
	if (!column || column > LOG_LINE_LIMIT)
		option_check(args, OPT_FIELD,
			     "columns are numbered from 1 to 16777216");
	pick->column = column;
}

void pick_timed(struct pick *pick, const struct args *args,
		const struct id_type *type, int64_t since_ms, int64_t until_ms)
{
	int64_t now_ms = time_to_ms(when_now());
	const char *error = scan_init(&pick->scan, type, since_ms, until_ms,
				      now_ms);

	/* A UUID in a form such as base64 cannot be found, but a field may hold it. */
	if (type->kind != ID_UUID || type->version)
		option_check(args, OPT_AS, error);
	if (!error)
		scan_widen(&pick->scan, now_ms);
	pick->needs_time = true;
	pick_field(pick, args, type, error);
}

void pick_any(struct pick *pick, const struct args *args,
	      const struct id_type *type, bool timeless)
{
	const char *error = scan_init_pasted(&pick->scan, type,
					     time_to_ms(when_now()));

	pick->scan.timeless = timeless;
	pick->scan.numbers = type->kind == ID_SNOWFLAKE;
	pick->needs_time = false;
	pick_field(pick, args, type, error);
}

void log_open(struct log *log, const char *path, const struct pick *pick)
{
	*log = (struct log){ .pick = pick, .sure_ms = SCAN_NO_TIME };
	lines_try_open(&log->lines, path, LOG_LINE_LIMIT, LINES_LOG);
	table_init(&log->table, &log->value);
}

/*
 * About one hash or trace ID in 1,500 reads as a UUID with a plausible time. Among
 * IDs that are spelled otherwise, hex digits count only within a day of the last.
 */
static bool is_own_id(struct log *log, const struct entry *entry)
{
	const struct id *id = entry->id;

	if (id->kind != ID_UUID || id->length >= UUID_TEXT_LENGTH) {
		log->sure_ms = entry->unix_ms;
		return true;
	}
	return log->pick->type->kind != ID_ANY ||
	       log->sure_ms == SCAN_NO_TIME ||
	       llabs(entry->unix_ms - log->sure_ms) < DAY_MS;
}

static enum entry_kind find_first(struct log *log, struct entry *entry)
{
	struct scan_text text = scan_text(entry->text, entry->length);

	while (scan_next(&log->pick->scan, &text, entry->id, &entry->unix_ms))
		if (is_own_id(log, entry))
			return ENTRY_ID;
	return ENTRY_TEXT;
}

bool log_next(struct log *log, struct entry *entry)
{
	entry->text = lines_try_next(&log->lines, &entry->length);
	if (!entry->text)
		return false;
	entry->line = log->lines.number;
	if (entry->line == 1) {
		size_t bom = bom_length(entry->text, entry->length);

		entry->text += bom;
		entry->length -= bom;
	}
	if (!log->has_text) {
		const char *end = entry->text + entry->length;

		log->has_text = skip_blanks(entry->text, end) < end;
	}

	entry->kind = log->pick->field ? field_find(log, entry) :
					 find_first(log, entry);
	log->has_ids |= entry->kind == ENTRY_ID;
	log->has_bad |= entry->kind == ENTRY_BAD;
	return true;
}

void log_seek(struct log *log, off_t offset)
{
	size_t length;

	lines_seek(&log->lines, offset - 1);
	lines_try_next(&log->lines, &length);
	log->adrift = true;
	log->sure_ms = SCAN_NO_TIME;
}

void log_warn(struct log *log, const struct entry *entry)
{
	char place[32] = "";

	if (log->warned)
		return;
	log->warned = true;
	if (!log->lines.moved)
		snprintf(place, sizeof(place), "line %" PRIu64 ": ",
			 entry->line);
	complain("%s: %s%s: %s (such lines count as having no ID)",
		 log_name(log), place,
		 quote(entry->id->text, entry->id->length), entry->problem);
}

static int report_end(const struct log *log, bool needs_ids)
{
	const struct pick *pick = log->pick;

	if (log->lines.input.error) {
		complain("%s: %s", log_name(log), log->lines.input.error);
		return EXIT_TROUBLE;
	}
	if (log->has_broken_row) {
		complain("%s: quotes that do not pair up may have hidden rows",
			 log_name(log));
		return EXIT_TROUBLE;
	}
	if (log->has_ids || !log->has_text ||
	    (log->has_header && !log->has_bad))
		return EXIT_SUCCESS;
	if (pick->field) {
		complain("%s: no line has an ID in %s %s", log_name(log),
			 pick->column ?
				 "column" :
				 "a JSON key, logfmt key or column named",
			 quote_string(pick->field));
		return log->has_bad ? EXIT_FAULT : EXIT_TROUBLE;
	}
	if (!needs_ids)
		return EXIT_SUCCESS;
	complain(
		"%s: no line has an ID%s; Snowflakes and other types need --as",
		log_name(log), pick->scan.timeless ? "" : " that holds a time");
	return EXIT_FAULT;
}

int log_close(struct log *log, bool needs_ids)
{
	int status = report_end(log, needs_ids);

	table_free(&log->table);
	lines_close(&log->lines);
	return status;
}
