-- SPDX-License-Identifier: GPL-2.0-only OR MIT
\pset format unaligned
\pset null (null)
\set key '\\x000102030405060708090a0b0c0d0e0f'
\set id 017f22e2-79b0-7cc3-98c4-dc0c0c07398f
\set public 77e24cb1-d61b-4d40-ad98-150f80ad9e0d

-- The manual's test vectors.
SELECT id, uuid7_encrypt(id, :'key'), uuid7_decrypt(uuid7_encrypt(id, :'key'), :'key') = id AS back
FROM unnest('{017f22e2-79b0-7cc3-98c4-dc0c0c07398f, 017f22e2-79b0-7cc3-98c4-dc0c0c073990,
              00000000-0000-7000-8000-000000000000, ffffffff-ffff-7fff-bfff-ffffffffffff}'::uuid[]) id;

-- A key may be its bytes or a key file's text. Stored in a table, it has a short header.
CREATE TABLE secret (key bytea);
INSERT INTO secret VALUES (:'key'), ('000102030405060708090a0b0c0d0e0f'),
                          (E' 000102030405060708090A0B0C0D0E0F\r\n');
SELECT length(key), uuid7_encrypt(:'id', key), uuid7_decrypt(public_id => :'public', key => key)
FROM secret;
DROP TABLE secret;

SELECT uuid7_encrypt(NULL, :'key'), uuid7_encrypt(:'id', NULL),
       uuid7_decrypt(NULL, :'key'), uuid7_decrypt(:'public', NULL);

-- A call that is made twice, or the wrong way round, is an error.
SELECT uuid7_encrypt(:'public', :'key');
\echo :SQLSTATE
SELECT uuid7_decrypt(:'id', :'key');
\echo :SQLSTATE

-- So is a bad key.
SELECT uuid7_encrypt(:'id', '\x000102030405060708090a0b0c0d0e');
\echo :SQLSTATE
SELECT uuid7_encrypt(:'id', '');
SELECT uuid7_decrypt(:'public', '000102030405060708090a0b0c0d0e0g');
SELECT uuid7_decrypt(:'public', '\x00000000000000000000000000000000');
SELECT uuid7_encrypt(:'id', 'ffffffffffffffffffffffffffffffff');

-- A lookup by public ID uses the primary key, even in a plan made without the values.
CREATE TABLE purchase (id uuid PRIMARY KEY DEFAULT uuid7(), n int);
INSERT INTO purchase (n) SELECT generate_series(1, 10000);
INSERT INTO purchase VALUES (:'id', 0);
ANALYZE purchase;
PREPARE find AS SELECT n FROM purchase WHERE id = uuid7_decrypt($1, $2);
EXPLAIN (COSTS OFF) EXECUTE find(:'public', :'key');
SET plan_cache_mode = force_generic_plan;
EXPLAIN (COSTS OFF) EXECUTE find(:'public', :'key');
EXECUTE find(:'public', :'key');
EXECUTE find(:'public', '\x0f0e0d0c0b0a09080706050403020100');
DROP TABLE purchase;
