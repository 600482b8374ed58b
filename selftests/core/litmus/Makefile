# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := check.py
TEST_FILES := herd.py pairings.txt

include ../../harness/suite.mk
