-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- From pg_dump 15, of a database that uses each function of version 1.0.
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
SET default_tablespace = '';
CREATE TABLE public.event (
    id uuid DEFAULT public.uuid7() NOT NULL,
    at timestamp with time zone GENERATED ALWAYS AS (public.uuid7_timestamp(id)) STORED,
    ulid text GENERATED ALWAYS AS (public.uuid7_to_ulid(id)) STORED,
    CONSTRAINT event_check CHECK ((public.uuid7_from_ulid(ulid) = id))
)
PARTITION BY RANGE (id);
SET default_table_access_method = heap;
CREATE TABLE public.event_2022 (
    id uuid DEFAULT public.uuid7() NOT NULL,
    at timestamp with time zone GENERATED ALWAYS AS (public.uuid7_timestamp(id)) STORED,
    ulid text GENERATED ALWAYS AS (public.uuid7_to_ulid(id)) STORED,
    CONSTRAINT event_check CHECK ((public.uuid7_from_ulid(ulid) = id))
);
CREATE TABLE public.event_later (
    id uuid DEFAULT public.uuid7() NOT NULL,
    at timestamp with time zone GENERATED ALWAYS AS (public.uuid7_timestamp(id)) STORED,
    ulid text GENERATED ALWAYS AS (public.uuid7_to_ulid(id)) STORED,
    CONSTRAINT event_check CHECK ((public.uuid7_from_ulid(ulid) = id))
);
CREATE TABLE public.post (
    id bigint DEFAULT public.uuid7_snowflake(),
    at timestamp with time zone GENERATED ALWAYS AS (public.uuid7_snowflake_timestamp(id => id, layout => 'discord'::text)) STORED
);
CREATE VIEW public.recent AS
 SELECT event.id,
    public.uuid7_after(event.id) AS later,
    public.uuid7(event.at) AS twin,
    public.uuid7_backend() AS backend
   FROM public.event
  WHERE (event.id >= public.uuid7_lower_bound((now() - '01:00:00'::interval)));
ALTER TABLE ONLY public.event ATTACH PARTITION public.event_2022 FOR VALUES FROM ('017e12ef-9c00-7000-8000-000000000000') TO ('01856aa0-c800-7000-8000-000000000000');
ALTER TABLE ONLY public.event ATTACH PARTITION public.event_later DEFAULT;
COPY public.event_2022 (id) FROM stdin;
017f22e2-79b0-7cc3-98c4-dc0c0c07398f
\.
COPY public.event_later (id) FROM stdin;
\.
COPY public.post (id) FROM stdin;
175928847299117063
\.
ALTER TABLE ONLY public.event
    ADD CONSTRAINT event_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.event_2022
    ADD CONSTRAINT event_2022_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.event_later
    ADD CONSTRAINT event_later_pkey PRIMARY KEY (id);
ALTER INDEX public.event_pkey ATTACH PARTITION public.event_2022_pkey;
ALTER INDEX public.event_pkey ATTACH PARTITION public.event_later_pkey;
