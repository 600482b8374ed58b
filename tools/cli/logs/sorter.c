// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A record is held until its log has reached a time more than the window later,
 * since only a late record can then sort before it, or until a log that is followed
 * has no more and the horizon passes it. Most records arrive in order and join a
 * list, which costs less than a heap.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../../common/times.h"
#include "../formats/text.h"
#include "../output.h"
#include "sorter.h"

#define HELD_LIMIT_MIB 1024
#define MIB	       ((size_t)1 << 20)

/* Up to this many records far ahead of the next are the ones out of place. */
#define FEW_RECORDS 16
/* Records read at once from a file that cannot make us wait. */
#define BATCH	    64

void sorter_open(struct sorter *sorter, const char *path, uint32_t file,
		 const struct sorting *sorting)
{
	*sorter = (struct sorter){
		.sorting = sorting,
		.file = file,
		.entry.id = &sorter->id,
	};
	log_open(&sorter->log, path, &sorting->pick);
}

void sorter_close(struct sorter *sorter)
{
	log_close(&sorter->log);
	store_close(&sorter->store);
	free(sorter->strays.records);
}

static NOINLINE void note_late(struct sorter *sorter,
			       const struct record *record)
{
	const struct sorting *sorting = sorter->sorting;
	int64_t behind_ms = sorter->newest_ms - record->rank.unix_ms;
	char behind[DURATION_TEXT_SIZE], window[DURATION_TEXT_SIZE];

	if (sorter->late)
		return;
	sorter->late = true;
	format_duration(window, sorting->window_ms);
	if (behind_ms > sorting->window_ms)
		complain("%s: line %" PRIu64
			 " is late: its ID is %s before that of line %" PRIu64
			 ", and --window is %s",
			 log_name(&sorter->log), record->line,
			 format_duration(behind, behind_ms),
			 sorter->newest_line, window);
	else
		complain(
			"%s: line %" PRIu64
			" is late: later records were printed before it was written, and --window is %s",
			log_name(&sorter->log), record->line, window);
}

/* Whether the time of a record tells how far the log has come. */
static bool is_newest(struct sorter *sorter, const struct record *record)
{
	const struct sorting *sorting = sorter->sorting;
	int64_t behind_ms = sorter->newest_ms - record->rank.unix_ms;

	sorter->since_leap = -behind_ms > sorting->window_ms ?
				     1 :
				     sorter->since_leap + 1;
	/* One ID from the future must not end the sorting for the rest of the log. */
	return behind_ms <= 0 || (behind_ms > sorting->window_ms &&
				  sorter->since_leap <= FEW_RECORDS);
}

static inline void hold(struct sorter *sorter, struct record *record)
{
	const struct sorting *sorting = sorter->sorting;
	int64_t unix_ms = record->rank.unix_ms;

	store_commit(&sorter->store, record);
	if (store_total > HELD_LIMIT_MIB * MIB)
		die("%s: line %" PRIu64
		    ": the records within the window pass the limit of %d MiB; give a shorter --window",
		    log_name(&sorter->log), record->line, HELD_LIMIT_MIB);
	if (!sorter->is_rest &&
	    (sorter->newest_ms - unix_ms > sorting->window_ms ||
	     (sorting->pick.live && unix_ms < sorting->printed_ms)))
		note_late(sorter, record);

	if (sorter->first && record_is_before(record, sorter->last)) {
		heap_push(&sorter->strays, record);
		return;
	}
	*(sorter->first ? &sorter->last->next : &sorter->first) = record;
	sorter->last = record;
}

static __always_inline void close_record(struct sorter *sorter)
{
	const struct sorting *sorting = sorter->sorting;
	struct record *record = sorter->open;

	if (!record)
		return;
	sorter->open = NULL;
	if (sorter->mentions && sorter->id_ms >= sorting->since_ms &&
	    sorter->id_ms < sorting->until_ms)
		hold(sorter, record);
	if (!sorter->is_rest && is_newest(sorter, record)) {
		sorter->newest_ms = record->rank.unix_ms;
		sorter->newest_line = record->line;
	}
}

/* An ID from a clock that is far ahead must not wait until ours has caught up. */
static NOINLINE int64_t within_reach(const struct sorting *sorting,
				     int64_t unix_ms)
{
	struct timespec now;

	if (unix_ms - 2 * sorting->window_ms <= sorting->horizon_ms)
		return unix_ms;
	clock_gettime(CLOCK_REALTIME, &now);
	return MIN(unix_ms, time_to_ms(now) + sorting->window_ms);
}

