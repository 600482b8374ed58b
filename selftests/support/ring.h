/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A READ through io_uring, one at a time. */
#ifndef UUID7_SELFTESTS_RING_H
#define UUID7_SELFTESTS_RING_H

#include <liburing.h>

#include "base.h"

/* A sysctl or a sandbox may refuse io_uring. */
bool has_rings(void);
void ring_submit_read(struct io_uring *ring, int fd, void *buf, size_t len,
		      int rw_flags);
/* Waits for a completion, and returns its result. */
int ring_reap(struct io_uring *ring);

#endif /* UUID7_SELFTESTS_RING_H */
