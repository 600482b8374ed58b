# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Links each program of the device and faults suites with the C files in this
# folder. Include it after suite.mk.

SUPPORT := $(notdir $(wildcard $(SRC)/selftests/harness/*.c))
vpath %.c $(SRC)/selftests/harness

SUPPORT_OBJS := $(SUPPORT:%.c=$(OUTPUT)/%.o)
LDLIBS += -luring -lm -pthread

$(filter-out %32,$(TEST_GEN_PROGS)): $(SUPPORT_OBJS)

$(SUPPORT_OBJS): $(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) -O2 $< -o $@

# NAME32 is NAME.c as a 32-bit program, for which no liburing is installed.
# The kernel's asm/ headers serve both sizes.
M32 := -m32 -Wno-psabi -DWITHOUT_LIBURING \
	-idirafter /usr/include/x86_64-linux-gnu
SUPPORT_OBJS32 := $(filter-out %/ring.32.o,$(SUPPORT_OBJS:.o=.32.o))

$(filter %32,$(TEST_GEN_PROGS)): $(OUTPUT)/%32: %.c $(SUPPORT_OBJS32)
	$(call msg,CC,,$@)
	$(Q)$(LINK.c) $(M32) $^ -pthread -o $@

$(SUPPORT_OBJS32): $(OUTPUT)/%.32.o: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(COMPILE.c) $(M32) -O1 $< -o $@

EXTRA_CLEAN += $(SUPPORT_OBJS) $(SUPPORT_OBJS32)
