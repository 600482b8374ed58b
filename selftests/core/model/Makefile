# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := check.py
TEST_FILES := core.pml next.pml window.pml

include ../../harness/suite.mk
