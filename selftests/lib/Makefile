# SPDX-License-Identifier: GPL-2.0-only OR MIT

# Most of these tests link with the libraries as built. The sanitized ones compile
# the library's sources again.
SHARED := order threads descriptors sandbox fallback snowflake cost dlclose \
	processes handoffs layouts after startup
EXAMPLES := json_logger ring_logger
ON_STANDIN := $(addsuffix _standin,order clocks generator processes handoffs)
NATIVE := text chacha edges public clocks generator $(ON_STANDIN) order_tsan \
	order_standin_tsan $(if $(OFFLINE),,memcheck)

TEST_GEN_PROGS := $(SHARED) static
TEST_GEN_FILES := $(EXAMPLES) plugin1.so plugin2.so
TEST_PROGS := examples.py
TEST_PROGS_EXTENDED := two_hosts.py
# A cross compiler's programs run only in a guest.
ifeq ($(firstword $(subst -, ,$(shell $(CC) -dumpmachine))),$(shell uname -m))
TEST_GEN_FILES += $(NATIVE)
endif

CFLAGS += -D_GNU_SOURCE= -O1 -pthread
OVERRIDE_TARGETS := 1

include ../harness/suite.mk
include ../harness/standin/standin.mk

LIB := $(BUILD)/lib
LIBS := -Wl,--as-needed -luring -ldl
SOURCES := $(wildcard $(SRC)/userspace/lib/*.c)
STANDIN := $(STANDIN_SRCS:%.c=$(OUTPUT)/obj/%.o)
SUPPORT := $(addprefix $(OUTPUT)/obj/selftests/harness/,base.o ids.o checker.o)
LOCAL_HDRS += $(wildcard ../harness/standin/*.h)
HEADERS := $(LOCAL_HDRS) $(wildcard $(SRC)/userspace/lib/*.h)
PROGRAM = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c %.o %.a,$^)

$(TEST_GEN_PROGS) $(addprefix $(OUTPUT)/,$(filter-out chacha,$(NATIVE))): $(SUPPORT)

$(addprefix $(OUTPUT)/,$(SHARED)): $(OUTPUT)/%: %.c $(LOCAL_HDRS) | $(LIB)/libuuid7.so
	$(PROGRAM) -L$(LIB) -Wl,--as-needed -luuid7 $(LIBS)

$(addprefix $(OUTPUT)/,$(EXAMPLES)): $(OUTPUT)/%: $(SRC)/userspace/examples/%.c $(LOCAL_HDRS)
	$(PROGRAM) -L$(LIB) -luuid7 $(LIBS)

$(OUTPUT)/dlclose: LDFLAGS += -Wl,-rpath,'$$ORIGIN'
$(OUTPUT)/plugin%.so: plugin.c $(LIB)/libuuid7.a
	$(PROGRAM) -shared -fPIC -Wl,--exclude-libs,ALL

$(OUTPUT)/clocks $(OUTPUT)/generator $(OUTPUT)/memcheck: $(OUTPUT)/%: %.c $(LIB)/libuuid7.a $(HEADERS)
	$(PROGRAM)

$(OUTPUT)/generator $(OUTPUT)/generator_standin: private LDFLAGS += \
	-Wl,--wrap=uuid7_cpu_random,--wrap=uuid7_getrandom,--wrap=standin_window

$(OUTPUT)/chacha: chacha.c $(SRC)/userspace/lib/chacha.c $(HEADERS)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -lsodium

# This test includes window.c, and takes from the library only what it does not
# define itself.
$(OUTPUT)/edges: edges.c $(LIB)/libuuid7.a $(HEADERS)
	$(PROGRAM) -O2

$(OUTPUT)/public: public.c $(LIB)/libuuid7.a $(HEADERS)
	$(PROGRAM) -O2 -lsodium -lm

$(OUTPUT)/static: static.c $(LIB)/libuuid7.a $(LOCAL_HDRS)
	$(PROGRAM) -static

$(OUTPUT)/text: text.c $(HEADERS) $(addprefix $(SRC)/userspace/lib/, \
		text.c codec_scalar.c codec_vector.c error.c id.c random.c slot.c chacha.c entropy.c)
	$(PROGRAM) -fsanitize=address,undefined -fno-sanitize-recover=all $(LIBS)

# Never instrumented: ThreadSanitizer does not see the kernel's stores either,
# and must not take the checker's atomics for the library's.
$(STANDIN) $(SUPPORT): $(OUTPUT)/obj/%.o: $(SRC)/%.c $(HEADERS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -O2 -c -o $@ $<

$(addprefix $(OUTPUT)/,$(ON_STANDIN)): $(OUTPUT)/%_standin: %.c $(STANDIN) $(LIB)/libuuid7.a $(HEADERS)
	$(PROGRAM) $(STANDIN_LDFLAGS) $(LIBS)

$(OUTPUT)/tsan.a: $(filter-out %/codec_vector.c,$(SOURCES)) $(HEADERS) $(LIB)/libuuid7.a
	rm -rf $@ $(OUTPUT)/tsan && mkdir $(OUTPUT)/tsan
	cd $(OUTPUT)/tsan && $(CC) $(CPPFLAGS) $(CFLAGS) -fsanitize=thread -Wno-tsan -c $(filter %.c,$^)
	$(AR) rcs $@ $(OUTPUT)/tsan/*.o $(BUILD)/obj/userspace/lib/codec_vector.o

$(OUTPUT)/order_tsan: order.c $(OUTPUT)/tsan.a
	$(PROGRAM) -fsanitize=thread $(LIBS)

$(OUTPUT)/order_standin_tsan: order.c $(STANDIN) $(OUTPUT)/tsan.a
	$(PROGRAM) -fsanitize=thread $(STANDIN_LDFLAGS) $(LIBS)
