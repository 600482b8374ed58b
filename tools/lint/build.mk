# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# `make lint` checks the whole tree, or the files that FILES names. The bindings
# and plug-ins add their own checkers to this target.

.PHONY: lint

lint: setup
	@tools/lint/run $(FILES)
