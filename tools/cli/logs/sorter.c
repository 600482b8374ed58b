// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Sorting the records of one log, which is in ID order except within a window of time.
 * A record is held until the log has reached a time more than the window later, since
 * only a late record could then sort before it.
 *
 * Most records arrive in order and join a list, which costs less than a heap. They lie
 * end to end in blocks, and a block is freed with its last record. Records leave the
 * CPU's cache while they wait, and reading them back in order of address costs far less
 * than fetching them from wherever malloc() would put them.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../../common/times.h"
#include "../formats/text.h"
#include "merge.h"

#define HELD_LIMIT_MIB 1024
#define MIB	       ((size_t)1 << 20)
#define BLOCK_SIZE     ((size_t)32 * 1024)

/* If the log's time falls back within this many records of a leap, the leap was wrong. */
#define FEW_RECORDS 16
/* Lines read at once from a file that cannot make us wait. */
#define BATCH	    64

/*
 * The time that a log has reached at its start. It is more than any window after
 * NO_ID_MS, so the records above the first ID are never held. Neither value overflows
 * when it is subtracted from a real time.
 */
#define START_MS (INT64_MIN / 4)

struct block {
	size_t size, used;
	/* Its records, and one more while a draft is written to it. */
	size_t users;
	char bytes[] __attribute__((__aligned__(__alignof__(struct record))));
};

size_t sorter_memory;

/* The children of index i are at 2i + 1 and 2i + 2. */
void heap_push(struct heap *heap, struct record *record)
{
	size_t at = heap->count++;

	if (heap->count > heap->capacity) {
		heap->capacity = 2 * heap->count;
		heap->records = resize(heap->records, heap->capacity,
				       sizeof(struct record *));
	}
	while (at && record_is_before(record, heap->records[(at - 1) / 2])) {
		heap->records[at] = heap->records[(at - 1) / 2];
		at = (at - 1) / 2;
	}
	heap->records[at] = record;
}

void heap_replace_top(struct heap *heap, struct record *record)
{
	struct record **records = heap->records;
	size_t at = 0;

	if (!record)
		record = records[--heap->count];
	for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
		if (child + 1 < heap->count)
			child += record_is_before(records[child + 1],
						  records[child]);
		if (!record_is_before(records[child], record))
			break;
		records[at] = records[child];
		at = child;
	}
	records[at] = record;
}

static inline void put_block(struct block *block)
{
	if (!block || --block->users)
		return;
	sorter_memory -= block->size;
	free(block);
}

static inline size_t record_size(size_t length)
{
	return roundup(sizeof(struct record) + length, _Alignof(struct record));
}

/* Move the @draft to a new block, in which its record may take @size bytes. */
static NOINLINE struct record *change_block(const struct sorter *sorter,
					    struct draft *draft, size_t size)
{
	struct block *block;

	/* With room to spare, a growing record is not copied again for each line. */
	size = MAX(BLOCK_SIZE, size + size / 4);
	block = resize(NULL, 1, sizeof(*block) + size);
	*block = (struct block){ .size = size, .users = 1 };
	if (draft->record)
		memcpy(block->bytes, draft->record,
		       sizeof(*draft->record) + draft->record->length);
	put_block(draft->block);
	draft->block = block;
	sorter_memory += size;
	if (sorter_memory > HELD_LIMIT_MIB * MIB)
		die("%s: line %" PRIu64
		    ": the records within the window pass the limit of %d MiB; give a shorter --window",
		    log_name(&sorter->log), sorter->entry.line, HELD_LIMIT_MIB);
	return (struct record *)block->bytes;
}

/* Returns where the @draft's record lies, with room for @length bytes of text. */
static inline struct record *reserve(const struct sorter *sorter,
				     struct draft *draft, size_t length)
{
	struct block *block = draft->block;

	if (!block || record_size(length) > block->size - block->used)
		return change_block(sorter, draft, record_size(length));
	return (struct record *)(block->bytes + block->used);
}

