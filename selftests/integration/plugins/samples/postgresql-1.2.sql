-- SPDX-License-Identifier: GPL-2.0-only OR MIT
-- From pg_dump 15, of a database that uses what version 1.2 added.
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
SET default_table_access_method = heap;
CREATE TABLE public.purchase (
    id uuid DEFAULT public.uuid7() NOT NULL,
    published uuid,
    public_id uuid GENERATED ALWAYS AS (public.uuid7_encrypt(id => id, key => '\x000102030405060708090a0b0c0d0e0f'::bytea)) STORED,
    CONSTRAINT purchase_check CHECK ((public.uuid7_decrypt(public_id => published, key => '\x3030303130323033303430353036303730383039306130623063306430653066'::bytea) = id))
);
COPY public.purchase (id, published) FROM stdin;
017f22e2-79b0-7cc3-98c4-dc0c0c07398f	77e24cb1-d61b-4d40-ad98-150f80ad9e0d
\.
ALTER TABLE ONLY public.purchase
    ADD CONSTRAINT purchase_pkey PRIMARY KEY (id);
