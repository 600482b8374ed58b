// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A record is held until its log has reached a time more than the window later,
 * since only a late record can then sort before it. Most records arrive in order
 * and join a list, which costs less than a heap.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../../common/times.h"
#include "../formats/bytes.h"
#include "../formats/uuid.h"
#include "../output.h"
#include "sorter.h"

#define RECORD_LIMIT_MIB 64
#define HELD_LIMIT_MIB	 1024
#define MIB		 ((size_t)1 << 20)

/* Up to this many records far ahead of the next are the ones out of place. */
#define FEW_RECORDS 16
/* Records read at once from a file that cannot make us wait. */
#define BATCH	    64

void sorter_open(struct sorter *sorter, const char *path, uint32_t file,
		 const struct pick *pick, int64_t window_ms)
{
	*sorter = (struct sorter){
		.file = file,
		.window_ms = window_ms,
		.entry.id = &sorter->id,
	};
	log_open(&sorter->log, path, pick);
}

/* Read a line. True if it has no ID, and so belongs with what is above it. */
static bool read_plain_line(struct sorter *sorter)
{
	sorter->ended = !log_next(&sorter->log, &sorter->entry);
	if (sorter->ended)
		return false;
	if (sorter->entry.kind == ENTRY_BAD)
		log_warn(&sorter->log, &sorter->entry);
	return sorter->entry.kind != ENTRY_ID;
}

const struct entry *sorter_next_leading(struct sorter *sorter)
{
	if (read_plain_line(sorter))
		return &sorter->entry;
	sorter->newest_ms = sorter->entry.unix_ms;
	sorter->newest_line = sorter->entry.line;
	return NULL;
}

/* IDs of one millisecond compare by their last 16 bytes. */
static void set_order(struct record *record, const struct entry *entry)
{
	const struct id *id = entry->id;

	record->unix_ms = entry->unix_ms;
	record->line = entry->line;
	record->low = load64(id->bytes + id->size - 8);
	record->high = id->size < 16 ? 0 : load64(id->bytes + id->size - 16);
	/* A version 1 UUID starts with the lowest bits of its time. */
	if (id->kind == ID_UUID && id->bytes[6] >> 4 == 1)
		record->high = uuid_fraction_ns(id->bytes);
}

static void append_line(struct record *record, const struct entry *entry)
{
	memcpy(record->text + record->length, entry->text, entry->length);
	record->length += entry->length;
	record->text[record->length++] = '\n';
}

static struct record *read_record(struct sorter *sorter)
{
	const struct entry *entry = &sorter->entry;
	struct record *record = store_reserve(&sorter->store, NULL,
					      entry->length + 1);

	set_order(record, entry);
	record->file = sorter->file;
	record->length = 0;
	record->next = NULL;
	append_line(record, entry);

	while (read_plain_line(sorter)) {
		size_t length = record->length + entry->length + 1;

		if (length > RECORD_LIMIT_MIB * MIB)
			die("%s: the record at line %" PRIu64
			    " is longer than the limit of %d MiB",
			    log_name(&sorter->log), record->line,
			    RECORD_LIMIT_MIB);
		record = store_reserve(&sorter->store, record, length);
		append_line(record, entry);
	}
	store_commit(&sorter->store, record);
	return record;
}

static void note_late(struct sorter *sorter, const struct record *record)
{
	char behind[DURATION_TEXT_SIZE], window[DURATION_TEXT_SIZE];

	if (!sorter->late)
		complain("%s: line %" PRIu64
			 " is late: its ID is %s before that of line %" PRIu64
			 ", and --window is %s",
			 log_name(&sorter->log), record->line,
			 format_duration(behind,
					 sorter->newest_ms - record->unix_ms),
			 sorter->newest_line,
			 format_duration(window, sorter->window_ms));
	sorter->late = true;
}

static void hold(struct sorter *sorter, struct record *record)
{
	int64_t behind_ms = sorter->newest_ms - record->unix_ms;
	bool late = behind_ms > sorter->window_ms;

	if (store_total > HELD_LIMIT_MIB * MIB)
		die("%s: line %" PRIu64
		    ": the records within the window pass the limit of %d MiB; give a shorter --window",
		    log_name(&sorter->log), record->line, HELD_LIMIT_MIB);
	if (late)
		note_late(sorter, record);
	if (-behind_ms > sorter->window_ms)
		sorter->since_leap = 0;
	sorter->since_leap++;
	/* One ID from the future must not end the sorting for the rest of the log. */
	if (behind_ms <= 0 || (late && sorter->since_leap <= FEW_RECORDS)) {
		sorter->newest_ms = record->unix_ms;
		sorter->newest_line = record->line;
	}

	if (sorter->first && record_is_before(record, sorter->last)) {
		heap_push(&sorter->strays, record);
		return;
	}
	*(sorter->first ? &sorter->last->next : &sorter->first) = record;
	sorter->last = record;
}

/* A stray sorts before the list's last record, so the list is the last to empty. */
static struct record *lowest(const struct sorter *sorter)
{
	const struct heap *strays = &sorter->strays;

	if (strays->count &&
	    record_is_before(strays->records[0], sorter->first))
		return strays->records[0];
	return sorter->first;
}

struct record *sorter_next(struct sorter *sorter)
{
	struct record *record = lowest(sorter);

	while (!sorter->ended &&
	       (!record ||
		sorter->newest_ms - record->unix_ms <= sorter->window_ms)) {
		int count = sorter->log.lines.input.regular ? BATCH : 1;

		while (count-- && !sorter->ended)
			hold(sorter, read_record(sorter));
		record = lowest(sorter);
	}
	if (!record)
		return NULL;
	if (record == sorter->first)
		sorter->first = record->next;
	else
		heap_replace_top(&sorter->strays, NULL);
	return record;
}

int sorter_close(struct sorter *sorter)
{
	int status = log_close(&sorter->log, true);

	store_close(&sorter->store);
	free(sorter->strays.records);
	return MAX(status, sorter->late ? EXIT_FAULT : EXIT_SUCCESS);
}
