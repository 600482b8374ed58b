// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module's state, for programs that would rather not send an ioctl. */
#include <uuid7.h>

#include "device.h"

int uuid7_get_info(struct uuid7_info *info)
{
	int saved __restore_errno = errno;
	int fd = uuid7_device_open(UUID7_FORMAT_RAW, 0), err;

	/* Every device gives the same answer, and a container may have just one. */
	if (fd < 0) {
		err = fd;
		fd = uuid7_device_open(UUID7_FORMAT_U64, 0);
		if (fd < 0)
			return err;
	}
	err = uuid7_sys_ioctl(fd, UUID7_IOC_INFO, info);
	uuid7_close(fd);
	return err;
}
