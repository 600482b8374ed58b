/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A descriptor that the program may close, and whose number it may reuse. */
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

/* Takes @fd over; after an error it is closed. */
int uuid7_descriptor_adopt(struct uuid7_descriptor *descriptor, int fd);
bool uuid7_descriptor_is_ours(const struct uuid7_descriptor *descriptor);

/* Closes it unless the number has become the program's. */
void uuid7_descriptor_close(struct uuid7_descriptor *descriptor);

static inline void uuid7_close(int fd)
{
	syscall(SYS_close, fd);
}

#pragma GCC visibility pop

#endif /* UUID7_DESCRIPTOR_H */
