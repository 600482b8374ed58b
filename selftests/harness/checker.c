// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The order checker; see checker.h. */
#include <stdlib.h>
#include <sys/mman.h>

#include "checker.h"

#define HISTORY_RANGES (1 << 19)

/*
 * Consecutive IDs of one call. A request gives one turn with consecutive counts,
 * and a fill in a window gives consecutive turns with one count. A range never
 * changes once its call has ended.
 */
struct range {
	uint64_t first_turn, last_turn;
	uint16_t first_count, last_count;
	uint16_t era;
	bool snowflakes;
};

/* All the IDs of one caller, who is the only one to write here. */
struct history {
	/* For each order, how many ranges were used when its last call ended. */
	atomic_uint newest[ORDERS];
	uint32_t used;
	struct range ranges[HISTORY_RANGES];
};

struct order_checker {
	atomic_uint era; /* odd during a reset */
	atomic_uint callers_seen; /* a bit for each */
	atomic_ullong floor;
	atomic_llong ceiling_ms;
	struct history histories[CHECKER_CALLERS];
};

struct order_checker *checker_new(void)
{
	return map_shared(sizeof(struct order_checker));
}

struct order_checker *checker_open(const char *path)
{
	return map_file(path, sizeof(struct order_checker));
}

static uint32_t era_of(struct order_checker *checker, enum order order)
{
	return order == SNOWFLAKE_ORDER ? 0 : checker->era;
}

struct call call_begin(struct order_checker *checker, int caller,
		       enum order order)
{
	struct call call = {
		.checker = checker,
		.caller = caller,
		.order = order,
		.era = era_of(checker, order),
	};
	uint32_t others = checker->callers_seen;

	if (order != SNOWFLAKE_ORDER) {
		call.floor = checker->floor;
		call.ceiling_ms = checker->ceiling_ms;
	}
	for (; others; others &= others - 1) {
		struct history *other = &checker->histories[ffs(others) - 1];
		/* Pairs with the store in call_end(), so the range is complete. */
		uint32_t newest = other->newest[order];
		const struct range *range =
			&other->ranges[newest ? newest - 1 : 0];
		struct id id = { .turn = range->last_turn,
				 .count = range->last_count };

		if (newest && range->era == call.era &&
		    id_before(call.after, id))
			call.after = id;
	}
	return call;
}

/* Dies unless @id sorts after @after, and between the floor and the ceiling. */
static void check_id(const struct call *call, struct id id, struct id after)
{
	if (!id_before(after, id))
		die("caller %d, order %d: %jx.%x follows %jx.%x", call->caller,
		    call->order, (uintmax_t)id.turn, id.count,
		    (uintmax_t)after.turn, after.count);
	if (call->floor && id.turn <= call->floor)
		die("caller %d, order %d: turn %jx is not above the floor %jx",
		    call->caller, call->order, (uintmax_t)id.turn,
		    (uintmax_t)call->floor);
	if (call->ceiling_ms && id_ms(id) > call->ceiling_ms)
		die("caller %d, order %d: an ID is %jd ms too far ahead",
		    call->caller, call->order,
		    (intmax_t)(id_ms(id) - call->ceiling_ms));
}

/* Appends a range that holds only @id to the caller's history. */
static struct range *add_range(const struct call *call, struct id id)
{
	struct history *history = &call->checker->histories[call->caller];

	require(history->used < HISTORY_RANGES);
	history->ranges[history->used] = (struct range){
		.first_turn = id.turn,
		.last_turn = id.turn,
		.first_count = id.count,
		.last_count = id.count,
		.era = call->era,
		.snowflakes = call->order == SNOWFLAKE_ORDER,
	};
	return &history->ranges[history->used++];
}

/* Adds @id to @range if it is the next ID of that range. */
static bool extend_range(struct range *range, struct id id)
{
	if (id.turn == range->first_turn && id.count == range->last_count + 1U)
		range->last_count++;
	else if (id.turn == range->last_turn + 1 &&
		 id.count == range->first_count &&
		 id.count == range->last_count)
		range->last_turn++;
	else
		return false;
	return true;
}

void call_end(struct call *call, int format, const void *records, long count)
{
	struct order_checker *checker = call->checker;
	struct history *history = &checker->histories[call->caller];
	struct id id, after = call->after;
	const char *at = records;
	struct range *range = NULL;

	if (count <= 0)
		die("caller %d: a call for format %d gave %ld (%s)",
		    call->caller, format, count, strerror(-count));
	if (call->era & 1 || call->era != era_of(checker, call->order))
		return;
	/* If the ceiling moved during the call, neither value applies to it. */
	if (call->ceiling_ms != checker->ceiling_ms)
		call->ceiling_ms = 0;
	for (; count--; after = id) {
		at += decode(format, at, &id);
		check_id(call, id, after);
		if (!range || !extend_range(range, id))
			range = add_range(call, id);
	}
	if (!(checker->callers_seen & 1U << call->caller))
		checker->callers_seen |= 1U << call->caller;
	history->newest[call->order] = history->used;
}

bool checker_is_filling(const struct order_checker *checker, int caller)
{
	return checker->histories[caller].used > HISTORY_RANGES / 2;
}

void checker_set_floor(struct order_checker *checker, struct id id)
{
	checker->floor = id.turn;
}

void checker_set_ceiling(struct order_checker *checker, int64_t ms)
{
	checker->ceiling_ms = ms;
}

void checker_mark_reset(struct order_checker *checker)
{
	checker->era++;
	checker->floor = 0;
}

/* Only IDs of the same kind and era have to differ. */
static int compare_eras(const struct range *a, const struct range *b)
{
	return a->snowflakes - b->snowflakes ?: a->era - b->era;
}

static int compare_ranges(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	if (compare_eras(a, b))
		return compare_eras(a, b);
	if (a->first_turn != b->first_turn)
		return a->first_turn < b->first_turn ? -1 : 1;
	return a->first_count - b->first_count;
}

/* Dies if @range shares an ID with one of the sorted ranges that follow it. */
static void check_unique(const struct range *range, const struct range *end)
{
	for (const struct range *later = range + 1; later < end; later++) {
		if (compare_eras(range, later) ||
		    later->first_turn > range->last_turn)
			return;
		if (later->first_count <= range->last_count &&
		    later->last_count >= range->first_count)
			die("%jx.%x was given twice",
			    (uintmax_t)later->first_turn,
			    MAX(range->first_count, later->first_count));
		/* The other ranges of this turn start at even higher counts. */
		if (range->first_turn == range->last_turn)
			return;
	}
}

uint64_t checker_audit(struct order_checker *checker)
{
	struct range *ranges =
		malloc(sizeof(*ranges) * HISTORY_RANGES * CHECKER_CALLERS);
	struct range *end = ranges;
	uint64_t ids = 0;

	require(ranges);
	for (int i = 0; i < CHECKER_CALLERS; i++) {
		const struct history *history = &checker->histories[i];

		memcpy(end, history->ranges, history->used * sizeof(*ranges));
		end += history->used;
	}
	qsort(ranges, end - ranges, sizeof(*ranges), compare_ranges);
	for (const struct range *range = ranges; range < end; range++) {
		check_unique(range, end);
		ids += (range->last_turn - range->first_turn + 1) *
		       (range->last_count - range->first_count + 1);
	}
	free(ranges);
	munmap(checker, sizeof(*checker));
	return ids;
}
