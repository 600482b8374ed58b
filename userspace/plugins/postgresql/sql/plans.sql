-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- A range on uuid7_lower_bound() uses the index and prunes partitions.
\pset format unaligned
SET timezone = 'UTC';
SET intervalstyle = 'postgres';

CREATE TABLE reading (id uuid PRIMARY KEY DEFAULT uuid7(), at timestamptz)
PARTITION BY RANGE (id);
CREATE TABLE reading_2020 PARTITION OF reading
FOR VALUES FROM (uuid7_lower_bound('2020-01-01')) TO (uuid7_lower_bound('2021-01-01'));
CREATE TABLE reading_2021 PARTITION OF reading
FOR VALUES FROM (uuid7_lower_bound('2021-01-01')) TO (uuid7_lower_bound('2022-01-01'));
CREATE TABLE reading_later PARTITION OF reading
FOR VALUES FROM (uuid7_lower_bound('2022-01-01')) TO (MAXVALUE);

INSERT INTO reading SELECT uuid7(at), at
FROM generate_series(timestamptz '2020-01-01', '2022-12-31 23:00', '1 hour') at;
INSERT INTO reading DEFAULT VALUES;
ANALYZE reading;
SELECT tableoid::regclass, count(*) FROM reading GROUP BY 1 ORDER BY 1;

PREPARE day AS SELECT min(at) = '2021-06-01' AS from_midnight, count(*) FROM reading
WHERE id >= uuid7_lower_bound('2021-06-01') AND id < uuid7_lower_bound('2021-06-02');
EXPLAIN (COSTS OFF) EXECUTE day;
EXECUTE day;

-- With now(), partitions are pruned as the query starts.
SET enable_bitmapscan = off;
EXPLAIN (COSTS OFF)
SELECT * FROM reading WHERE id >= uuid7_lower_bound(now() - interval '1 hour');

CREATE INDEX ON reading (uuid7_timestamp(id), uuid7_to_ulid(id));
CREATE INDEX ON reading (uuid7(at));
DROP TABLE reading;

-- So does a range on a Snowflake key, and it holds the rows of that time.
CREATE TABLE post (id bigint PRIMARY KEY);
INSERT INTO post SELECT (minute * 60000::bigint << 22) + minute FROM generate_series(0, 20000) minute;
ANALYZE post;
PREPARE hour AS SELECT count(*), min(uuid7_snowflake_timestamp(id, 'discord')) = '2015-01-02' AS from_midnight
FROM post WHERE id >= uuid7_snowflake_lower_bound('2015-01-02', 'discord')
            AND id < uuid7_snowflake_lower_bound('2015-01-02 01:00', 'discord');
EXPLAIN (COSTS OFF) EXECUTE hour;
EXECUTE hour;
DROP TABLE post;
