# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds and installs libuuid7. The static and the shared library are made from
# the same position-independent objects.

LIBUUID7_SRCS := $(wildcard userspace/lib/*.c)
LIBUUID7_OBJS := $(call objects,$(LIBUUID7_SRCS))
LIBUUID7_A := $(BUILD)/lib/libuuid7.a
LIBUUID7_SO := $(BUILD)/lib/libuuid7.so

# URING=0 builds without liburing, and streams then use the ioctl.
URING ?= 1
URING_STAMP := $(BUILD)/obj/uring.$(URING)
ifeq ($(URING),0)
UUID7_CPPFLAGS += -DUUID7_NO_URING
else
URING_LIBS := -luring
# Only streams use liburing, so a program that has none should not load it.
LIBUUID7_LIBS := -Wl,--push-state,--as-needed $(URING_LIBS) -Wl,--pop-state
endif

all: $(LIBUUID7_A) $(LIBUUID7_SO)

$(LIBUUID7_OBJS): UUID7_CFLAGS += -fPIC -fno-semantic-interposition -fno-plt -fdata-sections

$(LIBUUID7_OBJS): $(URING_STAMP)

# The stamp's name has the value of URING, so a new value rebuilds the objects.
$(URING_STAMP):
	@mkdir -p $(@D) && rm -f $(@D)/uring.* && touch $@

$(LIBUUID7_A): $(LIBUUID7_OBJS)
	$(call show,AR) rm -f $@ && $(AR) rcs $@ $^

# -z nodelete keeps the library in memory after dlclose(), which would otherwise
# lose its last ID, its descriptor and its keys. -z now resolves symbols at load
# time, so that a first call from a signal handler does not run the dynamic
# linker. --sort-section avoids gaps between the page-aligned variables.
$(LIBUUID7_SO).$(VERSION): $(LIBUUID7_OBJS) userspace/lib/libuuid7.map
	$(call show,LD) $(LINK) -shared -o $@ -Wl,-soname,libuuid7.so.1 \
		-Wl,--version-script,userspace/lib/libuuid7.map \
		-Wl,-z,nodelete,-z,now,--defsym=uuid7_never_unloaded=uuid7_next \
		-Wl,--sort-section=alignment $(LIBUUID7_OBJS) $(LIBUUID7_LIBS)

$(LIBUUID7_SO).1: $(LIBUUID7_SO).$(VERSION)
	$(call show,LN) ln -sf $(<F) $@

$(LIBUUID7_SO): $(LIBUUID7_SO).1
	$(call show,LN) ln -sf $(<F) $@

.PHONY: install-lib uninstall-lib
install: install-lib
uninstall: uninstall-lib

install-lib: $(LIBUUID7_A) $(LIBUUID7_SO)
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)' userspace/include/uuid7.h \
		userspace/include/uuid7.hpp
	install -D -m 644 -t '$(DESTDIR)$(INCLUDEDIR)/linux' uapi/linux/uuid7.h
	install -D -m 644 -t '$(DESTDIR)$(LIBDIR)' $(LIBUUID7_A) $(LIBUUID7_SO).$(VERSION)
	ln -sf libuuid7.so.$(VERSION) '$(DESTDIR)$(LIBDIR)/libuuid7.so.1'
	ln -sf libuuid7.so.1 '$(DESTDIR)$(LIBDIR)/libuuid7.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
		-e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e 's|@VERSION@|$(VERSION)|' \
		-e 's|@URING_LIBS@|$(URING_LIBS)|' \
		userspace/lib/uuid7.pc.in >'$(DESTDIR)$(LIBDIR)/pkgconfig/uuid7.pc'
	chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/uuid7.pc'

uninstall-lib:
	rm -f $(foreach f,uuid7.h uuid7.hpp linux/uuid7.h,'$(DESTDIR)$(INCLUDEDIR)/$(f)')
	rm -f $(foreach f,a so so.1 so.$(VERSION),'$(DESTDIR)$(LIBDIR)/libuuid7.$(f)')
	rm -f '$(DESTDIR)$(LIBDIR)/pkgconfig/uuid7.pc'
