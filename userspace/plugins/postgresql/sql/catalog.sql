-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- What each version promises to dumps, to pg_upgrade and to the planner.
CREATE EXTENSION uuid7 VERSION '1.0';
\pset format unaligned
SELECT p.oid::regprocedure AS function, prorettype::regtype AS result, prosrc,
       provolatile, proparallel, proisstrict
FROM pg_proc p JOIN pg_depend ON objid = p.oid AND deptype = 'e'
WHERE probin = '$libdir/uuid7' ORDER BY prosrc;
ALTER EXTENSION uuid7 UPDATE TO '1.1';
SELECT p.oid::regprocedure AS function, prorettype::regtype AS result, prosrc,
       provolatile, proparallel, proisstrict
FROM pg_proc p JOIN pg_depend ON objid = p.oid AND deptype = 'e'
WHERE probin = '$libdir/uuid7' ORDER BY prosrc;
ALTER EXTENSION uuid7 UPDATE TO '1.2';
SELECT p.oid::regprocedure AS function, prorettype::regtype AS result, prosrc,
       provolatile, proparallel, proisstrict
FROM pg_proc p JOIN pg_depend ON objid = p.oid AND deptype = 'e'
WHERE probin = '$libdir/uuid7' ORDER BY prosrc, proname;
DROP EXTENSION uuid7;

-- A database's owner may create and update it, in any schema.
CREATE ROLE regress_uuid7_owner;
SELECT current_database() AS db \gset
ALTER DATABASE :"db" OWNER TO regress_uuid7_owner;
SET ROLE regress_uuid7_owner;
CREATE SCHEMA ids;
CREATE EXTENSION uuid7 SCHEMA ids VERSION '1.0';
ALTER EXTENSION uuid7 UPDATE;
SELECT ids.uuid7() IS NOT NULL AS works;
SET uuid7.require_module = off;
DROP EXTENSION uuid7;
RESET ROLE;
REASSIGN OWNED BY regress_uuid7_owner TO CURRENT_USER;
DROP ROLE regress_uuid7_owner;

-- The other tests use this one.
CREATE EXTENSION uuid7;
