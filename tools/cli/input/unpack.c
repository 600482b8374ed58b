// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Decompresses an input. libarchive reads zstd, xz, bzip2 and lz4. gzip goes to
 * zlib instead, because libarchive ignores gzip's checksum, and a damaged log
 * would pass for a good one.
 *
 * libarchive brings a dozen libraries with it, which take several times as long
 * to load as a short command takes to run. So it is not linked. dlopen() loads it
 * for the first file that starts with the magic number of one of its formats.
 */
#include <archive.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "../formats/text.h"
#include "../output.h"
#include "unpack.h"

/* Added to the window's bits, this makes zlib expect a gzip header. */
#define GZIP_ONLY 16

/* The soname of libarchive 3, which the Debian package depends on by hand. */
#define LIBARCHIVE "libarchive.so.13"

/* The function archive_@name. A look-up costs little beside unpacking 64 KiB. */
#define ARCHIVE(name) ((typeof(archive_##name) *)look_up("archive_" #name))

struct unpacker {
	unpack_source *source;
	void *context;
	/* NULL for gzip. */
	struct archive *archive;
	/* The result of opening the archive. */
	int status;
	/* How many compressed bytes the decompressor has been given. */
	int64_t given;
	z_stream stream;
	/* A gzip member has ended. Another may follow, as after "cat a.gz b.gz". */
	bool between_members;
	char message[160];
	/* Bytes in @packed that have not been passed on. */
	size_t unread;
	char packed[UNPACK_SIZE];
};

/* Find a function of libarchive's, and load the library if this is the first. */
static void *look_up(const char *name)
{
	static void *library;
	void *function;

	if (!library)
		library = dlopen(LIBARCHIVE, RTLD_LAZY);
	function = library ? dlsym(library, name) : NULL;
	if (!function)
		die("reading zstd, xz, bzip2 or lz4 needs libarchive; install it, or unpack the file first (%s)",
		    dlerror());
	return function;
}

/* Whether a file may be in a format of libarchive's, which then looks closer. */
static bool has_archive_magic(const char *start, size_t size)
{
	static const char *const magics[] = {
		"\x28\xb5\x2f\xfd", /* zstd */
		"\xfd\x37\x7a\x58\x5a", /* xz */
		"\x04\x22\x4d\x18", /* lz4 */
		"\x02\x21\x4c\x18", /* lz4's legacy format */
	};
	const char *end = start + size;

	for (size_t i = 0; i < ARRAY_SIZE(magics); i++)
		if (starts_with(start, end, magics[i]))
			return true;
	/* bzip2's magic number is text, and is followed by a digit. */
	if (size >= 4 && starts_with(start, end, "BZh"))
		return start[3] >= '1' && start[3] <= '9';
	/* zstd and lz4 may start with a skippable frame, as pzstd's files do. */
	return size >= 4 && (start[0] & 0xf0) == 0x50 &&
	       starts_with(start + 1, end, "\x2a\x4d\x18");
}

/* Make @packed hold the next compressed bytes. Returns how many there are. */
static size_t take_packed(struct unpacker *unpacker)
{
	size_t size = unpacker->unread ?:
					 unpacker->source(unpacker->context,
							  unpacker->packed);

	unpacker->unread = 0;
	unpacker->given += size;
	return size;
}

/* libarchive's callback for more input. */
static la_ssize_t feed_archive(struct archive *archive, void *context,
			       const void **data)
{
	struct unpacker *unpacker = context;

	*data = unpacker->packed;
	/*
	 * While libarchive has recognised no format, give it only the bytes that
	 * we have. If it read on, a short line of text in a pipe would have to
	 * wait.
	 */
	if (!unpacker->unread && ARCHIVE(filter_count)(archive) == 1)
		return 0;
	return take_packed(unpacker);
}

/*
 * Let libarchive look at the start of the file. Returns false if it is not
 * compressed.
 */
