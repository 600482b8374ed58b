/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The one judge of order and uniqueness, shared by processes and threads.
 *
 * Each caller has an caller, to which it alone appends the IDs it gets, with
 * their random bits removed. Before a call it looks up the newest ID that any
 * finished call has entered; the IDs of its own call must sort after that. No
 * lock and no system call lies between the two, which would hide a race. At
 * the end, an audit sorts all entries and looks for an ID given twice.
 *
 * A reset gives up both promises, so it starts a new era. IDs are compared only
 * within an era, and those of a call that overlaps a reset not at all.
 */
#ifndef UUID7_SELFTESTS_CHECKER_H
#define UUID7_SELFTESTS_CHECKER_H

#include "ids.h"

#define CHECKER_CALLERS 16

enum order {
	HOST_ORDER,
	/* Its callers all use one open file. */
	FILE_ORDER,
	SNOWFLAKE_ORDER,
	ORDERS,
};

struct order_checker;

/* A call in progress, and what its IDs will be held to. */
struct call {
	struct order_checker *checker;
	int caller;
	enum order order;
	uint32_t era;
	struct id after;
	uint64_t floor;
	int64_t ceiling_ms;
};

struct order_checker *checker_new(void);
/* The checker in a file, which the first to open it creates. */
struct order_checker *checker_open(const char *path);

struct call call_begin(struct order_checker *checker, int caller,
		       enum order order);
/* Enters the call's @count records; dies if one breaks a promise. */
void call_end(struct call *call, int format, const void *records, long count);
/* Whether the caller is so full that its owner should slow down. */
bool checker_is_filling(const struct order_checker *checker, int caller);

/* From now on, every 128-bit ID must have a turn after @id's. */
void checker_set_floor(struct order_checker *checker, struct id id);
/* From now on, none may be dated after @ms; 0 lifts that. */
void checker_set_ceiling(struct order_checker *checker, int64_t ms);
/* To be called before a reset, and again after it. */
void checker_mark_reset(struct order_checker *checker);

/* Dies if an ID was given twice. Frees the checker; returns the count of IDs. */
uint64_t checker_audit(struct order_checker *checker);

#endif /* UUID7_SELFTESTS_CHECKER_H */
