/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Sends the system calls of durable.c and file.c to disk.c. The Makefile
 * includes this header ahead of those files.
 */
#ifndef SIM_SYSCALLS_H
#define SIM_SYSCALLS_H

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int disk_open(const char *path, int flags);
ssize_t disk_read(int fd, void *data, size_t size);
ssize_t disk_write(int fd, const void *data, size_t size);
int disk_fsync(int fd);
int disk_rename(int folder, const char *from, int same, const char *to);
int disk_unlink(int folder, const char *name, int flags);
int disk_succeed(void);

#define open(path, flags, ...) disk_open(path, flags)
#define openat(folder, name, flags, ...) \
	((void)(folder), disk_open(name, flags))
#define read	      disk_read
#define write	      disk_write
#define fsync	      disk_fsync
#define renameat      disk_rename
#define unlinkat      disk_unlink
#define close(...)    disk_succeed()
#define flock(...)    disk_succeed()
#define mkdir(...)    disk_succeed()
#define realpath(...) NULL

#endif
