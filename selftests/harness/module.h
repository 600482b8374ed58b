/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Loading and unloading the module, whose file is $UUID7_KO. The caller has made
 * sure that it runs in a guest, or that the user has asked for this.
 */
#ifndef UUID7_SELFTESTS_MODULE_H
#define UUID7_SELFTESTS_MODULE_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base.h"

/* Returns 0 or a negative errno. */
static inline int try_load(const char *parameters)
{
	const char *path = getenv("UUID7_KO");
	int fd = path ? open(path, O_RDONLY) : -1, err;

	require(fd >= 0);
	err = result(syscall(SYS_finit_module, fd, parameters, 0));
	close(fd);
	return err;
}

/* Returns 0 or a negative errno, which is -EWOULDBLOCK if the module is in use. */
static inline int try_unload(void)
{
	return result(syscall(SYS_delete_module, "uuid7", O_NONBLOCK));
}

/* Unloads the module, if it is loaded, as soon as its last user has gone. */
static inline void unload(void)
{
	int err;

	/* A closed ring lets go of its files a little later. */
	await((err = try_unload()) != -EWOULDBLOCK);
	require(!err || err == -ENOENT);
}

/* Loads the module afresh, with parameters that are formatted as by printf(). */
static inline __attribute__((format(printf, 1, 2))) void reload(const char *fmt,
								...)
{
	char parameters[128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(parameters, sizeof(parameters), fmt, args);
	va_end(args);
	unload();
	require(!try_load(parameters));
}

#endif /* UUID7_SELFTESTS_MODULE_H */
