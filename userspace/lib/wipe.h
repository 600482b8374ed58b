/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Keeping a forked child from using its parent's IDs and keys. */
#ifndef UUID7_WIPE_H
#define UUID7_WIPE_H

#include <sys/mman.h>

#include "base.h"

#define UUID7_NO_SUCH_ADVICE 0x7e57

/*
 * Has the kernel zero these whole pages in a forked child. This fails under some
 * sandboxes and emulators. The caller must then keep no IDs or keys between calls.
 */
static inline int uuid7_wipe_on_fork(void *pages, size_t size)
{
	/* qemu-user reports success for any advice and ignores it, so test that. */
	if (!madvise(pages, size, UUID7_NO_SUCH_ADVICE))
		return -ENOSYS;
	if (!madvise(pages, size, MADV_WIPEONFORK))
		return 0;
	return errno == EINVAL ? -ENOSYS : -errno;
}

#endif /* UUID7_WIPE_H */
