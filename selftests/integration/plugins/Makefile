# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# `make selftests` at the root builds the plug-ins themselves.

TEST_GEN_PROGS_EXTENDED := hand_off
TEST_PROGS := postgresql.py recipe.py public_ids.py sqlite.py nginx_module.py

include ../../harness/suite.mk

$(OUTPUT)/hand_off: LDLIBS += -L$(BUILD)/lib -Wl,-rpath,$(BUILD)/lib -luuid7 -lpq
