# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := canary.py linter.py verdicts.py

include ../suite.mk
