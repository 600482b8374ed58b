// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "../output.h"
#include "file.h"

const char *file_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

int file_try_open(const char *path, int flags)
{
	return strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | flags) :
				   STDIN_FILENO;
}

void file_close(int fd)
{
	if (fd > STDIN_FILENO)
		close(fd);
}

int file_open(const char *path)
{
	int fd = file_try_open(path, 0);

	if (fd < 0)
		die("%s: %s", path, strerror(errno));
	return fd;
}

size_t file_read(int fd, const char *path, void *buffer, size_t size)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer, size));

	if (got < 0)
		die("%s: %s", file_name(path), strerror(errno));
	return got;
}

size_t file_read_all(int fd, const char *path, char *buffer, size_t size)
{
	size_t total = 0, got;

	do {
		got = file_read(fd, path, buffer + total, size - total);
		total += got;
	} while (got && total < size);
	return total;
}
