// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * libarchive tells the format and unpacks it. Only gzip goes to zlib instead:
 * libarchive ignores gzip's checksum, so a damaged log would pass for a good one.
 */
#include <archive.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "../output.h"
#include "unpack.h"

/* Added to the window's bits, this makes zlib expect a gzip header. */
#define GZIP_ONLY 16

struct unpacker {
	unpack_source *source;
	void *context;
	/* NULL for gzip. */
	struct archive *archive;
	/* What opening the archive gave, and how many bytes it has had. */
	int status;
	int64_t given;
	z_stream stream;
	/* A member has ended. Another may follow, as after "cat a.gz b.gz". */
	bool between_members;
	char message[160];
	/* Bytes in @packed that have not been passed on. */
	size_t unread;
	char packed[UNPACK_SIZE];
};

static size_t take_packed(struct unpacker *unpacker)
{
	size_t size = unpacker->unread ?:
					 unpacker->source(unpacker->context,
							  unpacker->packed);

	unpacker->unread = 0;
	unpacker->given += size;
	return size;
}

static la_ssize_t feed_archive(struct archive *archive, void *context,
			       const void **data)
{
	struct unpacker *unpacker = context;

	*data = unpacker->packed;
	/* The first read must tell the format, or a short line in a pipe would wait. */
	if (!unpacker->unread && archive_filter_count(archive) == 1)
		return 0;
	return take_packed(unpacker);
}

static bool begin_archive(struct unpacker *unpacker)
{
	struct archive *archive = archive_read_new();
	struct archive_entry *entry;

	if (!archive)
		die("out of memory");
	unpacker->archive = archive;
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_lz4(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
	archive_read_support_format_empty(archive);
	archive_read_support_format_raw(archive);
	unpacker->status =
		archive_read_open(archive, unpacker, NULL, feed_archive, NULL) ?:
			archive_read_next_header(archive, &entry);
	return unpacker->status < 0 || archive_filter_count(archive) > 1;
}

struct unpacker *unpack_begin(const char *start, size_t size,
			      unpack_source *source, void *context)
{
	struct unpacker *unpacker = resize(NULL, 1, sizeof(*unpacker));

	memset(unpacker, 0, offsetof(struct unpacker, packed));
	unpacker->source = source;
	unpacker->context = context;
	unpacker->unread = size;
	memcpy(unpacker->packed, start, size);

	if (size >= 2 && !memcmp(start, "\x1f\x8b", 2)) {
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
		archive_read_free(unpacker->archive);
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
		got = archive_read_data(archive, buffer, UNPACK_SIZE);
	else if (got == ARCHIVE_EOF)
		got = 0;
	if (got > 0)
		return got;
	if (!got) {
		take_packed(unpacker);
		if (archive_filter_bytes(archive, -1) == unpacker->given)
			return 0;
	}
	snprintf(unpacker->message, sizeof(unpacker->message),
		 "the compressed data is damaged or cut short (%s)",
		 archive_error_string(archive) ?: "other bytes follow it");
	*error = unpacker->message;
	return 0;
}

/* Unpack what has been read, as far as there is room. False for bad data. */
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
