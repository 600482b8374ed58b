# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := links.py examples.py

include ../../harness/suite.mk

.PHONY: examples
all: examples

examples:
	@PYTHONDONTWRITEBYTECODE=1 ./compile
