// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The judge of order and uniqueness; see ledger.h. */
#include <stdlib.h>
#include <sys/mman.h>

#include "ledger.h"

#define ACCOUNT_RUNS (1 << 19)

/* IDs with one turn and consecutive counts. Never changed once published. */
struct run {
	uint64_t turn;
	uint16_t first, last;
	uint16_t era;
	bool snowflakes;
};

struct account {
	/* For each order, 1 + the index of the last run of a finished call. */
	atomic_uint newest[ORDERS];
	uint32_t used;
	struct run runs[ACCOUNT_RUNS];
};

struct ledger {
	atomic_uint era; /* odd during a reset */
	atomic_uint accounts_used; /* a bit for each */
	atomic_ullong floor;
	atomic_llong ceiling_ms;
	struct account accounts[LEDGER_ACCOUNTS];
};

struct ledger *ledger_new(void)
{
	return map_shared(sizeof(struct ledger));
}

struct ledger *ledger_open(const char *path)
{
	return map_file(path, sizeof(struct ledger));
}

static uint32_t era_of(struct ledger *ledger, enum order order)
{
	return order == SNOWFLAKE_ORDER ? 0 : ledger->era;
}

struct call call_begin(struct ledger *ledger, int account, enum order order)
{
	struct call call = {
		.ledger = ledger,
		.account = account,
		.order = order,
		.era = era_of(ledger, order),
	};
	uint32_t others = ledger->accounts_used;

	if (order != SNOWFLAKE_ORDER) {
		call.floor = ledger->floor;
		call.ceiling_ms = ledger->ceiling_ms;
	}
	for (; others; others &= others - 1) {
		struct account *other = &ledger->accounts[ffs(others) - 1];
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
		die("account %d, order %d: %jx.%x follows %jx.%x",
		    call->account, call->order, (uintmax_t)id.turn, id.count,
		    (uintmax_t)after.turn, after.count);
	if (call->floor && id.turn <= call->floor)
		die("account %d, order %d: turn %jx is not above the floor %jx",
		    call->account, call->order, (uintmax_t)id.turn,
		    (uintmax_t)call->floor);
	if (call->ceiling_ms && id_ms(id) > call->ceiling_ms)
		die("account %d, order %d: an ID is %jd ms too far ahead",
		    call->account, call->order,
		    (intmax_t)(id_ms(id) - call->ceiling_ms));
}

static struct run *open_run(const struct call *call, struct id id)
{
	struct account *account = &call->ledger->accounts[call->account];

	require(account->used < ACCOUNT_RUNS);
	account->runs[account->used] = (struct run){
		.turn = id.turn,
		.first = id.count,
		.era = call->era,
		.snowflakes = call->order == SNOWFLAKE_ORDER,
	};
	return &account->runs[account->used++];
}

void call_end(struct call *call, int format, const void *records, long count)
{
	struct ledger *ledger = call->ledger;
	struct account *account = &ledger->accounts[call->account];
	struct id id, after = call->after;
	const char *at = records;
	struct run *run = NULL;

	if (count <= 0)
		die("account %d: a call for format %d gave %ld (%s)",
		    call->account, format, count, strerror(-count));
	if (call->era & 1 || call->era != era_of(ledger, call->order))
		return;
	if (call->ceiling_ms != ledger->ceiling_ms)
		call->ceiling_ms = 0;
	for (; count--; after = id) {
		at += decode(format, at, &id);
		judge(call, id, after);
		if (!run || id.turn != run->turn || id.count != run->last + 1U)
			run = open_run(call, id);
		run->last = id.count;
	}
	if (!(ledger->accounts_used & 1U << call->account))
		ledger->accounts_used |= 1U << call->account;
	account->newest[call->order] = account->used;
}

bool ledger_is_filling(const struct ledger *ledger, int account)
{
	return ledger->accounts[account].used > ACCOUNT_RUNS / 2;
}

void ledger_set_floor(struct ledger *ledger, struct id id)
{
	ledger->floor = id.turn;
}

void ledger_set_ceiling(struct ledger *ledger, int64_t ms)
{
	ledger->ceiling_ms = ms;
}

void ledger_mark_reset(struct ledger *ledger)
{
	ledger->era++;
	ledger->floor = 0;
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

uint64_t ledger_audit(struct ledger *ledger)
{
	struct run *runs =
		malloc(sizeof(*runs) * ACCOUNT_RUNS * LEDGER_ACCOUNTS);
	uint64_t ids = 0;
	size_t count = 0;

	require(runs);
	for (int i = 0; i < LEDGER_ACCOUNTS; i++) {
		const struct account *account = &ledger->accounts[i];

		memcpy(runs + count, account->runs,
		       account->used * sizeof(*runs));
		count += account->used;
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
	munmap(ledger, sizeof(*ledger));
	return ids;
}