static bool begin_archive(struct unpacker *unpacker)
{
	struct archive *archive = ARCHIVE(read_new)();
	struct archive_entry *entry;

	if (!archive)
		die("out of memory");
	unpacker->archive = archive;
	ARCHIVE(read_support_filter_bzip2)(archive);
	ARCHIVE(read_support_filter_lz4)(archive);
	ARCHIVE(read_support_filter_xz)(archive);
	ARCHIVE(read_support_filter_zstd)(archive);
	ARCHIVE(read_support_format_empty)(archive);
	ARCHIVE(read_support_format_raw)(archive);
	unpacker->status =
		ARCHIVE(read_open)(archive, unpacker, NULL, feed_archive, NULL) ?:
			ARCHIVE(read_next_header)(archive, &entry);
	return unpacker->status < 0 || ARCHIVE(filter_count)(archive) > 1;
}

struct unpacker *unpack_begin(const char *start, size_t size,
			      unpack_source *source, void *context)
{
	bool is_gzip = starts_with(start, start + size, "\x1f\x8b");
	struct unpacker *unpacker;

	if (!is_gzip && !has_archive_magic(start, size))
		return NULL;

	unpacker = resize(NULL, 1, sizeof(*unpacker));
	memset(unpacker, 0, offsetof(struct unpacker, packed));
	unpacker->source = source;
	unpacker->context = context;
	unpacker->unread = size;
	memcpy(unpacker->packed, start, size);

	if (is_gzip) {
		if (inflateInit2(&unpacker->stream, MAX_WBITS + GZIP_ONLY))
			die("out of memory");
	} else if (!begin_archive(unpacker)) {
		unpack_end(unpacker);
		return NULL;
	}
	return unpacker;
}

void unpack_end(struct unpacker *unpacker)
{
	if (!unpacker)
		return;
	if (unpacker->archive)
		ARCHIVE(read_free)(unpacker->archive);
	else
		inflateEnd(&unpacker->stream);
	free(unpacker);
}

static size_t next_from_archive(struct unpacker *unpacker, char *buffer,
				const char **error)
{
	struct archive *archive = unpacker->archive;
	la_ssize_t got = unpacker->status;

	if (!got)
		got = ARCHIVE(read_data)(archive, buffer, UNPACK_SIZE);
	else if (got == ARCHIVE_EOF)
		got = 0;
	if (got > 0)
		return got;
	if (!got) {
		/*
		 * libarchive stops quietly at bytes that it does not know, so
		 * look for any.
		 */
		take_packed(unpacker);
		if (ARCHIVE(filter_bytes)(archive, -1) == unpacker->given)
			return 0;
	}
	snprintf(unpacker->message, sizeof(unpacker->message),
		 "the compressed data is damaged or cut short (%s)",
		 ARCHIVE(error_string)(archive) ?: "other bytes follow it");
	*error = unpacker->message;
	return 0;
}

/*
 * Decompress what has been read, as far as there is room. Returns false for bad
 * data.
 */
static bool inflate_some(struct unpacker *unpacker)
{
	z_stream *stream = &unpacker->stream;
	int status;

	if (unpacker->between_members) {
		/* Zeros are padding, as on tape or after truncate(1). */
		for (; stream->avail_in && !*stream->next_in; stream->next_in++)
			stream->avail_in--;
		if (!stream->avail_in)
			return true;
		inflateReset(stream);
	}
	status = inflate(stream, Z_SYNC_FLUSH);
	unpacker->between_members = status == Z_STREAM_END;
	if (status == Z_MEM_ERROR)
		die("out of memory");
	return status != Z_DATA_ERROR;
}

static size_t next_from_gzip(struct unpacker *unpacker, char *buffer,
			     const char **error)
{
	z_stream *stream = &unpacker->stream;

	stream->next_out = (unsigned char *)buffer;
	stream->avail_out = UNPACK_SIZE;
	do {
		if (!inflate_some(unpacker))
			*error = "the gzip data is damaged";
		if (stream->avail_out < UNPACK_SIZE || *error)
			return UNPACK_SIZE - stream->avail_out;
		if (!stream->avail_in) {
			stream->next_in = (unsigned char *)unpacker->packed;
			stream->avail_in = take_packed(unpacker);
		}
	} while (stream->avail_in);
	if (!unpacker->between_members && !*error)
		*error = "the gzip data is cut short";
	return 0;
}

size_t unpack_next(struct unpacker *unpacker, char *buffer, const char **error)
{
	return unpacker->archive ? next_from_archive(unpacker, buffer, error) :
				   next_from_gzip(unpacker, buffer, error);
}
