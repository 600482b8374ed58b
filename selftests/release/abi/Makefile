# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := headers.py library.py names.py

include ../../harness/suite.mk
