/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
** This SQLite extension makes version 7 UUIDs with libuuid7, and converts them:
**
**     uuid7()                 a new ID as 36 characters of text
**     uuid7_blob()            a new ID as a blob of 16 bytes
**     uuid7_at(MS)            a new ID for that time in unix ms, as text
**     uuid7_timestamp_ms(X)   X's time in unix ms, or NULL if X is not version 7
**     uuid7_lower_bound(MS)   the lowest ID of that unix millisecond, as text
**     uuid7_to_text(X)        X as lower-case 8-4-4-4-12 text
**     uuid7_to_blob(X)        X as a blob of 16 bytes
**     uuid7_to_ulid(X)        X as a ULID
**     uuid7_backend()         'device', or 'process' and why in parentheses
**
** X is a blob of 16 bytes, or a UUID or ULID as uuid7_parse() reads it.  NULL
** gives NULL, and any other bad argument is an error that names it.  Every
** function is innocuous, so a schema may use it with trusted_schema off.
*/
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT1

#include <errno.h>
#include <stdint.h>
#include <string.h>

#include <uuid7.h>

/*
** SQLite's own date functions give unix seconds or Julian days, and both fall in
** this range.  As milliseconds, it covers only January to April 1970.
*/
#define UUID7_WRONG_UNIT_FROM 1e6
#define UUID7_WRONG_UNIT_UNTIL 1e10

/*
** Describes one SQL function.  SQLite passes it back as the user data, so that
** one C function can serve several SQL functions.
*/
typedef struct Uuid7Func Uuid7Func;
struct Uuid7Func {
  const char *zName;
  int nArg;
  unsigned int eFormat; /* The UUID7_FORMAT_* of an ID that it returns */
  void (*xFunc)(sqlite3_context *, int, sqlite3_value **);
};

/* Report the error zMsg, which came from sqlite3_mprintf(), and free it. */
static void uuid7Error(sqlite3_context *ctx, char *zMsg) {
  if( zMsg == 0 ) {
    sqlite3_result_error_nomem(ctx);
    return;
  }
  sqlite3_result_error(ctx, zMsg, -1);
  sqlite3_free(zMsg);
}

/* Report that libuuid7 failed with error rc. */
static void uuid7Failed(sqlite3_context *ctx, int rc) {
  const Uuid7Func *p = sqlite3_user_data(ctx);

  uuid7Error(ctx, sqlite3_mprintf("%s: %s", p->zName, uuid7_strerror(rc)));
}

/*
** Report that the argument pArg is bad, and why.  The message quotes it as SQL
** would, and cuts a long one short.
*/
static void uuid7Refuse(sqlite3_context *ctx, sqlite3_value *pArg,
                        const char *zWhy) {
  const Uuid7Func *p = sqlite3_user_data(ctx);
  sqlite3_str *pMsg = sqlite3_str_new(0);

  sqlite3_str_appendf(pMsg, "%s: ", p->zName);
  if( sqlite3_value_type(pArg) == SQLITE_BLOB ) {
    const unsigned char *a = sqlite3_value_blob(pArg);
    int n = sqlite3_value_bytes(pArg);

    sqlite3_str_appendall(pMsg, "X'");
    for( int i = 0; i < n && i < 50; i++ ) {
      sqlite3_str_appendf(pMsg, "%02X", a[i]);
    }
    sqlite3_str_appendall(pMsg, "'");
  } else {
    int isText = sqlite3_value_type(pArg) == SQLITE_TEXT;

    sqlite3_str_appendf(pMsg, isText ? "%!.100Q" : "%s",
                        sqlite3_value_text(pArg));
  }
  sqlite3_str_appendf(pMsg, " %s", zWhy);
  uuid7Error(ctx, sqlite3_str_finish(pMsg));
}

