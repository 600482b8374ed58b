/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel module, beyond what libuuid7 asks of it. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define DEVICE_UUID7	 "/dev/uuid7"
#define DEVICE_SNOWFLAKE "/dev/snowflake"

struct diagnosis {
	/* One word for programs; uuid7(1) lists them. */
	const char *cause;
	char text[512];
};

/* @error is the positive errno from opening @path for reading. */
void diagnose(const char *path, int error, struct diagnosis *diagnosis);

/* For the kernel's small files. The newline is dropped. */
bool read_first_line(const char *path, char *text, size_t size);

/* End the run with the cause of a negative errno from opening @path. */
_Noreturn void device_fail(const char *path, int error);

/* uuid7_get_info(), if the device that serves @format opens. Returns 0 or a negative errno. */
int device_info(unsigned int format, struct uuid7_info *info);

/* The same, but a failure ends the run, with its cause. */
void device_require(unsigned int format, struct uuid7_info *info);

/* Run an administrative ioctl. Returns 0 or a positive errno, unless it is not permitted. */
int device_administer(const char *path, unsigned long request,
		      const void *argument);

/* Read /sys/class/misc/@device/@name, which only root may. */
bool device_counter(const char *device, const char *name, uint64_t *value);

#endif
