// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Copying records to a caller, who must never be given part of one. */
#include <linux/uio.h>

#include "internal.h"

/*
 * Copies @len bytes of records that are @size bytes each, and returns how many
 * records that was. A record that a fault cuts short is taken back. Some
 * architectures, arm64 among them, give up a little before the bad page, so the
 * last few records are tried again one at a time.
 */
size_t uuid7_copy_records(struct iov_iter *to, const void *records, size_t len,
			  size_t size)
{
	size_t done = 0, step = len;

	while (done < len) {
		size_t copied = copy_to_iter(records + done, step, to);

		done += copied;
		if (likely(copied == step))
			continue;
		iov_iter_revert(to, copied % size);
		done -= copied % size;
		if (step == size)
			break;
		step = size;
	}
	return done / size;
}
