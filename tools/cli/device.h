/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel module, beyond what libuuid7 asks of it. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define DEVICE_UUID7	 "/dev/uuid7"
#define DEVICE_SNOWFLAKE "/dev/snowflake"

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
