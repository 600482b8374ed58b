/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The module's devices and status page, as the rest of the library uses them. */
#ifndef UUID7_DEVICE_H
#define UUID7_DEVICE_H

#include <uuid7.h>

#include "descriptor.h"
#include "syscalls.h"

#pragma GCC visibility push(hidden)

/* The status page is mapped over this, so reaching it takes no pointer. */
extern struct uuid7_page_room {
	alignas(LARGEST_PAGE) struct uuid7_status_page page;
} uuid7_page_room;

/* The linker's name for the start of the program or plug-in that holds this code. */
extern const char this_object[] __asm__("__ehdr_start")
	__attribute__((__visibility__("hidden")));

/* The link of libuuid7.so defines this. In any other copy its address is NULL. */
extern const char uuid7_never_unloaded
	__attribute__((__weak__, __visibility__("hidden")));

/* Opens the process's descriptor for 128-bit IDs, and maps the status page. */
int uuid7_device_attach(struct uuid7_info *info);

/* After uuid7_device_attach(), returns 0 if the page is mapped, or else why not. */
int uuid7_device_page_error(void);

/* The module's hold_us parameter, from uuid7_device_attach(). */
extern atomic_uint uuid7_device_hold_us;

static inline const struct uuid7_status_page *uuid7_page(void)
{
	return &uuid7_page_room.page;
}

/*
 * Returns the process's descriptor for @device, and opens it the first time. The
 * application may have closed it since.
 */
int uuid7_device_fd(enum uuid7_device device);

/* Opens a new descriptor, whose reads have this format and these flags. */
int uuid7_device_open(unsigned int format, unsigned int flags);

/* Sends one FILL for at least one ID, again after a signal. Returns how many came. */
int uuid7_device_fill_fd(int fd, void *ids, size_t count, unsigned int format,
			 unsigned int flags);

/* Does the same on the process's descriptor, which it opens again if need be. */
int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags);

/*
 * Reads a 64-bit field of the status page, which a 32-bit kernel may store in
 * halves. The acquire pairs with the barrier in uuid7_page_expire(). Without it, a
 * stream could see the new generation after a floor or a reset, and yet fetch its
 * next batch from the state before that.
 */
static inline uint64_t uuid7_status_read(const __u64 *word)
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
