/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The file that carries the floor over a reload or a reboot. Calls return 0 or
 * a negative errno for durable_strerror().
 */
#ifndef CLI_FLOOR_FILE_H
#define CLI_FLOOR_FILE_H

#include <uuid7.h>

int floor_file_read(const char *path, uuid7_t *id);
int floor_file_write(const char *path, const uuid7_t *id);

#endif
