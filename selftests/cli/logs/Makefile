# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := fields.py files.py follow.py generated.py grep.py json_c.py limits.py \
	merge.py page.py records.py tag.py times.py wrappers.py

include ../../harness/suite.mk
