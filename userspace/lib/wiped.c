// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <sys/mman.h>

#include "wiped.h"

#define NO_SUCH_ADVICE 0x7e57

struct uuid7_process uuid7_process;

static int advise(void *pages, size_t size, int advice)
{
	return or_errno(madvise(pages, size, advice));
}

int uuid7_wipe_on_fork(void *pages, size_t size)
{
	static atomic_bool works;

	if (!works) {
		int err;

		/* A system that agrees to any advice follows none. */
		if (!advise(pages, size, NO_SUCH_ADVICE))
			return -ENOSYS;
		err = advise(&uuid7_process, sizeof(uuid7_process),
			     MADV_WIPEONFORK);
		if (err)
			return err == -EINVAL ? -ENOSYS : err;
		works = true;
	}
	return advise(pages, size, MADV_WIPEONFORK);
}

uint64_t uuid7_incarnate(void)
{
	/* Not wiped, so a child never gets the number of an ancestor. */
	static _Atomic uint64_t last;
	uint64_t first = 0;
	/* Far apart, so that two turns never look alike when XORed with them. */
	uint64_t mine = ++last * 0x9e3779b97f4a7c15ULL;

	return atomic_compare_exchange_strong(&uuid7_process.incarnation,
					      &first, mine) ?
		       mine :
		       first;
}
