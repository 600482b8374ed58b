/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Helpers that play a program which takes over the library's descriptors.
 */
#ifndef UUID7_TEST_LIB_OWN_FILES_H
#define UUID7_TEST_LIB_OWN_FILES_H

#include "../harness/library.h"

#define FIRST_FREE (STDERR_FILENO + 1)
#define OWN_FILES  8
#define OWN_SIZE   (1 << 20)
#define OWN_FLAGS  (O_APPEND | O_NONBLOCK)

/* Puts files of the program's own on every number that the library had. */
static inline void take_over_numbers(void)
{
	close_from(FIRST_FREE);
	for (int fd = FIRST_FREE; fd < FIRST_FREE + OWN_FILES; fd++) {
		int own = memfd_create("own", 0);

		require(own == fd || (dup2(own, fd) == fd && !close(own)));
		require(!ftruncate(fd, OWN_SIZE));
		require(!fcntl(fd, F_SETFL, OWN_FLAGS));
	}
}

/* A read would have moved the offset, and a close would show as EBADF. */
static inline bool own_files_untouched(void)
{
	for (int fd = FIRST_FREE; fd < FIRST_FREE + OWN_FILES; fd++)
		if (lseek(fd, 0, SEEK_CUR) ||
		    lseek(fd, 0, SEEK_END) != OWN_SIZE ||
		    (fcntl(fd, F_GETFL) & OWN_FLAGS) != OWN_FLAGS ||
		    fcntl(fd, F_GETSIG))
			return false;
	return !is_mapped("memfd:own");
}

#endif /* UUID7_TEST_LIB_OWN_FILES_H */
