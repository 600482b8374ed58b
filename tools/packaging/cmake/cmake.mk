# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# The CMake package, which is installed with the library.

CMAKE_DIR = $(DESTDIR)$(LIBDIR)/cmake/uuid7
CMAKE_FILES := uuid7Config.cmake uuid7ConfigVersion.cmake

.PHONY: install-cmake uninstall-cmake
install-lib: install-cmake
uninstall-lib: uninstall-cmake

install-cmake:
	install -d '$(CMAKE_DIR)'
	include=$$(realpath -m --relative-to='$(DESTDIR)$(LIBDIR)' '$(DESTDIR)$(INCLUDEDIR)') && \
	for file in $(CMAKE_FILES); do \
		sed -e 's|@VERSION@|$(VERSION)|' -e "s|@INCLUDE_FROM_LIB@|$$include|" \
			-e 's|@STATIC_LIBS@|$(URING_LIBS)|' \
			tools/packaging/cmake/$$file.in >'$(CMAKE_DIR)'/$$file && \
		chmod 644 '$(CMAKE_DIR)'/$$file || exit; \
	done

uninstall-cmake:
	rm -f $(foreach file,$(CMAKE_FILES),'$(CMAKE_DIR)/$(file)')
	[ ! -d '$(CMAKE_DIR)' ] || rmdir --ignore-fail-on-non-empty '$(CMAKE_DIR)'
