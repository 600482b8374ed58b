/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Decompresses a stream of gzip, zstd, xz, bzip2 or lz4. */
#ifndef CLI_UNPACK_H
#define CLI_UNPACK_H

#include <stddef.h>

/* The size of every buffer in these calls. */
#define UNPACK_SIZE	  (64 * 1024)
/* This many bytes at the start of a file are enough to tell any of the formats. */
#define UNPACK_START_SIZE 14

/* Puts more compressed bytes in @buffer. Returns how many, or 0 at their end. */
typedef size_t unpack_source(void *context, char *buffer);

struct unpacker;

/*
 * Start on a file whose first @size bytes have been read into @start, and whose
 * other bytes @source will give. Returns NULL if the file is not compressed.
 */
struct unpacker *unpack_begin(const char *start, size_t size,
			      unpack_source *source, void *context);
void unpack_end(struct unpacker *unpacker);

/*
 * Decompress more bytes into @buffer. Returns how many, or 0 at the end. Damaged
 * data sets *@error, and the same call may still return the bytes before the
 * damage.
 */
size_t unpack_next(struct unpacker *unpacker, char *buffer, const char **error);

#endif
