/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Small text files that survive a power cut whole, or are seen to be damaged:
 *
 *	KIND VERSION
 *	the body: any number of whole lines
 *	sha256 DIGEST		of all that comes before this line
 *
 * Calls return 0 or a negative errno. Link with -lmd.
 */
#ifndef UUID7_TOOLS_DURABLE_H
#define UUID7_TOOLS_DURABLE_H

#include <stddef.h>

/* A whole file is shorter than this, so a buffer of this size fits any body. */
#define DURABLE_MAX 1024

struct durable_format {
	const char *kind; /* one word, such as "uuid7-floor" */
	unsigned int version;
};

/*
 * Read the body into a string. Beside the errors of open() and read():
 * -EBADMSG if the file is damaged, -ENOMSG if it is of another kind, and
 * -EPROTONOSUPPORT if it is of another version.
 */
int durable_read(const char *path, const struct durable_format *format,
		 char body[DURABLE_MAX]);

/* Like durable_read(), for a file that is already in memory. */
int durable_decode(const char *data, size_t size,
		   const struct durable_format *format, char body[DURABLE_MAX]);

/*
 * Create or replace the file, by way of PATH.new. After 0 it is on the disk;
 * after an error or a crash the file is either the old one or the new one.
 * @body must end in a newline. A symbolic link to a file is followed; a
 * device or a FIFO gives -ESPIPE. The caller keeps out other writers.
 */
int durable_write(const char *path, const struct durable_format *format,
		  const char *body);

/*
 * Create a file of mode 0600 that holds @data alone, with no kind or checksum.
 * After 0 it is on the disk, and after an error no new file is left. Returns
 * -EEXIST if anything has that name already.
 */
int durable_create_secret(const char *path, const char *data, size_t size);

/* Returns a phrase for an error of these calls, to be printed after "PATH: ". */
const char *durable_strerror(int err);

#endif /* UUID7_TOOLS_DURABLE_H */
