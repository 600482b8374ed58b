/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The order checker, which tests the promises of order and uniqueness across
 * processes and threads. A caller wraps each call for IDs like this:
 *
 *	struct call call = call_begin(checker, caller, HOST_ORDER);
 *	uuid7_fill(ids, count);
 *	call_end(&call, UUID7_FORMAT_RAW, ids, count);
 *
 * call_begin() notes the newest ID of any call that has ended. call_end() dies
 * unless the new IDs sort after that one, and appends them, without their random
 * bits, to the caller's own history. Neither takes a lock or makes a system
 * call, since the delay or the barrier would hide a race. At the end of a test,
 * checker_audit() looks through all histories for an ID that was given twice.
 *
 * A reset of the module gives up both promises, so it starts a new era. IDs are
 * compared only within an era, and those of a call that overlaps a reset are
 * not compared at all.
 */
#ifndef UUID7_SELFTESTS_CHECKER_H
#define UUID7_SELFTESTS_CHECKER_H

#include "ids.h"

/* Callers are numbered from 0. Only one thread at a time may use a number. */
#define CHECKER_CALLERS 16

enum order {
	HOST_ORDER,
	/* All calls in this order must use the same open file. */
	FILE_ORDER,
	SNOWFLAKE_ORDER,
	ORDERS,
};

struct order_checker;

/* A call in progress, and the bounds within which its IDs must lie. */
struct call {
	struct order_checker *checker;
	int caller;
	enum order order;
	uint32_t era;
	struct id after;
	uint64_t floor;
	int64_t ceiling_ms;
};

/* A new checker, in memory that children share. */
struct order_checker *checker_new(void);
/* A checker in a file, for programs that share no parent. */
struct order_checker *checker_open(const char *path);

struct call call_begin(struct order_checker *checker, int caller,
		       enum order order);
/* Records the call's @count records; dies if one breaks a promise. */
void call_end(struct call *call, int format, const void *records, long count);
/* Whether the caller's history is half full, so that it should slow down. */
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
