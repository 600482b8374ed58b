# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := making.py reading.py formats.py public.py checking.py ranges.py \
	plumbing.py peers.py exports.py sql.py vectors.py administration.py causes.py \
	lockdown.py

include ../harness/suite.mk
