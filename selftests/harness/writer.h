/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A caller that makes its own IDs in the module's windows, singly or in fills. It
 * is written from the uapi header alone and shares no code with the module or the
 * library, so it also tests that the header is right. Its IDs have no random bits,
 * because order and uniqueness must hold without them.
 */
#ifndef UUID7_SELFTESTS_WRITER_H
#define UUID7_SELFTESTS_WRITER_H

#include "ids.h"

struct writer {
	int fd;
	const struct uuid7_window *shown; /* in the status page */
	struct uuid7_writer given; /* by the module */
	uint64_t last_ns; /* the host's raw time of its last ID or fill */
	bool by_counter; /* it reads the CPU's counter where it may */
};

bool has_windows(void);
/* Sends UUID7_IOC_WINDOW, and returns 0 or a negative errno. */
int ask_window(int fd, uint32_t flags, struct uuid7_writer *given);

/* Opens /dev/uuid7 and maps its page. The writer has no number yet. */
struct writer writer_open(void);
void writer_close(struct writer *writer);

/* Copies the window's fields; returns false if they are not valid. */
bool writer_read_window(const struct writer *writer, struct uuid7_window *copy);
/* Converts a raw time to wall time by the header's formula. */
int64_t window_wall_ns(const struct uuid7_window *window, uint64_t raw_ns);
/* Makes an ID with no ioctl; returns false if the rules allow none. */
bool writer_try(struct writer *writer, struct id *id);
/* The same, but asks once for a window, and for a number if it needs one. */
bool writer_make(struct writer *writer, struct id *id);
/* Like writer_make(), for @count IDs in consecutive turns. */
bool writer_fill(struct writer *writer, struct id *ids, uint32_t count);
/* Asks until it has made an ID in a window; dies if none opens. */
struct id writer_next(struct writer *writer);

/* How far a window's time may be from the wall clock. */
#define WINDOW_ERROR_MAX_NS 100

/* Dies if the window's time is further off. Returns false if it ended meanwhile. */
bool window_is_true(struct writer *writer);
/* Dies unless the counter, where offered, lies between two vDSO readings. */
void check_counter(struct writer *writer);

#endif /* UUID7_SELFTESTS_WRITER_H */
