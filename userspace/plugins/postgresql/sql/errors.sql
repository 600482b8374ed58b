-- SPDX-License-Identifier: GPL-2.0-only OR MIT
\pset format unaligned
-- Each error names the value, and has a hint and an SQLSTATE.
SET timezone = 'UTC';

SELECT uuid7('1969-12-31 23:59:59.999999');
\echo :SQLSTATE
SELECT uuid7('infinity');
SELECT uuid7_lower_bound('-infinity');
SELECT uuid7_lower_bound('10889-08-02 05:31:50.656');
\echo :SQLSTATE

SELECT uuid7_from_ulid('01FWHE4YDGFK1SHH6W1G60EEC');
\echo :SQLSTATE
SELECT uuid7_from_ulid('81FWHE4YDGFK1SHH6W1G60EECF');
SELECT uuid7_from_ulid('');
SELECT uuid7_from_ulid('%s%n');

SELECT uuid7_after('919108f7-52d1-4320-9bac-f847db4148a8');
\echo :SQLSTATE

SELECT uuid7_snowflake_timestamp(1, 'time=41');
\echo :SQLSTATE
SELECT uuid7_snowflake_timestamp(-1, 'discord');
\echo :SQLSTATE
SELECT uuid7_snowflake_timestamp(9007199254740992, 'time=41,node=5,sequence=7,epoch=2025-01-01');
SELECT uuid7_snowflake_timestamp(9223372036854775807, 'time=61,node=1,sequence=1,epoch=2025-01-01');
\echo :SQLSTATE
SELECT uuid7_snowflake_lower_bound('2020-01-01', 'time=41');
SELECT uuid7_snowflake_lower_bound('2100-01-01', 'twitter');
\echo :SQLSTATE
SELECT uuid7_snowflake_lower_bound('2100-01-01', 'discord');
SELECT uuid7_snowflake_lower_bound('infinity', 'time=61,node=1,sequence=1,epoch=2025-01-01');

-- Too long a wait is refused at once.
SHOW uuid7.max_wait;
SELECT uuid7_after('0fffffff-ffff-7fff-bfff-ffffffffffff');
\echo :SQLSTATE
\set VERBOSITY sqlstate
SET uuid7.max_wait = '1h';
SELECT uuid7_after(uuid7(now() + interval '2 hours'));
\set VERBOSITY default

SET uuid7.require_modul = on;

-- A wait ends at the timeout, and has not moved the host's time.
BEGIN;
SET LOCAL uuid7.max_wait = -1;
SET LOCAL statement_timeout = '100ms';
SELECT uuid7_after(uuid7('9000-01-01'));
ROLLBACK;
SELECT uuid7() < uuid7_lower_bound(now() + interval '1 min') AS clock_unmoved;
