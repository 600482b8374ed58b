/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*-------------------------------------------------------------------------
 *
 * uuid7.c
 *	  The PostgreSQL extension: SQL functions on top of libuuid7.
 *
 * The uuid7--*.sql scripts declare the functions, and docs/databases.md
 * describes them.  A database may stay at any released SQL version, so a symbol
 * that one of those scripts names must never be removed or change its meaning.
 *
 * The library decides once in each process whether it uses the kernel module,
 * and a forked child inherits that decision.  So only a process that needs an ID
 * calls the library.  The postmaster never does, even if it preloads this file,
 * and a new session therefore finds a module that was loaded after the server.
 *
 * A signal does not interrupt a wait inside the library.  To let a query be
 * cancelled, we wait only briefly at a time, and check for interrupts between.
 *
 *-------------------------------------------------------------------------
 */
#include "postgres.h"

#include <limits.h>

#include "fmgr.h"
#include "miscadmin.h"
#include "storage/fd.h"
#include "storage/latch.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"
#include "utils/wait_event.h"

#include <uuid7.h>

PG_MODULE_MAGIC;

/* The longest that a wait goes without a check for interrupts. */
#define WAIT_SLICE_MS 10

#define DEFAULT_MAX_WAIT_MS 5000

#define NS_PER_MS 1000000

/* 2000-01-01 in unix milliseconds.  A TimestampTz counts microseconds from it. */
#define POSTGRES_EPOCH_MS \
	((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY * 1000)

StaticAssertDecl(sizeof(uuid7_t) == sizeof(pg_uuid_t), "a uuid is 16 bytes");

void _PG_init(void);

PG_FUNCTION_INFO_V1(pg_uuid7);
PG_FUNCTION_INFO_V1(pg_uuid7_at);
PG_FUNCTION_INFO_V1(pg_uuid7_after);
PG_FUNCTION_INFO_V1(pg_uuid7_timestamp);
PG_FUNCTION_INFO_V1(pg_uuid7_lower_bound);
PG_FUNCTION_INFO_V1(pg_uuid7_to_ulid);
PG_FUNCTION_INFO_V1(pg_uuid7_from_ulid);
PG_FUNCTION_INFO_V1(pg_uuid7_snowflake);
PG_FUNCTION_INFO_V1(pg_uuid7_snowflake_timestamp);
PG_FUNCTION_INFO_V1(pg_uuid7_snowflake_lower_bound);
PG_FUNCTION_INFO_V1(pg_uuid7_backend);
PG_FUNCTION_INFO_V1(pg_uuid7_encrypt);
PG_FUNCTION_INFO_V1(pg_uuid7_decrypt);
PG_FUNCTION_INFO_V1(pg_uuid7_refuse_timestamp);
PG_FUNCTION_INFO_V1(pg_uuid7_refuse_date);

/* The setting uuid7.require_module. */
static bool require_module = false;

/* The setting uuid7.max_wait, in milliseconds.  -1 is no limit. */
static int max_wait = DEFAULT_MAX_WAIT_MS;

/* The library's UUID7_BACKEND_* in this process, or 0 until it has chosen. */
static unsigned int backend = 0;

/* Why this process cannot use /dev/uuid7, as a negative errno, or 0. */
static int fallback_reason = 0;

static bool snowflake_is_open = false;

void
_PG_init(void)
{
	DefineCustomBoolVariable(
		"uuid7.require_module",
		"Refuses to make UUIDs without the uuid7 kernel module.", NULL,
		&require_module, false, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable(
		"uuid7.max_wait",
		"Sets the longest time that uuid7_after() waits for the clock.",
		"-1 means no limit.", &max_wait, DEFAULT_MAX_WAIT_MS, -1, INT_MAX,
		PGC_USERSET, GUC_UNIT_MS, NULL, NULL, NULL);
	MarkGUCPrefixReserved("uuid7");
}

/*
 * Raise an error if a call to the library failed.  "action" completes the
 * sentence "could not ...".
 */
static void
check(int rc, const char *action)
{
	int sqlstate = ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;

	if (likely(rc == 0))
		return;

	if (rc == -EMFILE || rc == -ENFILE)
		sqlstate = ERRCODE_INSUFFICIENT_RESOURCES;
	else if (rc == -ENOMEM)
		sqlstate = ERRCODE_OUT_OF_MEMORY;

	ereport(ERROR,
			(errcode(sqlstate),
			 errmsg("could not %s: %s", action, uuid7_strerror(rc)),
			 errhint("Run \"uuid7 status\" on the server's host, as the server's user.")));
}

/*
 * Tell the server that the library is about to open a descriptor and keep it.
 * The server budgets its descriptors, and would otherwise overrun the limit.
 */
static void
acquire_descriptor(void)
{
	if (!AcquireExternalFD())
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_RESOURCES),
				 errmsg("could not reserve a file descriptor for uuid7"),
				 errhint("Raise max_files_per_process.")));
}

