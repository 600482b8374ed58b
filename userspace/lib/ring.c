// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The liburing side of a stream. The device is a registered file, so a READ
 * reaches it whatever the program has done to its descriptors. The ring is tied
 * to no thread, since a stream may change hands.
 */
#include "ring.h"

#ifdef UUID7_NO_URING

/* No ring ever opens, so only the first of these is called. */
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

/* With SQPOLL, a completion can show before its entry is given back. */
#define RING_ENTRIES 4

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
	/* Only a polling thread could still pick the entry up. */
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

	/* Sleeping on a number that is now another ring's would never end. */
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
	/* liburing would close the number without asking whose it is. */
	ring->uring.ring_fd = -1;
	io_uring_queue_exit(&ring->uring);
}

#endif /* UUID7_NO_URING */
