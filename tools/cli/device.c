// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libuuid7 opens a device and makes sure that it is the module's. Only the
 * writable descriptor that administration needs is opened here.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <uuid7.h>

#include "../common/number.h"
#include "device.h"
#include "diagnose.h"
#include "output.h"

int device_info(unsigned int format, struct uuid7_info *info)
{
	int fd, error = uuid7_open(format, 0, &fd);

	if (error)
		return error;
	close(fd);
	return uuid7_get_info(info);
}

void device_fail(const char *path, int error)
{
	struct diagnosis diagnosis;

	diagnose(path, -error, &diagnosis);
	die("%s", diagnosis.text);
}

void device_require(unsigned int format, struct uuid7_info *info)
{
	int error = device_info(format, info);

	if (error)
		device_fail(format == UUID7_FORMAT_U64 ? DEVICE_SNOWFLAKE :
							 DEVICE_UUID7,
			    error);
}

int device_administer(const char *path, unsigned long request,
		      const void *argument)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	int error = fd < 0 || ioctl(fd, request, argument) ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (error == EACCES || error == EPERM)
		die("%s: not permitted; this needs root (CAP_SYS_ADMIN, outside any user namespace) and write access to the device",
		    path);
	return error;
}

bool device_counter(const char *device, const char *name, uint64_t *value)
{
	char path[96], text[32];

	snprintf(path, sizeof(path), "/sys/class/misc/%s/%s", device, name);
	return read_first_line(path, text, sizeof(text)) &&
	       !parse_u64(text, value);
}
