# SPDX-License-Identifier: GPL-2.0-only OR MIT

.PHONY: lint

lint: setup
	@tools/lint/run $(FILES)
