// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Splits an input into lines. They are returned where read() put them, without a
 * copy, and the buffer grows if a line is long.
 *
 * NULs before a line are skipped. They are a hole in the file, such as a crash
 * or logrotate's copytruncate leaves.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../formats/text.h"
#include "../output.h"
#include "lines.h"

/* A log that has a CR but no LF in this many bytes ends its lines with CR. */
#define LINE_END_REACH 65536

static void expect_no_error(const struct lines *lines)
{
	if (lines->input.error)
		die("%s: %s", file_name(lines->input.path), lines->input.error);
}

void lines_try_open(struct lines *lines, const char *path, size_t limit,
		    enum lines_mode mode, bool live)
{
	enum input_mode text = live ? INPUT_LIVE : INPUT_UNPACKED;

	*lines = (struct lines){
		.limit = limit,
		.mode = mode,
		.capacity = 2 * INPUT_READ_SIZE,
		.buffer = resize(NULL, 2, INPUT_READ_SIZE),
	};
	lines->start = lines->buffer;
	lines->searched = lines->buffer;
	lines->end = lines->buffer;
	input_begin(&lines->input, path,
		    mode == LINES_RECORDS ? INPUT_RAW : text);
	/* Skipping the NULs of a device such as /dev/zero would never end. */
	lines->drops_holes = mode != LINES_RECORDS &&
			     !S_ISCHR(lines->input.status.st_mode);
}

void lines_open(struct lines *lines, const char *path, size_t limit,
		enum lines_mode mode)
{
	lines_try_open(lines, path, limit, mode, false);
	expect_no_error(lines);
	/*
	 * If messages are appended to the input, each one about a bad line would
	 * be read as another bad line, without end.
	 */
	if (input_is(&lines->input, STDERR_FILENO) &&
	    lseek(STDERR_FILENO, 0, SEEK_END) > 0)
		die("%s: the input is the output for messages; send those to another file",
		    file_name(path));
}

void lines_close(struct lines *lines)
{
	input_end(&lines->input);
	free(lines->buffer);
	lines->buffer = NULL;
}

void lines_fail(struct lines *lines, const char *error)
{
	lines->input.error = error;
	lines->input.waiting = false;
	lines->ended = true;
	lines->end = lines->start;
	lines->searched = lines->start;
}

static void refuse_length(struct lines *lines)
{
	char place[32] = "a line";

	if (!lines->moved)
		snprintf(place, sizeof(place), "line %" PRIu64,
			 lines->number + 1);
	snprintf(lines->message, sizeof(lines->message),
		 "%s is longer than the limit of %zu bytes", place,
		 lines->limit);
	lines_fail(lines, lines->message);
}

static bool check_length(struct lines *lines, size_t length)
{
	if (length > lines->limit)
		refuse_length(lines);
	return length <= lines->limit;
}

/* Move what is still needed to the front, and leave room for a read behind it. */
static void make_room(struct lines *lines)
{
	char *first = lines->start - lines->held;
	size_t kept = lines->end - first;

	if (first != lines->buffer)
		memmove(lines->buffer, first, kept);
	if (kept + INPUT_READ_SIZE > lines->capacity) {
		lines->capacity *= 2;
		lines->buffer = resize(lines->buffer, lines->capacity, 1);
	}
	lines->start = lines->buffer + lines->held;
	lines->searched = lines->buffer + kept;
	lines->end = lines->searched;
}

/*
 * Judge the start of the file, before its first line is returned. Refuse it if
 * it is not text, and switch a log whose lines end in CR to LINES_LIST.
 */
static void check_start(struct lines *lines)
{
	size_t size = lines->end - lines->start;

	if (!looks_like_text(lines->start, size)) {
		lines_fail(
			lines,
			"is not text; convert UTF-16 with iconv, unpack an archive, save a spreadsheet as CSV, or read binary IDs with --as raw");
		return;
	}
	if (lines->mode != LINES_LOG || size < 2 ||
	    !memchr(lines->start, '\r', MIN(size - 2, LINE_END_REACH)))
		return;

	lines->searched = lines->start;
	if (memchr(lines->start, '\n', MIN(size - 1, LINE_END_REACH)))
		return;
	/*
	 * So far there are CRs, and at most one LF at the very end, which an
	 * editor may have added. Decide only when no more can be learnt.
	 */
	if (lines->ended || size > LINE_END_REACH)
		lines->mode = LINES_LIST;
	else
		lines->searched = lines->end;
}

/* Skip any NULs at the start of the next line. */
static inline void drop_hole(struct lines *lines)
{
	if (lines->start == lines->end || *lines->start ||
	    !lines->drops_holes || lines->held)
		return;
	while (lines->start < lines->end && !*lines->start)
		lines->start++;
	lines->searched = MAX(lines->searched, lines->start);
}

