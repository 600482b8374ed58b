/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Asks the module for its state, administers it, and explains why it cannot be used. */
#ifndef CLI_DEVICE_H
#define CLI_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define DEVICE_UUID7	 "/dev/uuid7"
#define DEVICE_SNOWFLAKE "/dev/snowflake"

/* Why a device cannot be used. */
struct diagnosis {
	/* One word for programs; uuid7(1) lists them. */
	const char *cause;
	/* The cause and the cure, for people. */
	char text[512];
};

/* Work out why opening @path for reading has failed with the positive errno @error. */
void diagnose(const char *path, int error, struct diagnosis *diagnosis);

/* Read the first line of a small file in /proc or /sys, without its newline. */
bool read_first_line(const char *path, char *text, size_t size);

/* Exit with the diagnosis of @error, a negative errno from opening @path. */
_Noreturn void device_fail(const char *path, int error);

/*
 * Check that the device for @format can be opened, and get the module's state.
 * Returns 0 or a negative errno.
 */
int device_info(unsigned int format, struct uuid7_info *info);

/* Like device_info(), but a failure ends the program with its diagnosis. */
void device_require(unsigned int format, struct uuid7_info *info);

/*
 * Run an administrative ioctl. Returns 0 or a positive errno. If the user lacks
 * the privilege, it ends the program.
 */
int device_administer(const char *path, unsigned long request,
		      const void *argument);

/* Read the counter /sys/class/misc/@device/@name. This fails for all but root. */
bool device_counter(const char *device, const char *name, uint64_t *value);

#endif
