/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Put before durable.c and file.c, this sends their system calls to disk.c. */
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
int disk_rename(const char *from, const char *to);
int disk_unlink(const char *name);
int disk_succeed(void);

#define open(path, flags, ...) disk_open(path, flags)
#define openat(folder, name, flags, ...) disk_open(name, flags)
#define read disk_read
#define write disk_write
#define fsync disk_fsync
#define renameat(folder, from, same, to) disk_rename(from, to)
#define unlinkat(folder, name, flags) disk_unlink(name)
#define close(fd) disk_succeed()
#define flock(fd, how) ((void)(fd), disk_succeed())
#define mkdir(path, mode) disk_succeed()
#define realpath(path, real) NULL

#endif
