// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Implements flakes.h on the real device. The device is closed after each call,
 * so that a test can unload the module.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "flakes.h"

int device_take(uint64_t *id)
{
	struct uuid7_fill_args fill = {
		.addr = (uintptr_t)id,
		.count = 1,
		.format = UUID7_FORMAT_U64,
		.flags = UUID7_FILL_NOWAIT,
	};
	int fd = open(DEVICE_PATH, O_RDONLY), err;

	if (fd < 0)
		return -errno;
	err = ioctl(fd, UUID7_IOC_FILL, &fill) == 1 ? 0 : -errno;
	close(fd);
	return err;
}

int device_control(const char *command, const char *argument)
{
	(void)command;
	(void)argument;
	return -EINVAL;
}
