-- SPDX-License-Identifier: GPL-2.0-only OR MIT
--
-- Never edit a released script: a change takes a new version.

\echo Use "ALTER EXTENSION uuid7 UPDATE TO '1.2'" to load this file. \quit

CREATE FUNCTION uuid7_encrypt(id uuid, key bytea) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_encrypt'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_encrypt(uuid, bytea) IS
    'the public ID, a version 4 UUID, of a version 7 UUID under a key';

CREATE FUNCTION uuid7_decrypt(public_id uuid, key bytea) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_decrypt'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_decrypt(uuid, bytea) IS
    'the version 7 UUID that a public ID stands for under a key';

-- PostgreSQL silently converts a timestamp or a date to a timestamptz, in the
-- session's time zone, so the same row would get a different time in each zone.
-- The functions that take a timestamptz therefore have overloads that raise an
-- error.  An untyped literal or parameter still goes to the timestamptz function,
-- because that is the preferred type.
--
-- The lower bounds still take a date.  They store nothing, and a query for the
-- rows since current_date does mean midnight in the session's zone.
--
-- The overloads are stable, so that the planner evaluates a constant call and
-- reports the mistake even if the table is empty.

CREATE FUNCTION uuid7(timestamp) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_refuse_timestamp'
LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7(timestamp) IS
    'an error: name the time zone with AT TIME ZONE';

CREATE FUNCTION uuid7(date) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_refuse_date'
LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7(date) IS
    'an error: name the time zone with AT TIME ZONE';

CREATE FUNCTION uuid7_lower_bound(timestamp) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_refuse_timestamp'
LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_lower_bound(timestamp) IS
    'an error: name the time zone with AT TIME ZONE';

CREATE FUNCTION uuid7_snowflake_lower_bound(since timestamp, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'pg_uuid7_refuse_timestamp'
LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_snowflake_lower_bound(timestamp, text) IS
    'an error: name the time zone with AT TIME ZONE';
