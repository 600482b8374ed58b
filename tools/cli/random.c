// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Nothing is kept between calls: callers ask for a batch at a time. */
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "output.h"
#include "random.h"

void random_fill(void *bytes, size_t size)
{
	for (char *next = bytes; size;) {
		ssize_t got = TEMP_FAILURE_RETRY(getrandom(next, size, 0));

		if (got < 0)
			die("cannot get random bytes: %s", strerror(errno));
		next += got;
		size -= got;
	}
}
