/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The system calls that reach the module. The library reaches it only through these
 * and ring.h, so the tests can put a stand-in in their place. Each returns the
 * kernel's result, or a negative errno.
 */
#ifndef UUID7_SYSCALLS_H
#define UUID7_SYSCALLS_H

#include <linux/uuid7.h>

#pragma GCC visibility push(hidden)

enum uuid7_device {
	UUID7_DEVICE_IDS,
	UUID7_DEVICE_SNOWFLAKE,
	UUID7_DEVICES
};

/* Opens a device for reading, with close-on-exec and these further open() flags. */
int uuid7_sys_open(enum uuid7_device device, int flags);

/* Returns 0 if the device exists. This works when no descriptor is free. */
int uuid7_sys_exists(enum uuid7_device device);

int uuid7_sys_ioctl(int fd, unsigned int command, void *arg);

/* Waits until @fd is readable, a signal comes or the time is up. */
int uuid7_sys_poll(int fd, long long timeout_ns);

/* Maps the status page in place of the page at @where. */
int uuid7_sys_map(int fd, void *where);

#pragma GCC visibility pop

#endif /* UUID7_SYSCALLS_H */
