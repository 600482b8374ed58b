-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- No result depends on the session's time zone unless the caller asks for that.
\pset format unaligned
SET timezone = 'America/New_York';

CREATE DOMAIN local_time AS timestamp(3);
CREATE TABLE old (created_at timestamp, born date, seen local_time, zoned timestamptz);
INSERT INTO old VALUES ('2022-02-22 19:22:22', '2022-02-22', '2022-02-22 19:22:22',
                        '2022-02-22 19:22:22Z');

-- A timestamp is an error in each function that takes a time, and a date in uuid7().
SELECT uuid7(created_at) FROM old;
\echo :SQLSTATE
SELECT uuid7(born) FROM old;
SELECT uuid7(seen) FROM old;
SELECT uuid7(now() AT TIME ZONE 'UTC');
SELECT uuid7_lower_bound(created_at) FROM old;
SELECT uuid7_snowflake_lower_bound(created_at, 'twitter') FROM old;

-- The error does not wait for the table to have rows.
CREATE TABLE empty (id uuid PRIMARY KEY);
SELECT * FROM empty WHERE id >= uuid7_lower_bound(localtimestamp);

-- Only the lower bounds convert anything to a timestamptz, and only a date.
SELECT count(*) AS pairs, count(*) FILTER (WHERE NOT EXISTS (
    SELECT FROM pg_proc overload
    WHERE overload.proname = p.proname AND castsource = ANY (overload.proargtypes))) AS unguarded
FROM pg_proc p JOIN pg_cast ON casttarget = ANY (p.proargtypes)
WHERE probin = '$libdir/uuid7' AND casttarget = 'timestamptz'::regtype
  AND castcontext = 'i' AND castsource <> casttarget;
SELECT uuid7_lower_bound(born) = uuid7_lower_bound('2022-02-22 00:00-05') AS uuid,
       uuid7_snowflake_lower_bound(born, 'twitter') =
       uuid7_snowflake_lower_bound('2022-02-22 00:00-05', 'twitter') AS snowflake
FROM old;

-- What the hints advise gives the right time.
SELECT uuid7_timestamp(uuid7(created_at AT TIME ZONE 'UTC')) = zoned AS timestamp_in_utc,
       uuid7_timestamp(uuid7(born::timestamp AT TIME ZONE 'UTC')) = '2022-02-22Z' AS date_in_utc,
       uuid7_timestamp(uuid7(created_at::timestamptz)) = zoned + '5 hours' AS in_the_session
FROM old;

-- Untyped literals and parameters are still read as a timestamptz.
SELECT uuid7_timestamp(uuid7('2022-02-22 19:22:22Z')) = zoned AS with_a_zone,
       uuid7_timestamp(uuid7('2022-02-22 14:22:22')) = zoned AS without,
       uuid7_lower_bound('2022-02-22Z'),
       uuid7_snowflake_lower_bound(since => '2022-02-22Z', layout => 'twitter')
FROM old;
PREPARE untyped AS SELECT uuid7($1), uuid7_lower_bound($2), uuid7_snowflake_lower_bound($3, $4);
SELECT parameter_types FROM pg_prepared_statements WHERE name = 'untyped';

DROP TABLE old, empty;
DROP DOMAIN local_time;