/*
 * Have the library choose between the kernel module and its fallback, if this
 * process has not chosen yet.  Only the module needs a descriptor.
 */
static void
choose_backend(void)
{
	int rc;

	if (likely(backend != 0))
		return;

	acquire_descriptor();
	rc = uuid7_backend(&backend, &fallback_reason);
	if (backend != UUID7_BACKEND_DEVICE)
		ReleaseExternalFD();
	check(rc, "start uuid7");
}

/*
 * Get ready to make a UUID, and enforce uuid7.require_module.
 *
 * We check the setting ourselves.  The library's UUID7_REQUIRE_DEVICE would hold
 * for the life of the process, but the setting may change between statements.
 */
static void
prepare_host_order(void)
{
	choose_backend();
	if (require_module && backend != UUID7_BACKEND_DEVICE)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("uuid7.require_module is on, and this session cannot use the kernel module"),
				 errdetail("The cause is: %s.", uuid7_strerror(fallback_reason)),
				 errhint("Make /dev/uuid7 available and connect again, or turn the setting off.")));
}

/*
 * Return the unix millisecond that holds a time.  Infinity and -infinity give
 * values that are far outside the range of any ID, without overflowing.
 */
static int64
timestamp_to_unix_ms(TimestampTz timestamp)
{
	/* Division rounds towards zero, which is upwards for a time before 2000. */
	return timestamp / 1000 - (timestamp % 1000 < 0) + POSTGRES_EPOCH_MS;
}

/*
 * Return a time in unix microseconds, or raise an error if no UUID can carry it.
 */
static uint64_t
timestamp_to_unix_us(TimestampTz timestamp)
{
	int64 ms = timestamp_to_unix_ms(timestamp);

	if (ms < 0 || ms >= (int64) UUID7_TIME_LIMIT_MS)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("timestamp out of range for a version 7 UUID: \"%s\"",
						timestamptz_to_str(timestamp)),
				 errhint("A version 7 UUID holds a time from 1970 to 10889.")));
	return timestamp + POSTGRES_EPOCH_MS * 1000;
}

static TimestampTz
unix_ms_to_timestamp(uint64_t ms)
{
	return ((int64) ms - POSTGRES_EPOCH_MS) * 1000;
}

Datum
pg_uuid7(PG_FUNCTION_ARGS)
{
	uuid7_t *id = palloc(sizeof(*id));

	prepare_host_order();
	check(uuid7_next(id), "make a UUID");
	PG_RETURN_POINTER(id);
}

/*
 * uuid7(timestamptz): make a UUID for a given time.
 *
 * Consecutive calls for the same time give rising IDs, so that a backfill keeps
 * the order of its rows.  That rests on the last ID of this process, which is why
 * the function is declared PARALLEL RESTRICTED.
 */
