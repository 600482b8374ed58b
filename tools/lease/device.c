// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The agent's two ioctls on /dev/snowflake. The tests link a stand-in in place
 * of this file.
 *
 * The device is opened anew for each call, so that the agent never keeps the
 * module from being unloaded. It is opened for writing even to read the state.
 * That way, an agent without the right to grant fails before it has moved a
 * record.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "host.h"

static int device_call(unsigned long command, const void *argument)
{
	int fd = open(DEVICE_PATH, O_RDWR | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	err = ioctl(fd, command, argument) ? -errno : 0;
	close(fd);
	return err;
}

int device_info(struct uuid7_info *info)
{
	*info = (struct uuid7_info){};
	return device_call(UUID7_IOC_INFO, info);
}

int device_grant(const struct uuid7_grant *grant)
{
	return device_call(UUID7_IOC_GRANT, grant);
}
