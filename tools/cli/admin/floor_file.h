/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reads and writes the file that keeps the floor over a reload or a reboot. Both
 * calls return 0, or a negative errno that durable_strerror() can explain.
 */
#ifndef CLI_FLOOR_FILE_H
#define CLI_FLOOR_FILE_H

#include <uuid7.h>

int floor_file_read(const char *path, uuid7_t *id);
int floor_file_write(const char *path, const uuid7_t *id);

#endif
