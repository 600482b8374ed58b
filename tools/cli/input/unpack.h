/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading through gzip, zstd, xz, bzip2 or lz4. */
#ifndef CLI_UNPACK_H
#define CLI_UNPACK_H

#include <stddef.h>

/* The size of every buffer in these calls. */
#define UNPACK_SIZE	  (64 * 1024)
/* The bytes that tell any of the formats. */
#define UNPACK_START_SIZE 14

/* Gives more of the compressed bytes, or 0 at their end. */
typedef size_t unpack_source(void *context, char *buffer);

struct unpacker;

/* NULL if the file that has this @start is not compressed. */
struct unpacker *unpack_begin(const char *start, size_t size,
			      unpack_source *source, void *context);
void unpack_end(struct unpacker *unpacker);

/* Returns 0 at the end. Sets *@error for a fault, perhaps with the last bytes. */
size_t unpack_next(struct unpacker *unpacker, char *buffer, const char **error);

#endif