Datum
pg_uuid7_at(PG_FUNCTION_ARGS)
{
	static uuid7_t last;
	uint64_t	   us = timestamp_to_unix_us(PG_GETARG_TIMESTAMPTZ(0));
	uuid7_t		  *id = palloc(sizeof(*id));

	check(uuid7_backfill_us(us, &last, id), "make a UUID");
	last = *id;
	PG_RETURN_POINTER(id);
}

static char *
uuid_to_cstring(const uuid7_t *id)
{
	return DatumGetCString(DirectFunctionCall1(uuid_out, PointerGetDatum(id)));
}

/*
 * uuid7_after(uuid): make a UUID that sorts after the given one.
 *
 * If that one is ahead of the clock, sleep on the latch until the clock passes it,
 * so that the wait can be cancelled and shows in pg_stat_activity.
 */
Datum
pg_uuid7_after(PG_FUNCTION_ARGS)
{
	const uuid7_t *seen = (uuid7_t *) PG_GETARG_POINTER(0);
	uuid7_t		  *id = palloc(sizeof(*id));
	int64		   waited_ms = 0;
	uint64_t	   wait_ns;
	int			   rc;

	prepare_host_order();

	while ((rc = uuid7_try_after(seen, id, &wait_ns)) == -ETIMEDOUT)
	{
		int64 wait_ms = (wait_ns - 1) / NS_PER_MS + 1;
		long  slice_ms = Min(wait_ms, WAIT_SLICE_MS);

		if (max_wait >= 0 && waited_ms + wait_ms > max_wait)
			ereport(ERROR,
					(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					 errmsg("UUID \"%s\" is too far ahead of this host's clock",
							uuid_to_cstring(seen)),
					 errdetail("The wait would be longer than uuid7.max_wait, which is %d ms.",
							   max_wait),
					 errhint("Check the clock of the host that made it, or raise the setting.")));

		if (WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH,
					  slice_ms, PG_WAIT_EXTENSION) &
			WL_TIMEOUT)
			waited_ms += slice_ms;
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}

	if (rc == -ENOMSG)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("not a version 7 UUID: \"%s\"", uuid_to_cstring(seen)),
				 errhint("Other versions do not sort by time. Call uuid7() instead.")));
	check(rc, "make a UUID");
	PG_RETURN_POINTER(id);
}

Datum
pg_uuid7_timestamp(PG_FUNCTION_ARGS)
{
	uint64_t ms;

	if (uuid7_time((uuid7_t *) PG_GETARG_POINTER(0), 0, &ms) != 0)
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(unix_ms_to_timestamp(ms));
}

Datum
pg_uuid7_lower_bound(PG_FUNCTION_ARGS)
{
	uint64_t ms = timestamp_to_unix_us(PG_GETARG_TIMESTAMPTZ(0)) / 1000;
	uuid7_t *lowest = palloc(sizeof(*lowest));
	uuid7_t	 highest;

	check(uuid7_bounds(ms, ms + 1, 0, lowest, &highest), "find a bound");
	PG_RETURN_POINTER(lowest);
}

Datum
pg_uuid7_to_ulid(PG_FUNCTION_ARGS)
{
	const uuid7_t *id = (uuid7_t *) PG_GETARG_POINTER(0);
	char		   ulid[UUID7_SIZE_ULID];

	check(uuid7_format(id, UUID7_FORMAT_ULID, ulid, sizeof(ulid)),
		  "spell a ULID");
	PG_RETURN_TEXT_P(cstring_to_text(ulid));
}

Datum
pg_uuid7_from_ulid(PG_FUNCTION_ARGS)
{
	char	*ulid = text_to_cstring(PG_GETARG_TEXT_PP(0));
	uuid7_t *id = palloc(sizeof(*id));

	if (uuid7_parse(ulid, strlen(ulid), id) != 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				 errmsg("invalid input syntax for a ULID: \"%s\"", ulid),
				 errhint("A ULID is 26 digits and letters other than U, and starts with 0 to 7.")));
	PG_RETURN_POINTER(id);
}

