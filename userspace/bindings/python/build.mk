# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds the Python wheel. The work is done in a copy, because setuptools writes
# beside its sources.

PYTHON ?= /usr/bin/python3

WHEEL_SRC := userspace/bindings/python
WHEEL_OUT := $(BUILD)/bindings/python

.PHONY: wheel lint-python

wheel:
	@$(call setup,$(WHEEL_SRC)/packages)
	+@$(SUBMAKE) $(WHEEL_OUT)/site
	@mkdir -p $(BUILD)/dist && rm -f $(BUILD)/dist/libuuid7-*.whl
	@cp $(WHEEL_OUT)/*.whl $(BUILD)/dist && ls $(BUILD)/dist/*.whl

# The tests and the benchmark import the wheel from this folder.
$(WHEEL_OUT)/site: $(shell find -L $(WHEEL_SRC) -type f)
	$(call show,WHEEL) rm -rf $(WHEEL_OUT)/*
	@cp -RL $(WHEEL_SRC) $(WHEEL_OUT)/source
	@$(PYTHON) -m pip wheel --quiet --no-build-isolation --no-index \
		--no-cache-dir --wheel-dir $(WHEEL_OUT) $(WHEEL_OUT)/source
	@$(PYTHON) -m zipfile -e $(WHEEL_OUT)/*.whl $@

lint: lint-python
lint-python: setup
	@black --quiet --check --diff $(WHEEL_SRC)
	@cd $(WHEEL_SRC) && mypy --no-error-summary \
		--cache-dir=$(abspath $(BUILD))/mypy/wheel libuuid7
	@clang-format --dry-run -Werror $(WHEEL_SRC)/libuuid7/*.[ch]
	@$(CC) -fsyntax-only -Wall -Wextra -Wshadow -Werror -Iuapi -Iuserspace/include \
		-DPy_LIMITED_API=0x030b0000 $$(pkg-config --cflags python3) $(WHEEL_SRC)/libuuid7/*.c
