// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The judge of order and uniqueness; see checker.h. */
#include <stdlib.h>
#include <sys/mman.h>

#include "checker.h"

#define HISTORY_RUNS (1 << 19)

/* IDs with one turn and consecutive counts. Never changed once published. */
struct run {
	uint64_t turn;
	uint16_t first, last;
	uint16_t era;
	bool snowflakes;
};

struct history {
	/* For each order, 1 + the index of the last run of a finished call. */
	atomic_uint newest[ORDERS];
	uint32_t used;
	struct run runs[HISTORY_RUNS];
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
		/* Pairs with the store in call_end(), which follows the run's. */
		uint32_t newest = other->newest[order];
		const struct run *run = &other->runs[newest ? newest - 1 : 0];
		struct id id = { .turn = run->turn, .count = run->last };

		if (newest && run->era == call.era && id_before(call.after, id))
			call.after = id;
	}
	return call;
}

static void judge(const struct call *call, struct id id, struct id after)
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

static struct run *open_run(const struct call *call, struct id id)
{
	struct history *history = &call->checker->histories[call->caller];

	require(history->used < HISTORY_RUNS);
	history->runs[history->used] = (struct run){
		.turn = id.turn,
		.first = id.count,
		.era = call->era,
		.snowflakes = call->order == SNOWFLAKE_ORDER,
	};
	return &history->runs[history->used++];
}

void call_end(struct call *call, int format, const void *records, long count)
{
	struct order_checker *checker = call->checker;
	struct history *history = &checker->histories[call->caller];
	struct id id, after = call->after;
	const char *at = records;
	struct run *run = NULL;

	if (count <= 0)
		die("caller %d: a call for format %d gave %ld (%s)",
		    call->caller, format, count, strerror(-count));
	if (call->era & 1 || call->era != era_of(checker, call->order))
		return;
	if (call->ceiling_ms != checker->ceiling_ms)
		call->ceiling_ms = 0;
	for (; count--; after = id) {
		at += decode(format, at, &id);
		judge(call, id, after);
		if (!run || id.turn != run->turn || id.count != run->last + 1U)
			run = open_run(call, id);
		run->last = id.count;
	}
	if (!(checker->callers_seen & 1U << call->caller))
		checker->callers_seen |= 1U << call->caller;
	history->newest[call->order] = history->used;
}

bool checker_is_filling(const struct order_checker *checker, int caller)
{
	return checker->histories[caller].used > HISTORY_RUNS / 2;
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

static int compare_turns(const struct run *a, const struct run *b)
{
	if (a->snowflakes != b->snowflakes)
		return a->snowflakes - b->snowflakes;
	if (a->era != b->era)
		return a->era - b->era;
	return (a->turn > b->turn) - (a->turn < b->turn);
}

static int compare_runs(const void *first, const void *second)
{
	const struct run *a = first, *b = second;

	return compare_turns(a, b) ?: a->first - b->first;
}

uint64_t checker_audit(struct order_checker *checker)
{
	struct run *runs =
		malloc(sizeof(*runs) * HISTORY_RUNS * CHECKER_CALLERS);
	uint64_t ids = 0;
	size_t count = 0;

	require(runs);
	for (int i = 0; i < CHECKER_CALLERS; i++) {
		const struct history *history = &checker->histories[i];

		memcpy(runs + count, history->runs,
		       history->used * sizeof(*runs));
		count += history->used;
	}
	qsort(runs, count, sizeof(*runs), compare_runs);
	for (struct run *run = runs; run < runs + count; run++) {
		if (run > runs && !compare_turns(run - 1, run) &&
		    run->first <= run[-1].last)
			die("%jx.%x was given twice", (uintmax_t)run->turn,
			    run->first);
		ids += run->last - run->first + 1;
	}
	free(runs);
	munmap(checker, sizeof(*checker));
	return ids;
}
