# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := compile.py examples.py

include ../common/suite.mk