void sorter_open(struct sorter *sorter, const char *path, uint32_t file,
		 const struct sorting *sorting)
{
	*sorter = (struct sorter){
		.sorting = sorting,
		.file = file,
		.entry.id = &sorter->id,
		.draft_floor_ms = INT64_MAX,
		.rank.unix_ms = NO_ID_MS,
		.reached_ms = START_MS,
	};
	log_open(&sorter->log, path, &sorting->selector);
}

void sorter_close(struct sorter *sorter)
{
	log_close(&sorter->log);
	for (unsigned int i = 0; i < sorter->draft_count; i++)
		put_block(sorter->drafts[i].block);
	free(sorter->drafts);
	free(sorter->strays.records);
}

static NOINLINE void report_late(struct sorter *sorter,
				 const struct draft *draft)
{
	char behind[DURATION_TEXT_SIZE], window[DURATION_TEXT_SIZE];

	if (sorter->late)
		return;
	sorter->late = true;
	format_duration(window, sorter->sorting->window_ms);
	if (draft->behind_ms > sorter->sorting->window_ms)
		complain("%s: line %" PRIu64
			 " is late: its ID is %s before that of line %" PRIu64
			 ", and --window is %s",
			 log_name(&sorter->log), draft->record->line,
			 format_duration(behind, draft->behind_ms),
			 draft->behind_line, window);
	else
		complain(
			"%s: line %" PRIu64
			" is late: later records were printed before it was read, and --window is %s",
			log_name(&sorter->log), draft->record->line, window);
}

static inline bool is_wanted(const struct draft *draft)
{
	return draft->record && draft->in_range && draft->has_mention;
}

static inline void check_lateness(struct sorter *sorter,
				  const struct draft *draft)
{
	const struct sorting *sorting = sorter->sorting;

	if (draft->has_id &&
	    (draft->behind_ms > sorting->window_ms ||
	     draft->record->rank.unix_ms < sorting->printed_ms))
		report_late(sorter, draft);
}

/* End the @draft's record, and hold it if it is wanted. */
static __always_inline void finish_draft(struct sorter *sorter,
					 struct draft *draft)
{
	struct record *record = draft->record;

	if (is_wanted(draft)) {
		check_lateness(sorter, draft);
		record->block = draft->block;
		record->block->used += record_size(record->length);
		record->block->users++;
		if (sorter->first && record_is_before(record, sorter->last)) {
			heap_push(&sorter->strays, record);
		} else {
			*(sorter->first ? &sorter->last->next :
					  &sorter->first) = record;
			sorter->last = record;
		}
	}
	draft->record = NULL;
}

/*
 * Take in the own ID of the record that starts at @entry. The log has reached a time
 * once two IDs in a row have. If one were enough, a single ID from a clock that is ahead
 * would release all that is held, and make every record after it late.
 */
static inline void advance(struct sorter *sorter, const struct entry *entry)
{
	int64_t window_ms = sorter->sorting->window_ms;
	int64_t unix_ms = entry->rank.unix_ms;
	int64_t both_ms = MIN(unix_ms, sorter->rank.unix_ms);

	sorter->since_leap = both_ms - sorter->reached_ms > window_ms ?
				     1 :
				     sorter->since_leap + 1;
	if (both_ms >= sorter->reached_ms ||
	    (sorter->reached_ms - unix_ms > window_ms &&
	     sorter->since_leap <= FEW_RECORDS)) {
		sorter->reached_ms = MAX(both_ms, START_MS);
		sorter->reached_line = both_ms == unix_ms ? entry->line :
							    sorter->rank_line;
	}
	sorter->rank = entry->rank;
	sorter->rank_line = entry->line;
}

/*
 * A record of a followed log is held for the window from when it was read, whatever
 * its ID says, since its writer's clock may be ahead of ours or behind it. Only for what
 * was in the log at the start does the ID tell how much of the window has passed.
 */
