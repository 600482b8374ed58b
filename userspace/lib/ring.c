// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * All of the library's calls to liburing; see ring.h.
 *
 * The device is registered with the ring, so a READ reaches it even if the program
 * has closed or reused its descriptor. A stream may pass to another thread, so the
 * ring uses no flag that ties it to one, such as IORING_SETUP_SINGLE_ISSUER.
 */
#include "ring.h"

#ifdef UUID7_NO_URING

/* Without liburing, opening a ring always fails, and the rest is never called. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int uuid7_ring_open(struct uuid7_ring *ring, struct uuid7_descriptor *file,
		    int device_fd, bool sqpoll)
{
	return -ENOSYS;
}

int uuid7_ring_submit(struct uuid7_ring *ring, void *buffer, unsigned int size)
{
	return -ENOSYS;
}

bool uuid7_ring_done(const struct uuid7_ring *ring)
{
	return true;
}

int uuid7_ring_reap(struct uuid7_ring *ring)
{
	return -ENOSYS;
}

void uuid7_ring_unmap(struct uuid7_ring *ring)
{
}

#else

/*
 * One entry would not do. The polling thread can post a completion before it frees
 * the submission's entry, and the next submission would then find no room.
 */
#define RING_ENTRIES   4

/* The polling thread goes to sleep after this long without work. */
#define SQPOLL_IDLE_MS 10

int uuid7_ring_open(struct uuid7_ring *ring, struct uuid7_descriptor *file,
		    int device_fd, bool sqpoll)
{
	struct io_uring_params params = {
		.flags = sqpoll ? IORING_SETUP_SQPOLL : 0,
		.sq_thread_idle = SQPOLL_IDLE_MS,
	};
	int err = io_uring_queue_init_params(RING_ENTRIES, &ring->uring,
					     &params);

	if (err)
		return err;
	ring->file = file;
	ring->in_flight = false;
	err = uuid7_descriptor_adopt(file, ring->uring.ring_fd);
	if (!err)
		err = io_uring_ring_dontfork(&ring->uring);
	if (!err)
		err = io_uring_register_files(&ring->uring, &device_fd, 1);
	if (err) {
		uuid7_ring_unmap(ring);
		uuid7_descriptor_close(file);
	}
	return err;
}

int uuid7_ring_submit(struct uuid7_ring *ring, void *buffer, unsigned int size)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(&ring->uring);
	int ret;

	if (!sqe)
		return -EAGAIN;
	io_uring_prep_read(sqe, 0, buffer, size, -1);
	io_uring_sqe_set_flags(sqe, IOSQE_FIXED_FILE);
	ring->in_flight = true;
	ret = io_uring_submit(&ring->uring);
	if (ret >= 0)
		return 0;
	/* The READ was not submitted, but a polling thread may still find it. */
	ring->in_flight = ring->uring.flags & IORING_SETUP_SQPOLL;
	return uuid7_descriptor_is_ours(ring->file) ? ret : -EBADF;
}

bool uuid7_ring_done(const struct uuid7_ring *ring)
{
	return io_uring_cq_ready(&ring->uring);
}

int uuid7_ring_reap(struct uuid7_ring *ring)
{
	struct io_uring_cqe *cqe;
	int ret;

	/*
	 * If the program has reused our descriptor's number for a ring of its
	 * own, we would wait on that ring for ever.
	 */
	if (!uuid7_ring_done(ring) && !uuid7_descriptor_is_ours(ring->file))
		return -EBADF;
	do
		ret = io_uring_wait_cqe(&ring->uring, &cqe);
	while (ret == -EINTR);
	if (ret)
		return ret;
	ret = cqe->res;
	io_uring_cqe_seen(&ring->uring, cqe);
	ring->in_flight = false;
	return ret;
}

void uuid7_ring_unmap(struct uuid7_ring *ring)
{
	/* liburing would close the descriptor, which may now be the program's. */
	ring->uring.ring_fd = -1;
	io_uring_queue_exit(&ring->uring);
}

#endif /* UUID7_NO_URING */
