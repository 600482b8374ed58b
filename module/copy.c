// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Copying records to a caller in such a way that a fault never leaves it part
 * of one.
 */
#include <linux/uio.h>

#include "internal.h"

/*
 * Copies @len bytes of records that are @size bytes each, and returns how many
 * records it copied. If a fault cuts a record short, the iterator is moved back
 * to that record's start.
 *
 * Some architectures, arm64 among them, stop copying a little before the bad
 * page. So after a short copy, the next records are tried one at a time.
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