/*
** Read the argument pArg as an ID.  Return false if it is NULL or bad: the
** function's result is then already NULL or an error, so the caller just returns.
*/
static int uuid7Argument(sqlite3_context *ctx, sqlite3_value *pArg,
                         uuid7_t *pId) {
  int eType = sqlite3_value_type(pArg);
  const void *pData;
  int nData, rc;

  if( eType == SQLITE_NULL ) return 0;
  if( eType == SQLITE_BLOB && sqlite3_value_bytes(pArg) != sizeof(*pId) ) {
    uuid7Refuse(ctx, pArg, "is not an ID: as a blob, an ID has 16 bytes");
    return 0;
  }
  pData =
    eType == SQLITE_BLOB ? sqlite3_value_blob(pArg) : sqlite3_value_text(pArg);
  if( pData == 0 ) {
    sqlite3_result_error_nomem(ctx);
    return 0;
  }
  if( eType == SQLITE_BLOB ) {
    memcpy(pId, pData, sizeof(*pId));
    return 1;
  }
  nData = sqlite3_value_bytes(pArg);
  rc = uuid7_parse(pData, nData, pId);
  if( rc ) {
    uuid7Refuse(ctx, pArg,
                rc == -ERANGE
                  ? "is out of range: a ULID starts with 0 to 7"
                  : "is not an ID: give a UUID, a ULID or a blob of 16 bytes");
  }
  return rc == 0;
}

/* Make pId the result, in the format of the SQL function that is running. */
static void uuid7Result(sqlite3_context *ctx, const uuid7_t *pId) {
  const Uuid7Func *p = sqlite3_user_data(ctx);
  char zText[UUID7_SIZE_TEXT];

  if( p->eFormat == UUID7_FORMAT_RAW ) {
    sqlite3_result_blob(ctx, pId, sizeof(*pId), SQLITE_TRANSIENT);
  } else {
    uuid7_format(pId, p->eFormat, zText, sizeof(zText));
    sqlite3_result_text(ctx, zText, -1, SQLITE_TRANSIENT);
  }
}

/* uuid7() and uuid7_blob() */
static void uuid7NextFunc(sqlite3_context *ctx, int argc,
                          sqlite3_value **argv) {
  uuid7_t id;
  int rc = uuid7_next(&id);

  if( rc ) {
    uuid7Failed(ctx, rc);
  } else {
    uuid7Result(ctx, &id);
  }
}

/* uuid7_to_text(X), uuid7_to_blob(X) and uuid7_to_ulid(X) */
static void uuid7ConvertFunc(sqlite3_context *ctx, int argc,
                             sqlite3_value **argv) {
  uuid7_t id;

  if( uuid7Argument(ctx, argv[0], &id) ) uuid7Result(ctx, &id);
}

/* uuid7_timestamp_ms(X) */
static void uuid7TimestampFunc(sqlite3_context *ctx, int argc,
                               sqlite3_value **argv) {
  uuid7_t id;
  uint64_t ms;

  if( uuid7Argument(ctx, argv[0], &id) && uuid7_time(&id, 0, &ms) == 0 ) {
    sqlite3_result_int64(ctx, (sqlite3_int64)ms);
  }
}

/*
** Read the argument pArg as unix milliseconds, which may have a fraction, and
** store it in *pUs as microseconds.  A double holds every millisecond in range
** exactly.  Return false if the argument is NULL or bad, as uuid7Argument() does.
*/
static int uuid7TimeArgument(sqlite3_context *ctx, sqlite3_value *pArg,
                             uint64_t *pUs) {
  int eType = sqlite3_value_numeric_type(pArg);
  uint64_t whole, rest;
  double ms;

  if( eType == SQLITE_NULL ) return 0;
  if( eType != SQLITE_INTEGER && eType != SQLITE_FLOAT ) {
    uuid7Refuse(ctx, pArg,
                "is not a number of milliseconds: for a date, give "
                "unixepoch(DATE) * 1000");
    return 0;
  }
  ms = sqlite3_value_double(pArg);
  if( ms < 0 || ms >= UUID7_TIME_LIMIT_MS ) {
    uuid7Refuse(ctx, pArg,
                "is out of range: give unix milliseconds, from 1970 to 10889");
    return 0;
  }
  if( ms >= UUID7_WRONG_UNIT_FROM && ms < UUID7_WRONG_UNIT_UNTIL ) {
    uuid7Refuse(ctx, pArg,
                "is too small for unix milliseconds: if it is unix seconds, "
                "multiply it by 1000");
    return 0;
  }
  /* Round to the nearest microsecond, but never into the next millisecond. */
  whole = (uint64_t)ms;
  rest = (uint64_t)(((ms - (double)whole) * 2000 + 1) / 2);
  *pUs = whole * 1000 + (rest < 1000 ? rest : 999);
  return 1;
}

