-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- From pg_dump 15, of a database that uses what version 1.1 added, and that passes
-- timestamps and dates where version 1.2 would refuse them.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE EXTENSION IF NOT EXISTS uuid7 WITH SCHEMA public;
CREATE FUNCTION public.first_of(day date) RETURNS uuid
    LANGUAGE sql STABLE
    RETURN public.uuid7_lower_bound((day)::timestamp with time zone);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.visit (
    n integer,
    seen timestamp without time zone,
    day date,
    id uuid DEFAULT public.uuid7((LOCALTIMESTAMP)::timestamp with time zone),
    CONSTRAINT visit_check CHECK ((public.uuid7_lower_bound((day)::timestamp with time zone) <= public.uuid7_lower_bound((seen)::timestamp with time zone)))
);
CREATE VIEW public.visit_key AS
 SELECT visit.n,
    public.uuid7((visit.seen)::timestamp with time zone) AS by_time,
    public.uuid7((visit.day)::timestamp with time zone) AS by_day,
    public.uuid7_snowflake_lower_bound((visit.seen)::timestamp with time zone, 'discord'::text) AS by_time_flake,
    public.uuid7_snowflake_lower_bound(since => (visit.day)::timestamp with time zone, layout => 'discord'::text) AS by_day_flake
   FROM public.visit;
COPY public.visit (n, seen, day, id) FROM stdin;
1	2022-02-22 19:22:22	2022-02-22	017f22e2-79b0-7cc3-98c4-dc0c0c07398f
\.
