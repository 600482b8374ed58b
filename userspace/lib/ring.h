/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * An io_uring that reads one file, one READ at a time.
 *
 * A fork shares a ring rather than copy it, so the struct must live in memory
 * that the child finds wiped. The ring's descriptor is kept apart, for the
 * child to close. Results are 0, a count of bytes or a negative errno; -EBADF
 * means that the program has closed the descriptor.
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

int uuid7_ring_open(struct uuid7_ring *ring, struct uuid7_descriptor *file,
		    int device_fd, bool sqpoll);
int uuid7_ring_submit(struct uuid7_ring *ring, void *buffer, unsigned int size);

/* Whether the READ is complete. Makes no system call. */
bool uuid7_ring_done(const struct uuid7_ring *ring);

/* Waits for the READ. If it cannot, the READ stays in flight. */
int uuid7_ring_reap(struct uuid7_ring *ring);

/* Frees all but the descriptor. */
void uuid7_ring_unmap(struct uuid7_ring *ring);

#pragma GCC visibility pop

#endif /* UUID7_RING_H */