/*
** uuid7_at(MS).  Each thread remembers its last ID, so that consecutive calls for
** the same time give rising IDs.
*/
static void uuid7AtFunc(sqlite3_context *ctx, int argc, sqlite3_value **argv) {
  static _Thread_local uuid7_t last;
  uint64_t us;
  int rc;

  if( !uuid7TimeArgument(ctx, argv[0], &us) ) return;
  rc = uuid7_backfill_us(us, &last, &last);
  if( rc ) {
    uuid7Failed(ctx, rc);
  } else {
    uuid7Result(ctx, &last);
  }
}

/* uuid7_lower_bound(MS) */
static void uuid7LowerBoundFunc(sqlite3_context *ctx, int argc,
                                sqlite3_value **argv) {
  uuid7_t lowest, highest;
  uint64_t us;

  if( !uuid7TimeArgument(ctx, argv[0], &us) ) return;
  uuid7_bounds(us / 1000, us / 1000 + 1, 0, &lowest, &highest);
  uuid7Result(ctx, &lowest);
}

/* uuid7_backend() */
static void uuid7BackendFunc(sqlite3_context *ctx, int argc,
                             sqlite3_value **argv) {
  unsigned int eBackend;
  int reason;
  int rc = uuid7_backend(&eBackend, &reason);
  char *zText;

  if( rc ) {
    uuid7Failed(ctx, rc);
    return;
  }
  zText = eBackend == UUID7_BACKEND_DEVICE
            ? sqlite3_mprintf("device")
            : sqlite3_mprintf("process (%s)", uuid7_strerror(reason));
  if( zText == 0 ) {
    sqlite3_result_error_nomem(ctx);
  } else {
    sqlite3_result_text(ctx, zText, -1, sqlite3_free);
  }
}

/*
** Register the functions.  This entry point has the generic name, which SQLite
** tries first.  The name that SQLite would derive from "uuid7.so" drops the
** digit, and sqlite3_uuid_init belongs to SQLite's own uuid extension.
*/
__attribute__((visibility("default"))) int
sqlite3_extension_init(sqlite3 *db, char **pzErrMsg,
                       const sqlite3_api_routines *pApi);

int sqlite3_extension_init(sqlite3 *db, char **pzErrMsg,
                           const sqlite3_api_routines *pApi) {
  static const Uuid7Func aFunc[] = {
    {"uuid7", 0, UUID7_FORMAT_TEXT, uuid7NextFunc},
    {"uuid7_blob", 0, UUID7_FORMAT_RAW, uuid7NextFunc},
    {"uuid7_at", 1, UUID7_FORMAT_TEXT, uuid7AtFunc},
    {"uuid7_timestamp_ms", 1, 0, uuid7TimestampFunc},
    {"uuid7_lower_bound", 1, UUID7_FORMAT_TEXT, uuid7LowerBoundFunc},
    {"uuid7_to_text", 1, UUID7_FORMAT_TEXT, uuid7ConvertFunc},
    {"uuid7_to_blob", 1, UUID7_FORMAT_RAW, uuid7ConvertFunc},
    {"uuid7_to_ulid", 1, UUID7_FORMAT_ULID, uuid7ConvertFunc},
    {"uuid7_backend", 0, 0, uuid7BackendFunc},
  };
  const Uuid7Func *pEnd = aFunc + sizeof(aFunc) / sizeof(aFunc[0]);
  int rc = SQLITE_OK;

  SQLITE_EXTENSION_INIT2(pApi);
  for( const Uuid7Func *p = aFunc; p < pEnd && rc == SQLITE_OK; p++ ) {
    int isPure = p->nArg && p->xFunc != uuid7AtFunc;
    int flags =
      SQLITE_UTF8 | SQLITE_INNOCUOUS | (isPure ? SQLITE_DETERMINISTIC : 0);

    rc = sqlite3_create_function(db, p->zName, p->nArg, flags, (void *)p,
                                 p->xFunc, 0, 0);
  }
  return rc;
}
