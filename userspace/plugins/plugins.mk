# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# What the plug-ins' build.mk files share. Plain `make` builds none of them.

ifndef PLUGIN_BUILD
PLUGIN_BUILD := $(BUILD)/plugins
PLUGIN_INCLUDES := $(abspath userspace/include uapi)
PLUGIN_DEPENDS := $(LIBUUID7_A) userspace/include/uuid7.h uapi/linux/uuid7.h

# Each plug-in has the library linked in, so that a server needs only that one
# file, and exports none of the library's symbols. nodelete keeps the plug-in in
# memory after dlclose(). Otherwise the library would forget its last ID, and
# without the module the next ID could sort before it.
PLUGIN_LIBS := $(abspath $(LIBUUID7_A)) $(LIBUUID7_LIBS) \
	-Wl,--exclude-libs,ALL,-z,nodelete

ifneq ($(filter plugins integration integration/plugins,$(or $(SUITES),plugins)),)
# The Python package is for the tests of the manual's Django examples.
selftests: stage-postgresql sqlite nginx $(BUILD)/bindings/python/site
endif

# $(call lint_plugin,SOURCE,FLAGS) checks one plug-in. It allows unused
# parameters, because each server dictates the parameters of its callbacks.
define lint_plugin
@clang-format --dry-run -Werror $(1)
@$(CC) $(2) $(PLUGIN_INCLUDES:%=-I%) -Wall -Wextra -Wno-unused-parameter \
	-Wshadow -Werror -O2 -S -o /dev/null $(1)
@clang-tidy --quiet $(1) -- $(2) $(PLUGIN_INCLUDES:%=-I%) -fno-caret-diagnostics
endef
endif
