/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one judge of order and uniqueness, shared by processes and threads.
 *
 * Each caller has an account, to which it alone appends the IDs it gets, with
 * their random bits removed. Before a call it looks up the newest ID that any
 * finished call has entered; the IDs of its own call must sort after that. No
 * lock and no system call lies between the two, which would hide a race. At
 * the end, an audit sorts all entries and looks for an ID given twice.
 *
 * A reset gives up both promises, so it starts a new era. IDs are compared only
 * within an era, and those of a call that overlaps a reset not at all.
 */
#ifndef UUID7_SELFTESTS_LEDGER_H
#define UUID7_SELFTESTS_LEDGER_H

#include "ids.h"

#define LEDGER_ACCOUNTS 16

enum order {
	HOST_ORDER,
	/* Its accounts all use one open file. */
	FILE_ORDER,
	SNOWFLAKE_ORDER,
	ORDERS,
};

struct ledger;

/* A call in progress, and what its IDs will be held to. */
struct call {
	struct ledger *ledger;
	int account;
	enum order order;
	uint32_t era;
	struct id after;
	uint64_t floor;
	int64_t ceiling_ms;
};

struct ledger *ledger_new(void);
/* The ledger in a file, which the first to open it creates. */
struct ledger *ledger_open(const char *path);

struct call call_begin(struct ledger *ledger, int account, enum order order);
/* Enters the call's @count records; dies if one breaks a promise. */
void call_end(struct call *call, int format, const void *records, long count);
/* Whether the account is so full that its owner should slow down. */
bool ledger_is_filling(const struct ledger *ledger, int account);

/* From now on, every 128-bit ID must have a turn after @id's. */
void ledger_set_floor(struct ledger *ledger, struct id id);
/* From now on, none may be dated after @ms; 0 lifts that. */
void ledger_set_ceiling(struct ledger *ledger, int64_t ms);
/* To be called before a reset, and again after it. */
void ledger_mark_reset(struct ledger *ledger);

/* Dies if an ID was given twice. Frees the ledger; returns the count of IDs. */
uint64_t ledger_audit(struct ledger *ledger);

#endif /* UUID7_SELFTESTS_LEDGER_H */
