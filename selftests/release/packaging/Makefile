# SPDX-License-Identifier: GPL-2.0-only OR MIT

TEST_PROGS := install.py container.py deb.py selinux.py kselftests.py system.py \
	release.py steps.py dkms.py
TEST_GEN_FILES := client no_uring

include ../../harness/suite.mk

$(OUTPUT)/client: LDLIBS += -L$(BUILD)/lib -luuid7
