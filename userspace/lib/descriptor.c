// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling a stream's descriptors from files that have since taken their numbers. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "descriptor.h"

/*
 * The inode tells one ring from another, but every opening of the device has the
 * same one. So we also tag each descriptor with a signal number, through F_SETSIG.
 * That has no effect without O_ASYNC, which we never set.
 */
int uuid7_descriptor_adopt(struct uuid7_descriptor *descriptor, int fd)
{
	static atomic_uint adopted;
	int mark = 1 + atomic_fetch_add(&adopted, 1) % (NSIG - 1);
	struct stat st;

	if (fstat(fd, &st) || fcntl(fd, F_SETSIG, mark)) {
		int err = -errno;

		uuid7_close(fd);
		return err;
	}
	*descriptor = (struct uuid7_descriptor){
		.fd = fd, .mark = mark, .dev = st.st_dev, .ino = st.st_ino
	};
	return 0;
}

bool uuid7_descriptor_is_ours(const struct uuid7_descriptor *descriptor)
{
	struct stat st;

	return descriptor->fd >= 0 && !fstat(descriptor->fd, &st) &&
	       st.st_dev == descriptor->dev && st.st_ino == descriptor->ino &&
	       fcntl(descriptor->fd, F_GETSIG) == descriptor->mark;
}

void uuid7_descriptor_close(struct uuid7_descriptor *descriptor)
{
	if (uuid7_descriptor_is_ours(descriptor))
		uuid7_close(descriptor->fd);
	*descriptor = UUID7_NO_DESCRIPTOR;
}