/* Read more of the input into the buffer. */
static NOINLINE void refill(struct lines *lines)
{
	size_t got;

	if (!check_length(lines, lines->end - lines->start))
		return;
	make_room(lines);
	got = input_next(&lines->input, lines->end);
	lines->end += got;
	lines->ended = !got && !lines->input.waiting;
	drop_hole(lines);

	/*
	 * After an error or a stop, drop the unfinished line rather than return
	 * half.
	 */
	if (!got && (lines->input.error || lines->input.cut_off))
		lines_fail(lines, lines->input.error);
	else if (!lines->number && lines->mode != LINES_RECORDS)
		check_start(lines);
	lines->splits_at_cr = lines->mode == LINES_LIST &&
			      memchr(lines->start, '\r',
				     lines->end - lines->start);
	/*
	 * Show no progress after a short read: we are waiting for a program or a
	 * person.
	 */
	if (got >= INPUT_READ_SIZE / 32 && lines->input.mode != INPUT_LIVE)
		progress_show(lines->number, 0,
			      lines->mode == LINES_RECORDS ? "IDs" : "lines");
}

/* Returns the first CR in @length bytes at @start that no LF follows, or else @stop. */
static const char *find_lone_cr(const char *start, size_t length,
				const char *stop)
{
	/* A CR in the last place belongs to a CRLF, or may yet. */
	return length ? memchr(start, '\r', length - 1) ?: stop : stop;
}

/*
 * Set *@length to the length of the next line. Returns false if its end is not
 * in the buffer yet, and *@length is then what there is so far.
 */
static inline bool measure_line(struct lines *lines, size_t *length)
{
	const char *stop;

	drop_hole(lines);
	*length = lines->end - lines->start;
	if (lines->mode == LINES_RECORDS) {
		*length = MIN(*length, lines->limit);
		return *length == lines->limit;
	}

	stop = memchr(lines->searched, '\n', lines->end - lines->searched);
	if (stop)
		*length = stop - lines->start;
	if (lines->splits_at_cr) {
		/* Do not search the same bytes for an LF after each CR. */
		lines->searched = lines->start + *length;
		stop = find_lone_cr(lines->start, *length, stop);
	}
	if (stop)
		*length = stop - lines->start;
	return stop;
}

/* Return the next line and move past it, and past its line end if it is @whole. */
static const char *take_line(struct lines *lines, size_t length, bool whole)
{
	const char *line = lines->start;

	lines->start += length + (whole && lines->mode != LINES_RECORDS);
	lines->searched = MAX(lines->searched, lines->start);
	lines->number++;
	return line;
}

/* The slow path of lines_try_next(), which reads until it has a whole line. */
static NOINLINE const char *find_line(struct lines *lines, size_t *length)
{
	bool whole;

	while (!(whole = measure_line(lines, length)) && !lines->ended) {
		refill(lines);
		if (lines->input.waiting)
			return NULL;
	}
	if (lines->start == lines->end || !check_length(lines, *length))
		return NULL;
	return take_line(lines, *length, whole);
}

/*
 * The fast path is for a line of a log that is in the buffer already, and ends
 * in LF.
 */
const char *lines_try_next(struct lines *lines, size_t *length)
{
	char *line = lines->start, *stop;

	if (lines->mode != LINES_LOG || line == lines->end || !*line)
		return find_line(lines, length);
	stop = memchr(lines->searched, '\n', lines->end - lines->searched);
	if (!stop || (size_t)(stop - line) > lines->limit)
		return find_line(lines, length);
	*length = stop - line;
	lines->start = stop + 1;
	lines->searched = stop + 1;
	lines->number++;
	return line;
}

const char *lines_next(struct lines *lines, size_t *length)
{
	const char *line = lines_try_next(lines, length);

	if (!line)
		expect_no_error(lines);
	return line;
}

const char *lines_next_buffered(struct lines *lines, size_t *length)
{
	if (!measure_line(lines, length) || *length > lines->limit)
		return NULL;
	return take_line(lines, *length, true);
}

bool lines_extend(struct lines *lines, const char **text, size_t *length)
{
	size_t held = *length + 1, added;
	const char *line;

	if (lines->ended && lines->start == lines->end)
		return false;
	lines->held = held;
	lines->input.waiting = false;
	line = lines_try_next(lines, &added);
	lines->held = 0;
	*text = (line ?: lines->start) - held;
	if (line)
		*length = held + added;
	return line;
}

void lines_rewind(struct lines *lines, const char *text, uint64_t number)
{
	lines->start = lines->buffer + (text - lines->buffer);
	lines->searched = lines->start;
	lines->number = number - 1;
	lines->splits_at_cr = lines->mode == LINES_LIST;
}

off_t lines_tell(const struct lines *lines)
{
	if (!input_is_regular(&lines->input) || lines->input.unpacker)
		return -1;
	return lseek(lines->input.fd, 0, SEEK_CUR) -
	       (lines->end - lines->start);
}

void lines_seek(struct lines *lines, off_t offset)
{
	lines->start = lines->buffer;
	lines->searched = lines->buffer;
	lines->end = lines->buffer;
	lines->ended = false;
	lines->moved = true;
	if (lseek(lines->input.fd, offset, SEEK_SET) < 0)
		lines_fail(lines, strerror(errno));
}
