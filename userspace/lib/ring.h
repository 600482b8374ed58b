/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An io_uring that reads one file, with at most one READ outstanding.
 *
 * After a fork, parent and child would share the ring's queues. So the struct must
 * live in memory that the child finds zeroed. The ring's descriptor is stored
 * outside it, so that the child can still close that.
 *
 * The functions return 0, a count of bytes, or a negative errno. -EBADF means that
 * the program has closed the ring's descriptor.
 */
#ifndef UUID7_RING_H
#define UUID7_RING_H

#ifndef UUID7_NO_URING
#include <liburing.h>
#endif

#include "descriptor.h"

#pragma GCC visibility push(hidden)

struct uuid7_ring {
#ifndef UUID7_NO_URING
	struct io_uring uring;
#endif
	const struct uuid7_descriptor *file;
	bool in_flight; /* the kernel may yet write to the buffer */
};

/* Makes a ring that reads @device_fd, and stores its descriptor in @file. */
int uuid7_ring_open(struct uuid7_ring *ring, struct uuid7_descriptor *file,
		    int device_fd, bool sqpoll);

/* Starts a READ of @size bytes into @buffer. */
int uuid7_ring_submit(struct uuid7_ring *ring, void *buffer, unsigned int size);

/* Whether the READ is complete. Makes no system call. */
bool uuid7_ring_done(const struct uuid7_ring *ring);

/* Waits for the READ and returns its result. If waiting fails, it stays in flight. */
int uuid7_ring_reap(struct uuid7_ring *ring);

/* Frees the ring's memory, but leaves its descriptor open. */
void uuid7_ring_unmap(struct uuid7_ring *ring);

#pragma GCC visibility pop

#endif /* UUID7_RING_H */