static NOINLINE int64_t due_time(const struct sorter *sorter)
{
	int64_t window_ms = sorter->sorting->window_ms;
	int64_t age_ms = sorter->read_unix_ms - sorter->rank.unix_ms;

	if (sorter->caught_up || age_ms < 0)
		age_ms = 0;
	return age_ms > window_ms ? 0 :
				    sorter->read_ms + window_ms + 1 - age_ms;
}

static inline bool is_in_range(const struct sorting *sorting, int64_t unix_ms)
{
	if (unix_ms == NO_ID_MS && sorting->until_ms != INT64_MAX)
		return false;
	return unix_ms >= sorting->since_ms && unix_ms < sorting->until_ms;
}

/*
 * Begin a record with the current entry. In a followed log, that may also be a further
 * line of a record that has been printed. It is then due at once.
 */
static __always_inline struct record *begin_draft(struct sorter *sorter,
						  struct draft *draft)
{
	const struct sorting *sorting = sorter->sorting;
	const struct entry *entry = &sorter->entry;
	struct record *record = reserve(sorter, draft, entry->raw_length + 1);

	draft->has_id = entry->kind == ENTRY_ID;
	if (draft->has_id) {
		draft->behind_ms = sorter->reached_ms - entry->rank.unix_ms;
		draft->behind_line = sorter->reached_line;
		advance(sorter, entry);
	}
	record->due_ms = 0;
	if (entry->starts || !draft->last_line) {
		draft->in_range = is_in_range(sorting, sorter->rank.unix_ms);
		draft->has_mention = !sorting->mention;
		if (sorting->selector.live)
			record->due_ms = due_time(sorter);
	}
	record->rank = sorter->rank;
	record->file = sorter->file;
	record->line = entry->line;
	record->length = 0;
	record->next = NULL;
	return record;
}

static NOINLINE void add_drafts(struct sorter *sorter, unsigned int count)
{
	sorter->drafts = resize(sorter->drafts, count, sizeof(*sorter->drafts));
	while (sorter->draft_count < count)
		sorter->drafts[sorter->draft_count++] = (struct draft){ 0 };
}

/* Add the current entry to its source's draft. */
static __always_inline void add_entry(struct sorter *sorter)
{
	const struct entry *entry = &sorter->entry;
	struct record *record;
	struct draft *draft;

	if (entry->source >= sorter->draft_count)
		add_drafts(sorter, entry->source + 1);
	draft = &sorter->drafts[entry->source];
	if (entry->starts)
		finish_draft(sorter, draft);
	record = draft->record;
	if (!record)
		record = begin_draft(sorter, draft);
	else if (record->length + entry->raw_length < RECORD_LIMIT)
		record = reserve(sorter, draft,
				 record->length + entry->raw_length + 1);
	else
		die("%s: the record at line %" PRIu64
		    " is longer than the limit of 64 MiB",
		    log_name(&sorter->log), record->line);

	*(char *)mempcpy(record->text + record->length, entry->raw,
			 entry->raw_length) = '\n';
	record->length += entry->raw_length + 1;
	draft->record = record;
	draft->last_line = sorter->log.lines.number;
	if (!draft->has_mention)
		draft->has_mention = mention_is_in(sorter->sorting->mention,
						   entry);
	sorter->draft_floor_ms = MIN(sorter->draft_floor_ms,
				     record->rank.unix_ms);
}

static NOINLINE void stop_reading(struct sorter *sorter)
{
	sorter->drained = sorter->log.lines.input.waiting;
	sorter->caught_up = true;
	sorter->ended = !sorter->drained;
	for (unsigned int i = 0; sorter->ended && i < sorter->draft_count; i++)
		finish_draft(sorter, &sorter->drafts[i]);
}

static inline bool read_entry(struct sorter *sorter)
{
	if (sorter->ended || sorter->drained)
		return false;
	if (!log_next(&sorter->log, &sorter->entry)) {
		stop_reading(sorter);
		return false;
	}
	if (sorter->entry.kind == ENTRY_BAD)
		log_warn(&sorter->log, &sorter->entry);
	return true;
}