/*
 * uuid7_snowflake(): take a Snowflake from the kernel module.
 *
 * The first call asks for no IDs, which only opens the device.  That tells us
 * whether the library now holds a descriptor, even if the request then fails.
 */
Datum
pg_uuid7_snowflake(PG_FUNCTION_ARGS)
{
	uint64_t id;
	int		 rc;

	if (!snowflake_is_open)
	{
		acquire_descriptor();
		rc = uuid7_snowflake(&id, 0, 0);
		if (rc != 0)
			ReleaseExternalFD();
		check(rc, "open /dev/snowflake");
		snowflake_is_open = true;
	}

	while ((rc = uuid7_snowflake(&id, 1, WAIT_SLICE_MS)) == -ETIMEDOUT)
		CHECK_FOR_INTERRUPTS();
	check(rc, "get a Snowflake");

	if (id > PG_INT64_MAX)
		ereport(ERROR,
				(errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				 errmsg("Snowflake %llu is out of range for type bigint",
						(unsigned long long) id),
				 errhint("Grant the host a layout of at most 63 bits.")));
	PG_RETURN_INT64((int64) id);
}

static struct uuid7_layout
parse_layout(const char *name)
{
	struct uuid7_layout layout;
	const char		   *why;

	if (uuid7_layout_parse(name, strlen(name), &layout, &why) != 0)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("invalid Snowflake layout \"%s\": %s", name, why),
				 errhint("\"uuid7 status\" shows the layout of a host's Snowflakes.")));
	return layout;
}

Datum
pg_uuid7_snowflake_timestamp(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(0);
	char *name = text_to_cstring(PG_GETARG_TEXT_PP(1));

	struct uuid7_layout			  layout = parse_layout(name);
	struct uuid7_snowflake_fields fields;

	if (id < 0 || uuid7_snowflake_decode(&layout, id, &fields) != 0)
		ereport(ERROR,
				(errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				 errmsg("Snowflake %lld is out of range for layout \"%s\"",
						(long long) id, name),
				 errhint("A Snowflake is not negative, and has no more bits than its layout.")));

	if (fields.unix_ms >= END_TIMESTAMP / 1000 + POSTGRES_EPOCH_MS)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("timestamp out of range for Snowflake %lld",
						(long long) id),
				 errhint("Check that it was made with layout \"%s\".", name)));

	PG_RETURN_TIMESTAMPTZ(unix_ms_to_timestamp(fields.unix_ms));
}

/*
 * uuid7_snowflake_lower_bound(timestamptz, text): return the lowest Snowflake
 * from a time on.  A time before the layout's epoch gives 0.
 */
Datum
pg_uuid7_snowflake_lower_bound(PG_FUNCTION_ARGS)
{
	TimestampTz timestamp = PG_GETARG_TIMESTAMPTZ(0);
	char	   *name = text_to_cstring(PG_GETARG_TEXT_PP(1));
	int64		ms = timestamp_to_unix_ms(timestamp);
	uint64_t	lowest;
	uint64_t	highest;

	struct uuid7_layout layout = parse_layout(name);

	if (uuid7_snowflake_bounds(&layout, Max(ms, 0), UINT64_MAX, &lowest,
							   &highest) != 0 ||
		lowest > PG_INT64_MAX || TIMESTAMP_IS_NOEND(timestamp))
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("timestamp out of range for layout \"%s\": \"%s\"", name,
						timestamptz_to_str(timestamp)),
				 errhint("No Snowflake that fits a bigint is so late. Leave this bound out.")));
	PG_RETURN_INT64((int64) lowest);
}

Datum
pg_uuid7_backend(PG_FUNCTION_ARGS)
{
	choose_backend();
	if (backend == UUID7_BACKEND_DEVICE)
		PG_RETURN_TEXT_P(cstring_to_text("device"));
	PG_RETURN_TEXT_P(cstring_to_text(
		psprintf("process (%s)", uuid7_strerror(fallback_reason))));
}

