/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Helpers that read a device through io_uring, one READ at a time. */
#ifndef UUID7_SELFTESTS_RING_H
#define UUID7_SELFTESTS_RING_H

#include <liburing.h>

#include "base.h"

/* Whether io_uring is allowed here. A sysctl or a sandbox may refuse it. */
bool has_rings(void);
void ring_submit_read(struct io_uring *ring, int fd, void *buf, size_t len,
		      int rw_flags);
/* Waits for a completion, and returns its result. */
int ring_reap(struct io_uring *ring);

#endif /* UUID7_SELFTESTS_RING_H */
