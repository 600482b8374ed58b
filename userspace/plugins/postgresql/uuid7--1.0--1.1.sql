-- SPDX-License-Identifier: GPL-2.0-only OR MIT
--
-- Never edit a released script: a change takes a new version.

\echo Use "ALTER EXTENSION uuid7 UPDATE TO '1.1'" to load this file. \quit

-- Calls for one time rise only within one process.
ALTER FUNCTION uuid7(timestamptz) PARALLEL RESTRICTED;

CREATE FUNCTION uuid7_snowflake_lower_bound(since timestamptz, layout text) RETURNS bigint
AS 'MODULE_PATHNAME', 'pg_uuid7_snowflake_lower_bound'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_snowflake_lower_bound(timestamptz, text) IS
    'the lowest Snowflake of a layout from the millisecond that holds a time';
