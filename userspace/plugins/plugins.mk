# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# What the plug-ins' build.mk files share. Plain `make` builds none of them.

ifndef PLUGIN_BUILD
PLUGIN_BUILD := $(BUILD)/plugins
PLUGIN_INCLUDES := $(abspath userspace/include uapi)
PLUGIN_DEPENDS := $(LIBUUID7_A) userspace/include/uuid7.h uapi/linux/uuid7.h

# Each plug-in holds the library, so that one file is all that its host needs,
# and exports none of it. nodelete: the order of IDs outlives dlclose().
PLUGIN_LIBS := $(abspath $(LIBUUID7_A)) $(LIBUUID7_LIBS) \
	-Wl,--exclude-libs,ALL,-z,nodelete

ifneq ($(filter plugins,$(or $(SUITES),plugins)),)
# The wheel is for the Django migration.
selftests: stage-postgresql sqlite nginx $(BUILD)/bindings/python/site
endif

# $(call lint_plugin,SOURCE,FLAGS). The hosts fix their callbacks' parameters.
define lint_plugin
@clang-format --dry-run -Werror $(1)
@$(CC) $(2) $(PLUGIN_INCLUDES:%=-I%) -Wall -Wextra -Wno-unused-parameter \
	-Wshadow -Werror -O2 -S -o /dev/null $(1)
@clang-tidy --quiet $(1) -- $(2) $(PLUGIN_INCLUDES:%=-I%) -fno-caret-diagnostics
endef
endif
