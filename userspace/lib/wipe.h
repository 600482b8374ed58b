/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeping a forked child from using its parent's IDs and keys. */
#ifndef UUID7_WIPE_H
#define UUID7_WIPE_H

#include <sys/mman.h>

#include "base.h"

#define UUID7_NO_SUCH_ADVICE 0x7e57

/*
 * Has a child find these whole pages zero. Where this fails, as under some
 * sandboxes and emulators, the caller must keep nothing from one call to the next.
 */
static inline int uuid7_wipe_on_fork(void *pages, size_t size)
{
	/* A system that agrees to any advice follows none. */
	if (!madvise(pages, size, UUID7_NO_SUCH_ADVICE))
		return -ENOSYS;
	if (!madvise(pages, size, MADV_WIPEONFORK))
		return 0;
	return errno == EINVAL ? -ENOSYS : -errno;
}

#endif /* UUID7_WIPE_H */
