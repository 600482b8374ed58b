/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A descriptor of a stream's, with enough about its file to notice that the
 * application has closed it and reused the number.
 */
#ifndef UUID7_DESCRIPTOR_H
#define UUID7_DESCRIPTOR_H

#include <sys/syscall.h>
#include <unistd.h>

#include "base.h"

#pragma GCC visibility push(hidden)

struct uuid7_descriptor {
	int fd;
	int mark;
	uint64_t dev;
	uint64_t ino;
};

#define UUID7_NO_DESCRIPTOR ((struct uuid7_descriptor){ .fd = -1 })

/* Records @fd in @descriptor. After an error, @fd has been closed. */
int uuid7_descriptor_adopt(struct uuid7_descriptor *descriptor, int fd);

/* Whether the number still refers to the file that was adopted. */
bool uuid7_descriptor_is_ours(const struct uuid7_descriptor *descriptor);

/* Closes the descriptor, unless its number now belongs to the application. */
void uuid7_descriptor_close(struct uuid7_descriptor *descriptor);

/* close(), but not a cancellation point. */
static inline void uuid7_close(int fd)
{
	syscall(SYS_close, fd);
}

#pragma GCC visibility pop

#endif /* UUID7_DESCRIPTOR_H */
