/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stops the library at a chosen point, so that a race happens every time. The
 * program that includes this defines ioctl(), which the shared library then
 * calls in place of libc's.
 */
#ifndef UUID7_TEST_LIB_HOOK_H
#define UUID7_TEST_LIB_HOOK_H

#include <stdarg.h>
#include <sys/ioctl.h>

#include "../harness/library.h"

typedef void hook_fn(void);

/* Runs after every empty FILL, which ends the opening of a device. */
static hook_fn *_Atomic on_open;
/* Runs once, when the module has given a writer that is not yet in its slot. */
static hook_fn *_Atomic on_writer;
static atomic_long fills;

int ioctl(int fd, IOCTL_REQUEST request, ...)
{
	unsigned int command = request;
	hook_fn *hook = NULL;
	va_list args;
	void *arg;
	int ret;

	va_start(args, request);
	arg = va_arg(args, void *);
	va_end(args);
	ret = syscall(SYS_ioctl, fd, request, arg);
	if (command == UUID7_IOC_FILL && ((struct uuid7_fill_args *)arg)->count)
		fills++;
	else if (command == UUID7_IOC_FILL)
		hook = on_open;
	else if (command == UUID7_IOC_WINDOW && !ret)
		hook = atomic_exchange(&on_writer, NULL);
	if (hook)
		hook();
	return ret;
}

#endif /* UUID7_TEST_LIB_HOOK_H */
