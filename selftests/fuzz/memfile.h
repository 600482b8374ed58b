/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file in memory, for the targets whose parsers take a path. */
#ifndef SELFTESTS_MEMFILE_H
#define SELFTESTS_MEMFILE_H

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* Replaces the file's content, and returns its path, which never changes. */
static inline const char *put_file(const void *data, size_t size)
{
	static char path[32];
	static int fd;

	if (!*path) {
		fd = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	assert(!ftruncate(fd, 0));
	assert(pwrite(fd, data, size, 0) == (ssize_t)size);
	return path;
}

#endif
