/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Files that are read as they are, before any output. "-" is standard input. */
#ifndef CLI_FILE_H
#define CLI_FILE_H

#include <stddef.h>

/* A path as messages name it. */
const char *file_name(const char *path);

/* open() for reading, with further @flags. */
int file_try_open(const char *path, int flags);
void file_close(int fd);

/* A failure of these two ends the run. file_read() returns 0 at the end. */
int file_open(const char *path);
size_t file_read(int fd, const char *path, void *buffer, size_t size);

/* Read until the file ends or @buffer is full. Returns the number of bytes. */
size_t file_read_all(int fd, const char *path, char *buffer, size_t size);

#endif
