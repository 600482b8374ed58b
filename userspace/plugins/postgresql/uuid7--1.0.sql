-- SPDX-License-Identifier: GPL-2.0-only OR MIT
--
-- Dumps and pg_upgrade depend on this version's names, signatures and symbols.
-- Never edit it: a change takes a new version and an update script.

\echo Use "CREATE EXTENSION uuid7" to load this file. \quit

CREATE FUNCTION uuid7() RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7'
LANGUAGE C VOLATILE PARALLEL SAFE;
COMMENT ON FUNCTION uuid7() IS 'a new version 7 UUID, in host order';

CREATE FUNCTION uuid7(timestamptz) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_at'
LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7(timestamptz) IS 'a new version 7 UUID for a given time';

CREATE FUNCTION uuid7_after(uuid) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_after'
LANGUAGE C VOLATILE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_after(uuid) IS
    'a new version 7 UUID that sorts after one from any host; may wait for the clock';

CREATE FUNCTION uuid7_timestamp(uuid) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'pg_uuid7_timestamp'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_timestamp(uuid) IS
    'the time of a version 7 UUID, or null for another version';

CREATE FUNCTION uuid7_lower_bound(timestamptz) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_lower_bound'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_lower_bound(timestamptz) IS
    'the lowest version 7 UUID of the millisecond that holds a time';

CREATE FUNCTION uuid7_to_ulid(uuid) RETURNS text
AS 'MODULE_PATHNAME', 'pg_uuid7_to_ulid'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_to_ulid(uuid) IS 'a UUID spelled as a ULID';

CREATE FUNCTION uuid7_from_ulid(text) RETURNS uuid
AS 'MODULE_PATHNAME', 'pg_uuid7_from_ulid'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_from_ulid(text) IS 'a ULID as a UUID';

CREATE FUNCTION uuid7_snowflake() RETURNS bigint
AS 'MODULE_PATHNAME', 'pg_uuid7_snowflake'
LANGUAGE C VOLATILE PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_snowflake() IS 'a new Snowflake from the kernel module';

CREATE FUNCTION uuid7_snowflake_timestamp(id bigint, layout text) RETURNS timestamptz
AS 'MODULE_PATHNAME', 'pg_uuid7_snowflake_timestamp'
LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION uuid7_snowflake_timestamp(bigint, text) IS
    'the time of a Snowflake under a layout';

-- Restricted, because a parallel worker would answer for its own process.
CREATE FUNCTION uuid7_backend() RETURNS text
AS 'MODULE_PATHNAME', 'pg_uuid7_backend'
LANGUAGE C STABLE PARALLEL RESTRICTED;
COMMENT ON FUNCTION uuid7_backend() IS
    'where this session''s UUIDs come from: device, or process and why';
