// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lines are handed out where read() put them. The buffer is large enough for
 * the longest line, but only the pages that long lines need are ever touched.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "lines.h"
#include "output.h"
#include "progress.h"

#define READ_SIZE (128 * 1024)

const char *input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

int input_open(const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) :
				     STDIN_FILENO;

	if (fd < 0)
		die("%s: %s", path, strerror(errno));
	return fd;
}

void input_close(int fd)
{
	if (fd != STDIN_FILENO)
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

const char *input_check_text(const char *start, size_t size)
{
	static const char utf16[] =
		"is UTF-16; pass it through iconv -f UTF-16 -t UTF-8";
	static const struct {
		const char *magic, *problem;
	} others[] = {
		{ "\xff\xfe", utf16 },
		{ "\xfe\xff", utf16 },
		{ "\x1f\x8b", "is compressed; pass it through zcat" },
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
	return NULL;
}

void input_expect_text(const char *path, const char *start, size_t size)
{
	const char *problem = input_check_text(start, size);

	if (problem)
		die("%s: %s", input_name(path), problem);
}

void lines_open(struct lines *lines, const char *path, size_t limit,
		enum lines_mode mode)
{
	*lines = (struct lines){
		.path = path,
		.fd = input_open(path),
		.limit = limit,
		.mode = mode,
		.buffer = resize(NULL, limit + READ_SIZE, 1),
	};
	lines->start = lines->buffer;
	lines->searched = lines->buffer;
	lines->end = lines->buffer;
}

void lines_close(struct lines *lines)
{
	input_close(lines->fd);
	free(lines->buffer);
	lines->buffer = NULL;
}

static void check_length(const struct lines *lines, size_t length)
{
	if (length > lines->limit)
		die("%s: line %" PRIu64
		    " is longer than the limit of %zu bytes",
		    input_name(lines->path), lines->number + 1, lines->limit);
}

static void refill(struct lines *lines)
{
	size_t kept = lines->end - lines->start, got;

	check_length(lines, kept);
	if (lines->start != lines->buffer)
		memmove(lines->buffer, lines->start, kept);
	lines->start = lines->buffer;
	lines->searched = lines->buffer + kept;

	got = input_read(lines->fd, lines->path, lines->searched, READ_SIZE);
	lines->end = lines->searched + got;
	lines->ended = !got;
	if (!lines->number && lines->mode != LINES_RECORDS)
		input_expect_text(lines->path, lines->start, kept + got);
	/* A short read means that we wait for the writer, or for a person. */
	if (got >= READ_SIZE / 32)
		progress_show(lines->number, 0,
			      lines->mode == LINES_RECORDS ? "IDs" : "lines");
}

/* False if the next line's end has not been read. @length is what there is. */
static bool measure_line(const struct lines *lines, size_t *length)
{
	const char *stop;

	*length = lines->end - lines->start;
	if (lines->mode == LINES_RECORDS) {
		*length = MIN(*length, lines->limit);
		return *length == lines->limit;
	}

	stop = memchr(lines->searched, '\n', lines->end - lines->searched);
	if (stop)
		*length = stop - lines->start;
	/* A CR in the last place belongs to a CRLF, or may yet. */
	if (lines->mode == LINES_LIST && *length)
		stop = memchr(lines->start, '\r', *length - 1) ?: stop;
	if (stop)
		*length = stop - lines->start;
	return stop;
}

static const char *take_line(struct lines *lines, size_t length, bool whole)
{
	const char *line = lines->start;

	lines->start += length + (whole && lines->mode != LINES_RECORDS);
	lines->searched = lines->start;
	lines->number++;
	return line;
}

const char *lines_next(struct lines *lines, size_t *length)
{
	bool whole;

	while (!(whole = measure_line(lines, length)) && !lines->ended)
		refill(lines);
	if (lines->start == lines->end)
		return NULL;
	check_length(lines, *length);
	return take_line(lines, *length, whole);
}

const char *lines_next_buffered(struct lines *lines, size_t *length)
{
	if (!measure_line(lines, length) || *length > lines->limit)
		return NULL;
	return take_line(lines, *length, true);
}
