-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- Parallel workers make IDs that differ, and lie between the leader's.
\pset format unaligned
CREATE TABLE source WITH (parallel_workers = 2) AS SELECT generate_series(1, 100000) AS n;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;

CREATE FUNCTION maker() RETURNS int LANGUAGE plpgsql PARALLEL SAFE
AS 'BEGIN RETURN pg_backend_pid(); END';

SELECT uuid7() AS before \gset
CREATE TABLE made AS SELECT uuid7() AS id, maker() FROM source;
SELECT uuid7() AS after \gset
SELECT count(DISTINCT id) AS ids,
       bool_and(id > :'before' AND id < :'after') AS in_order,
       bool_and(maker <> pg_backend_pid()) AS by_workers
FROM made;

-- IDs for one time rise, though workers read and sort the rows.
CREATE INDEX ON source (n);
ANALYZE source;
SET min_parallel_index_scan_size = 0;
CREATE TABLE past AS SELECT n, uuid7('2020-01-01Z') AS id FROM source WHERE maker() > 0 ORDER BY n;
SELECT count(*) FILTER (WHERE n <> place) AS misplaced
FROM (SELECT *, row_number() OVER (ORDER BY id) AS place FROM past) ranked;

DROP TABLE source, made, past;
DROP FUNCTION maker;