/* Lines that come after their record was given make one of the same rank. */
static struct record *open_record(struct sorter *sorter,
				  const struct entry *entry)
{
	struct record *record = store_reserve(&sorter->store, NULL,
					      entry->raw_length + 1);

	sorter->is_rest = entry->kind != ENTRY_ID;
	if (entry->kind == ENTRY_ID) {
		sorter->rank = entry->rank;
		sorter->id_ms = entry->rank.unix_ms;
		if (sorter->sorting->pick.live)
			sorter->rank.unix_ms = within_reach(
				sorter->sorting, entry->rank.unix_ms);
		sorter->mentions = !sorter->sorting->mention;
	}
	record->rank = sorter->rank;
	record->file = sorter->file;
	record->line = entry->line;
	record->length = 0;
	record->next = NULL;
	return record;
}

static __always_inline void add_entry(struct sorter *sorter)
{
	const struct entry *entry = &sorter->entry;
	struct record *record;

	if (entry->kind == ENTRY_ID)
		close_record(sorter);
	record = sorter->open;
	if (!record)
		record = open_record(sorter, entry);
	else if (record->length + entry->raw_length < RECORD_LIMIT)
		record = store_reserve(&sorter->store, record,
				       record->length + entry->raw_length + 1);
	else
		die("%s: the record at line %" PRIu64
		    " is longer than the limit of 64 MiB",
		    log_name(&sorter->log), record->line);

	*(char *)mempcpy(record->text + record->length, entry->raw,
			 entry->raw_length) = '\n';
	record->length += entry->raw_length + 1;
	sorter->open = record;
	if (!sorter->mentions)
		sorter->mentions = mention_is_in(sorter->sorting->mention,
						 entry);
}

static inline bool read_entry(struct sorter *sorter)
{
	if (sorter->ended || sorter->drained)
		return false;
	if (!log_next(&sorter->log, &sorter->entry)) {
		sorter->drained = sorter->log.lines.input.waiting;
		sorter->ended = !sorter->drained;
		return false;
	}
	if (sorter->entry.kind == ENTRY_BAD)
		log_warn(&sorter->log, &sorter->entry);
	return true;
}

const struct entry *sorter_next_leading(struct sorter *sorter)
{
	if (sorter->begun || !read_entry(sorter))
		return NULL;
	if (sorter->entry.kind != ENTRY_ID)
		return &sorter->entry;
	sorter->begun = true;
	add_entry(sorter);
	sorter->newest_ms = sorter->rank.unix_ms;
	sorter->newest_line = sorter->entry.line;
	return NULL;
}

/* A stray sorts before the list's last record, so the list is the last to empty. */
static inline struct record *lowest(const struct sorter *sorter)
{
	const struct heap *strays = &sorter->strays;

	if (strays->count &&
	    record_is_before(strays->records[0], sorter->first))
		return strays->records[0];
	return sorter->first;
}

static bool is_settled(const struct sorter *sorter, const struct record *record)
{
	return record && record->rank.unix_ms <= sorter->sorting->horizon_ms &&
	       sorter->newest_ms - record->rank.unix_ms >
		       sorter->sorting->window_ms;
}

/* Reading on to the end of a busy log would hold more than a window. */
static bool is_past_round(const struct sorter *sorter,
			  const struct record *record)
{
	int64_t horizon_ms = sorter->sorting->horizon_ms;

	return record && record->rank.unix_ms > horizon_ms &&
	       sorter->newest_ms - horizon_ms > sorter->sorting->window_ms;
}

struct record *sorter_next(struct sorter *sorter)
{
	int64_t horizon_ms = sorter->sorting->horizon_ms;
	struct record *record = lowest(sorter);

	while (!is_settled(sorter, record)) {
		int count = input_is_regular(&sorter->log.lines.input) ? BATCH :
									 1;
		bool more = true;

		while (count-- && (more = read_entry(sorter)))
			add_entry(sorter);
		if (!more &&
		    (sorter->ended || sorter->rank.unix_ms <= horizon_ms))
			close_record(sorter);
		record = lowest(sorter);
		if (!more || is_past_round(sorter, record))
			break;
	}
	if (!record || record->rank.unix_ms > horizon_ms)
		return NULL;
	if (record != sorter->first) {
		heap_replace_top(&sorter->strays, NULL);
		return record;
	}
	sorter->first = record->next;
	/* Records leave the cache while they wait, and the next lie right behind. */
	for (size_t ahead = 512; ahead <= 640; ahead += 64)
		__builtin_prefetch((char *)record + ahead);
	return record;
}

int64_t sorter_held_ms(const struct sorter *sorter)
{
	int64_t open_ms = sorter->open ? sorter->rank.unix_ms : INT64_MAX;

	return sorter->first ? MIN(lowest(sorter)->rank.unix_ms, open_ms) :
			       open_ms;
}
