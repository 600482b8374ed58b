// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * gzip is unpacked with inflate() rather than gzread(), which waits until it has
 * filled its buffer and would hold back the lines of a live stream.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "input.h"
#include "output.h"

#define GZIP_MAGIC "\x1f\x8b"
/* Added to the window's bits, this makes zlib expect a gzip header. */
#define GZIP_ONLY  16

/* UTF-16 is known by this many ASCII characters in a row, near the start. */
#define WIDE_RUN   8
#define WIDE_REACH 4096

struct gzip {
	z_stream stream;
	/* A member has ended. Another may follow, as after "cat a.gz b.gz". */
	bool between_members;
	unsigned char packed[INPUT_READ_SIZE];
};

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

static int open_path(const char *path)
{
	return strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				   STDIN_FILENO;
}

int input_open(const char *path)
{
	int fd = open_path(path);

	if (fd < 0)
		die("%s: %s", path, strerror(errno));
	return fd;
}

void input_close(int fd)
{
	if (fd > STDIN_FILENO)
		close(fd);
}

size_t input_read(int fd, const char *path, void *buffer, size_t size)
{
	ssize_t got;

	out_flush();
	got = TEMP_FAILURE_RETRY(read(fd, buffer, size));
	if (got < 0)
		die("%s: %s", input_name(path), strerror(errno));
	return got;
}

/* Without a byte order mark, UTF-16 shows in the NUL beside each letter. */
static const char *check_unmarked_utf16(const char *start, size_t size)
{
	size_t run[2] = { 0, 0 };

	for (size_t i = 0; i + 1 < MIN(size, WIDE_REACH); i++) {
		/* A line that ends without a NUL beside it is 8-bit text. */
		if (start[i] == '\n' && start[i + 1] && (!i || start[i - 1]))
			break;
		run[i % 2] = start[i] && !start[i + 1] ? run[i % 2] + 1 : 0;
		if (run[0] == WIDE_RUN)
			return "is UTF-16; pass it through iconv -f UTF-16LE -t UTF-8";
		if (run[1] == WIDE_RUN)
			return "is UTF-16; pass it through iconv -f UTF-16BE -t UTF-8";
	}
	return NULL;
}

const char *input_check_text(const char *start, size_t size)
{
	static const char utf16[] =
		"is UTF-16; pass it through iconv -f UTF-16 -t UTF-8";
	static const struct {
		const char *magic, *problem;
	} others[] = {
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
		{ GZIP_MAGIC, "is compressed; pass it through zcat" },
		{ "BZh91AY&SY", "is compressed; pass it through bzcat" },
		{ "\3757zXZ", "is compressed; pass it through xzcat" },
		{ "(\xb5/\xfd", "is compressed; pass it through zstdcat" },
		{ "PK\3\4",
		  "is a zip archive or a spreadsheet; unpack it, or save it as CSV" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		size_t length = strlen(others[i].magic);

		if (size >= length && !memcmp(start, others[i].magic, length))
			return others[i].problem;
	}
	return check_unmarked_utf16(start, size);
}

void input_expect_text(const char *path, const char *start, size_t size)
{
	const char *problem = input_check_text(start, size);

	if (problem)
		die("%s: %s", input_name(path), problem);
}

bool input_is(const struct input *input, int fd)
{
	struct stat in, out;

	return input->regular && fd != input->fd && !fstat(input->fd, &in) &&
	       !fstat(fd, &out) && in.st_dev == out.st_dev &&
	       in.st_ino == out.st_ino;
}

void input_begin(struct input *input, const char *path, bool may_be_gzip)
{
	struct stat status;

	*input = (struct input){
		.path = path,
		.fd = open_path(path),
		.may_be_gzip = may_be_gzip,
	};
	if (input->fd < 0 || fstat(input->fd, &status)) {
		input->error = strerror(errno);
		return;
	}
	input->regular = S_ISREG(status.st_mode);
	if (S_ISDIR(status.st_mode))
		input->error = strerror(EISDIR);
	if (input_is(input, STDOUT_FILENO))
		input->error = "the input is the output; write to another file";
}

void input_end(struct input *input)
{
	if (input->gzip)
		inflateEnd(&input->gzip->stream);
	free(input->gzip);
	input_close(input->fd);
}

static size_t read_some(struct input *input, void *buffer, size_t size)
{
	ssize_t got;

	if (!input->regular)
		out_flush();
	got = TEMP_FAILURE_RETRY(read(input->fd, buffer, size));
	if (got < 0)
		input->error = strerror(errno);
	return MAX(got, 0);
}

static void begin_gzip(struct input *input, const char *start, size_t size)
{
	struct gzip *gzip = resize(NULL, 1, sizeof(*gzip));

	gzip->stream = (z_stream){
		.next_in = memcpy(gzip->packed, start, size),
		.avail_in = size,
	};
	gzip->between_members = false;
	if (inflateInit2(&gzip->stream, MAX_WBITS + GZIP_ONLY) != Z_OK)
		die("out of memory");
	input->gzip = gzip;
}

/* Unpack what has been read, as far as there is room. */
static void inflate_some(struct input *input)
{
	struct gzip *gzip = input->gzip;
	z_stream *stream = &gzip->stream;
	int status;

	if (gzip->between_members) {
		/* Zeros are padding, as on tape or after truncate(1). */
		for (; stream->avail_in && !*stream->next_in; stream->next_in++)
			stream->avail_in--;
		if (!stream->avail_in)
			return;
		inflateReset(stream);
	}
	status = inflate(stream, Z_SYNC_FLUSH);
	gzip->between_members = status == Z_STREAM_END;
	if (status == Z_MEM_ERROR)
		die("out of memory");
	if (status == Z_DATA_ERROR)
		input->error = "the gzip data is damaged";
}

static size_t unpack(struct input *input, char *buffer)
{
	struct gzip *gzip = input->gzip;
	z_stream *stream = &gzip->stream;

	stream->next_out = (unsigned char *)buffer;
	stream->avail_out = INPUT_READ_SIZE;
	for (;;) {
		inflate_some(input);
		if (stream->avail_out < INPUT_READ_SIZE || input->error)
			return INPUT_READ_SIZE - stream->avail_out;
		if (stream->avail_in)
			continue;
		stream->next_in = gzip->packed;
		stream->avail_in = read_some(input, gzip->packed,
					     sizeof(gzip->packed));
		if (!stream->avail_in)
			break;
	}
	if (!gzip->between_members && !input->error)
		input->error = "the gzip data is cut short";
	return 0;
}

size_t input_next(struct input *input, char *buffer)
{
	size_t got;

	if (input->error)
		return 0;
	if (input->gzip)
		return unpack(input, buffer);

	got = read_some(input, buffer, INPUT_READ_SIZE);
	if (!input->may_be_gzip)
		return got;
	input->may_be_gzip = false;
	if (got == 1 && buffer[0] == GZIP_MAGIC[0])
		got += read_some(input, buffer + 1, INPUT_READ_SIZE - 1);
	if (got < 2 || memcmp(buffer, GZIP_MAGIC, 2))
		return got;
	begin_gzip(input, buffer, got);
	return unpack(input, buffer);
}
