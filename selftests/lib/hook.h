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

#include "../support/library.h"

typedef void hook_fn(void);

/* Runs after every empty FILL, which ends the opening of a device. */
static hook_fn *_Atomic on_open;
/* Runs once, when a prefetch is done but its batch is not yet published. */
static hook_fn *_Atomic on_prefetch;
static atomic_long prefetches;

int ioctl(int fd, IOCTL_REQUEST request, ...)
{
	const struct uuid7_fill_args *fill;
	hook_fn *hook = NULL;
	va_list args;
	int ret;

	va_start(args, request);
	fill = va_arg(args, void *);
	va_end(args);
	ret = syscall(SYS_ioctl, fd, request, fill);
	if (request == UUID7_IOC_FILL && !fill->count)
		hook = on_open;
	if (request == UUID7_IOC_FILL && (fill->flags & UUID7_FILL_PREFETCH)) {
		prefetches++;
		hook = atomic_exchange(&on_prefetch, NULL);
	}
	if (hook)
		hook();
	return ret;
}

#endif /* UUID7_TEST_LIB_HOOK_H */