/*
 * Raise an error from a function that was given a key.
 *
 * The statement, its parameters and the source of a calling function may all
 * hold the key, so the report leaves them out.  It does not quote the ID either:
 * if the caller swapped the arguments, the ID is the key.
 */
static void
refuse_without_key(const char *message, const char *hint)
{
	/* Drop the CONTEXT lines.  Whoever catches the error restores the stack. */
	error_context_stack = NULL;
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg_internal("%s", message), errhint("%s", hint),
					errhidestmt(true)));
}

/*
 * Read a key, which is either its 16 bytes or the text of a key file.  A literal
 * of 32 hex digits that lacks the "\x" arrives here as such text.
 */
static void
read_key(const bytea *value, struct uuid7_key *key)
{
	size_t		length = VARSIZE_ANY_EXHDR(value);
	const char *why;

	if (length == sizeof(key->bytes))
		memcpy(key->bytes, VARDATA_ANY(value), length);
	else if (uuid7_key_parse(VARDATA_ANY(value), length, key, &why) != 0)
		refuse_without_key(
			psprintf("invalid key: it has %zu bytes instead of 16, and read as text, %s",
					 length, why),
			"Give the key's 16 bytes, or the 32 hex digits that \"uuid7 keygen\" wrote.");
}

/*
 * Apply uuid7_encrypt() or uuid7_decrypt() to the arguments (uuid, bytea).
 */
static Datum
apply_key(FunctionCallInfo fcinfo,
		  int (*cipher)(const struct uuid7_key *, const uuid7_t *, uuid7_t *))
{
	uuid7_t			*result = palloc(sizeof(*result));
	struct uuid7_key key;
	int				 rc;

	read_key(PG_GETARG_BYTEA_PP(1), &key);
	rc = cipher(&key, (uuid7_t *) PG_GETARG_POINTER(0), result);
	if (rc == -ENOMSG)
		refuse_without_key(
			"cannot encrypt a UUID that is not version 7",
			"A version 4 UUID may be a public ID already; uuid7_decrypt() takes those.");
	if (rc == -EBADMSG)
		refuse_without_key(
			"cannot decrypt a UUID that is not version 4",
			"Every public ID is version 4. A version 7 UUID needs no decrypting.");
	if (rc != 0)
		refuse_without_key("invalid key: all of its bytes are equal",
						   "Make a key with \"uuid7 keygen\".");
	PG_RETURN_POINTER(result);
}

Datum
pg_uuid7_encrypt(PG_FUNCTION_ARGS)
{
	return apply_key(fcinfo, uuid7_encrypt);
}

Datum
pg_uuid7_decrypt(PG_FUNCTION_ARGS)
{
	return apply_key(fcinfo, uuid7_decrypt);
}

/*
 * Raise the error of the overloads for types that have no time zone.
 * uuid7--1.1--1.2.sql says why they exist.
 */
static Datum
refuse_local_time(FunctionCallInfo fcinfo, const char *type, const char *example)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("%s() needs a time zone, which a %s lacks: name one with AT TIME ZONE",
					get_func_name(fcinfo->flinfo->fn_oid), type),
			 errhint("If the value is in UTC, write %s AT TIME ZONE 'UTC'. To use the session's time zone, write value::timestamptz.",
					 example)));
}

Datum
pg_uuid7_refuse_timestamp(PG_FUNCTION_ARGS)
{
	return refuse_local_time(fcinfo, "timestamp", "value");
}

/*
 * The hint needs the cast: on a bare date, AT TIME ZONE converts in the
 * session's time zone first, and gives a timestamp.
 */
Datum
pg_uuid7_refuse_date(PG_FUNCTION_ARGS)
{
	return refuse_local_time(fcinfo, "date", "value::timestamp");
}
