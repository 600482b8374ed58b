# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# mixed.py builds the release, and caller.c against it.

TEST_PROGS := mixed.py

include ../../harness/suite.mk
