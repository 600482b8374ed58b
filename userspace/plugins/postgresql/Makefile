# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The extension's makefile for PGXS, PostgreSQL's build system.
# `make install-postgresql` at the root runs it in the build folder, and links
# the library in. If you run it by itself, it uses an installed libuuid7.

MODULE_big = uuid7
OBJS = uuid7.o
PGFILEDESC = "uuid7 - version 7 UUIDs and Snowflakes in host order"

EXTENSION = uuid7
DATA = uuid7--1.0.sql uuid7--1.0--1.1.sql uuid7--1.1--1.2.sql
REGRESS = catalog functions errors zones public_ids plans parallel

UUID7_LIBS ?= -luuid7
PG_CPPFLAGS = $(addprefix -I,$(UUID7_INCLUDES))
SHLIB_LINK = $(UUID7_LIBS)

# Build no LLVM bitcode. If the JIT inlined one of our functions, that copy could
# not call the library, whose symbols the extension does not export.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

uuid7.o: $(UUID7_DEPENDS)
