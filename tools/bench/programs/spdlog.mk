# SPDX-License-Identifier: GPL-2.0-only OR MIT
#
# Builds spdlog.cc on the stand-in for the module. It is read after the root's Makefile.

$(BUILD)/bench/spdlog: tools/bench/programs/spdlog.cc $(MODELLED_OBJS) $(LIBUUID7_A) \
		userspace/include/uuid7.hpp
	$(call show,CXX) $(CXX) -std=gnu++17 -Wall -Wextra -DNDEBUG -Iuapi -Iuserspace/include \
		-isystem $(CACHE)/peers/boost/include $(CXXFLAGS) -o $@ $(filter-out %.hpp,$^) \
		$(STANDIN_LDFLAGS) $(LIBUUID7_LIBS) $$(pkg-config --cflags --libs spdlog)
