-- SPDX-License-Identifier: GPL-2.0-only OR MIT
\pset format unaligned
\pset null (null)
SET timezone = 'UTC';
SET datestyle = 'ISO';

-- Default keys rise, and carry the time.
CREATE TABLE event (id uuid PRIMARY KEY DEFAULT uuid7(), n int);
INSERT INTO event (n) SELECT generate_series(1, 10000);
SELECT count(*) FILTER (WHERE n <> place) AS misplaced,
       bool_and(uuid7_timestamp(id) BETWEEN now() - interval '1 min' AND now()) AS recent
FROM (SELECT *, row_number() OVER (ORDER BY id) AS place FROM event) ranked;

-- IDs for one past time rise too, and leave the live ones alone.
TRUNCATE event;
INSERT INTO event SELECT uuid7('2001-02-03 04:05:06.789999+02'), generate_series(1, 1000);
SELECT uuid7_timestamp(id), count(*), count(*) FILTER (WHERE n <> place) AS misplaced
FROM (SELECT *, row_number() OVER (ORDER BY id) AS place FROM event) ranked GROUP BY 1;
SELECT uuid7('9000-01-01') > uuid7() AS clock_unmoved;

-- Shuffled times that are microseconds apart, on both sides of PostgreSQL's epoch.
TRUNCATE event;
INSERT INTO event SELECT uuid7(timestamptz '1999-12-31 23:59:59.99' + n * interval '7 us'), n
FROM generate_series(1, 5000) n ORDER BY md5(n::text);
SELECT count(*), count(*) FILTER (WHERE n <> place) AS misplaced
FROM (SELECT *, row_number() OVER (ORDER BY id) AS place FROM event) ranked;
DROP TABLE event;

-- After an ID from a host that is behind, and from one that is ahead.
SELECT uuid7_after(seen) > seen AS after, uuid7() > seen AS next_too
FROM unnest(ARRAY[uuid7('2020-01-01'),
                  uuid7(clock_timestamp() + interval '50 ms')]) seen;

-- The examples of RFC 9562 for versions 7, 4, 1 and 6, and the nil and max UUIDs.
SELECT id, uuid7_timestamp(id), uuid7_to_ulid(id),
       uuid7_from_ulid(uuid7_to_ulid(id)) = id AS back
FROM unnest('{017f22e2-79b0-7cc3-98c4-dc0c0c07398f, 919108f7-52d1-4320-9bac-f847db4148a8,
              c232ab00-9414-11ec-b3c8-9f6bdeced846, 1ec9414c-232a-6b00-b3c8-9f6bdeced846,
              00000000-0000-0000-0000-000000000000, ffffffff-ffff-ffff-ffff-ffffffffffff}'::uuid[]) id;

SELECT DISTINCT uuid7_from_ulid(typed)
FROM unnest(ARRAY['01FWHE4YDGFK1SHH6W1G60EECF', 'olfwhe4ydgfkishh6w1g60eecf',
                  E' "01FWHE4YDGFK1SHH6W1G60EECF"\r\n']) typed;

-- A bound rounds down, on both sides of PostgreSQL's epoch and at both limits.
SELECT t, uuid7_lower_bound(t), uuid7_timestamp(uuid7_lower_bound(t))
FROM unnest('{1970-01-01, 1999-12-31 23:59:59.9995, 2000-01-01 00:00:00.0005,
              2022-02-22 14:22:22-05, 10889-08-02 05:31:50.655999}'::timestamptz[]) t;

SELECT uuid7_snowflake_timestamp(id, layout)
FROM (VALUES (175928847299117063, 'discord'), (0, ' Twitter '),
             (3 << 24, 'sonyflake'),
             (1000 << 12, 'time=41,node=5,sequence=7,epoch=2025-01-01')) v (id, layout);

SELECT t, layout, uuid7_snowflake_lower_bound(t, layout)
FROM (VALUES (timestamptz '2016-04-30 11:18:25.7969', 'discord'), ('1960-01-01', 'twitter'),
             ('-infinity', 'twitter'), ('2014-09-01 00:00:00.021', 'sonyflake')) v (t, layout);

SELECT uuid7(NULL), uuid7_after(NULL), uuid7_timestamp(NULL), uuid7_lower_bound(NULL),
       uuid7_to_ulid(NULL), uuid7_from_ulid(NULL),
       uuid7_snowflake_timestamp(NULL, 'twitter'), uuid7_snowflake_timestamp(1, NULL),
       uuid7_snowflake_lower_bound(NULL, 'twitter');
