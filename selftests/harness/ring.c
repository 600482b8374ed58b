// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Helpers that read a device through io_uring, one READ at a time. */
#include <unistd.h>

#include "ring.h"

bool has_rings(void)
{
	struct io_uring_params params = {};

	/* The kernel checks permission before size, so EINVAL means allowed. */
	return io_uring_queue_init_params(0, &(struct io_uring){}, &params) ==
	       -EINVAL;
}

void ring_submit_read(struct io_uring *ring, int fd, void *buf, size_t len,
		      int rw_flags)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(ring);

	require(sqe);
	io_uring_prep_read(sqe, fd, buf, len, 0);
	sqe->rw_flags = rw_flags;
	require(io_uring_submit(ring) == 1);
}

int ring_reap(struct io_uring *ring)
{
	struct io_uring_cqe *cqe;
	int res;

	do
		res = io_uring_wait_cqe(ring, &cqe);
	while (res == -EINTR);
	require(!res);
	res = cqe->res;
	io_uring_cqe_seen(ring, cqe);
	return res;
}
