# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := fields.py files.py grep.py limits.py merge.py page.py tag.py times.py

include ../common/suite.mk
