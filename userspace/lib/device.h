/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module, as the rest of the library uses it. */
#ifndef UUID7_DEVICE_H
#define UUID7_DEVICE_H

#include <uuid7.h>

#include "descriptor.h"
#include "syscalls.h"

#pragma GCC visibility push(hidden)

extern struct uuid7_page_room {
	alignas(LARGEST_PAGE) struct uuid7_status_page page;
} uuid7_page_room;

/* The linker's name for the start of the program or plug-in that holds this code. */
extern const char this_object[] __asm__("__ehdr_start")
	__attribute__((__visibility__("hidden")));

/* Defined only by the link of libuuid7.so. */
extern const char uuid7_never_unloaded
	__attribute__((__weak__, __visibility__("hidden")));

/* Opens the process's descriptor for 128-bit IDs, and maps the status page. */
int uuid7_device_attach(struct uuid7_info *info);

/* Once attached: 0 if the status page is mapped, or else why it is not. */
int uuid7_device_page_error(void);
extern atomic_uint uuid7_device_hold_us;

static inline const struct uuid7_status_page *uuid7_page(void)
{
	return &uuid7_page_room.page;
}

/* The process's descriptor for @device, opened if need be. It may be stale. */
int uuid7_device_fd(enum uuid7_device device);

/* A new descriptor whose reads have this format and these flags. */
int uuid7_device_open(unsigned int format, unsigned int flags);

/* One FILL of 1 or more IDs, restarted after a signal. Returns how many. */
int uuid7_device_fill_fd(int fd, void *ids, size_t count, unsigned int format,
			 unsigned int flags);

/* The same on the process's descriptor, which is opened again if stale. */
int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags);

/*
 * A word of the status page. A 32-bit kernel may store it in halves. The acquire
 * pairs with the barrier in uuid7_page_expire(): a batch that is fetched after a
 * new generation was seen comes after whatever ended the old one.
 */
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
