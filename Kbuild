# SPDX-License-Identifier: GPL-2.0-only OR MIT

obj-m := uuid7.o
uuid7-y := $(addprefix module/,main.o device.o ioctl.o partial.o fill.o \
	snowflake.o sysfs.o turn.o clone.o page.o random.o copy.o)
uuid7-y += $(addprefix module/window/,ioctl.o state.o clock.o skew.o)
uuid7-y += $(addprefix module/core/src/,window.o timekeeper.o clock_check.o \
	snowflake.o queue.o)

ccflags-y := -I$(src)/uapi

# Distributions backport, so module/compat.h goes by what the headers declare
# and not by the version. $(call uuid7-has,HEADER,WORD,NAME)
uuid7-has = $(shell grep -qsw '$(2)' $(srctree)/include/$(1) && echo -DUUID7_HAS_$(3))

ccflags-y += $(call uuid7-has,linux/hrtimer.h,hrtimer_setup,HRTIMER_SETUP)
ccflags-y += $(call uuid7-has,linux/mm.h,vm_flags_mod,VM_FLAGS_MOD)
ccflags-y += $(call uuid7-has,linux/fs.h,copy_splice_read,COPY_SPLICE_READ)
ccflags-y += $(call uuid7-has,linux/uio.h,iter_iov,ITER_IOV)
ccflags-y += $(call uuid7-has,crypto/chacha.h,struct chacha_state,CHACHA_STATE)
ccflags-y += $(if $(wildcard $(srctree)/arch/$(SRCARCH)/include/asm/cpuid/api.h),-DUUID7_HAS_CPUID_API)

# Builds as for a kernel without the ChaCha library.
ccflags-y += $(if $(UUID7_NO_CHACHA),-DUUID7_NO_CHACHA)
