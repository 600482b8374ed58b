/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module, as the rest of the library uses it. */
#ifndef UUID7_DEVICE_H
#define UUID7_DEVICE_H

#include <uuid7.h>

#include "node.h"
#include "sys.h"

#pragma GCC visibility push(hidden)

/* Opens the process's descriptor for 128-bit IDs, and maps the status page. */
int uuid7_device_attach(void);

/* Once attached: the status page, or NULL if there is no prefetching. */
const struct uuid7_status_page *uuid7_device_page(void);
unsigned int uuid7_device_hold_us(void);

/* The process's descriptor for @node, opened if need be. It may be stale. */
int uuid7_device_fd(enum uuid7_node node);

/* A new descriptor whose reads have this format and these flags. */
int uuid7_device_open(unsigned int format, unsigned int flags);

/* One FILL of 1 or more IDs, restarted after a signal. Returns how many. */
int uuid7_device_fill_fd(int fd, void *ids, size_t count, unsigned int format,
			 unsigned int flags);

/* The same on the process's descriptor, which is opened again if stale. */
int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags);

/* A word of the status page. A 32-bit kernel may store it in halves. */
static inline uint64_t uuid7_status_word(const __u64 *word)
{
#if __SIZEOF_LONG__ == 8
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
#else
	const uint32_t *half = (const void *)word;
	int big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
	uint64_t low = __atomic_load_n(&half[big], __ATOMIC_ACQUIRE);
	uint64_t high = __atomic_load_n(&half[!big], __ATOMIC_ACQUIRE);

	return high << 32 | low;
#endif
}

#pragma GCC visibility pop

#endif /* UUID7_DEVICE_H */