static void read_clocks(struct sorter *sorter)
{
	if (!sorter->sorting->selector.live)
		return;
	sorter->read_ms = clock_ms(CLOCK_MONOTONIC);
	if (!sorter->caught_up)
		sorter->read_unix_ms = clock_ms(CLOCK_REALTIME);
}

/*
 * The merger takes the lines above the first ID one by one, as they may hold a table's
 * header. But lines must be grouped into records if they come from several sources, or
 * if --id is to choose among them.
 */
static bool is_leading(const struct sorter *sorter)
{
	const struct selector *selector = &sorter->sorting->selector;

	return sorter->entry.kind != ENTRY_ID && !sorter->entry.source &&
	       (!sorter->sorting->mention || selector->field ||
		format_is_table(selector->format));
}

const struct entry *sorter_next_leading(struct sorter *sorter)
{
	if (sorter->begun || !read_entry(sorter))
		return NULL;
	if (is_leading(sorter))
		return &sorter->entry;
	sorter->begun = true;
	read_clocks(sorter);
	add_entry(sorter);
	return NULL;
}

/* A stray sorts before the list's last record, so the list is the last to empty. */
static inline struct record *lowest_finished(const struct sorter *sorter)
{
	const struct heap *strays = &sorter->strays;

	if (strays->count &&
	    record_is_before(strays->records[0], sorter->first))
		return strays->records[0];
	return sorter->first;
}

/* The lowest of @record, which may be NULL, and the wanted drafts. Sets @peeked. */
static NOINLINE struct record *lowest_with_drafts(struct sorter *sorter,
						  struct record *record)
{
	sorter->draft_floor_ms = INT64_MAX;
	for (unsigned int i = 0; i < sorter->draft_count; i++) {
		struct draft *draft = &sorter->drafts[i];

		if (!is_wanted(draft))
			continue;
		sorter->draft_floor_ms = MIN(sorter->draft_floor_ms,
					     draft->record->rank.unix_ms);
		if (!record || record_is_before(draft->record, record)) {
			record = draft->record;
			sorter->peeked = draft;
		}
	}
	return record;
}

/* Returns false if the log has no more for now. */
static bool read_batch(struct sorter *sorter)
{
	int count = input_is_regular(&sorter->log.lines.input) ? BATCH : 1;

	read_clocks(sorter);
	while (count--) {
		if (!read_entry(sorter))
			return false;
		add_entry(sorter);
	}
	return true;
}

struct record *sorter_peek(struct sorter *sorter)
{
	int64_t window_ms = sorter->sorting->window_ms;

	do {
		struct record *record = lowest_finished(sorter);

		sorter->peeked = NULL;
		if (!record ||
		    sorter->reached_ms - record->rank.unix_ms <= window_ms)
			continue;
		if (record->rank.unix_ms < sorter->draft_floor_ms)
			return record;
		/* A quiet source's last record is whole once no line can reach it. */
		record = lowest_with_drafts(sorter, record);
		if (!sorter->peeked ||
		    sorter->peeked->last_line + RECORD_REACH <=
			    sorter->log.lines.number)
			return record;
	} while (read_batch(sorter));

	sorter->peeked = NULL;
	return lowest_with_drafts(sorter, lowest_finished(sorter));
}

void sorter_pop(struct sorter *sorter, struct record *record)
{
	if (sorter->peeked) {
		check_lateness(sorter, sorter->peeked);
		sorter->peeked->record = NULL;
		return;
	}
	if (record == sorter->first) {
		sorter->first = record->next;
		/* The next records lie right behind this one, and have left the cache. */
		for (size_t ahead = 512; ahead <= 640; ahead += 64)
			__builtin_prefetch((char *)record + ahead);
	} else {
		heap_replace_top(&sorter->strays, NULL);
	}
	put_block(record->block);
}
