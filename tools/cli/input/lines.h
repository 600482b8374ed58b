/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Splits an input into lines, or into binary records of one size. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include <stdint.h>
#include <sys/types.h>

#include "input.h"

enum lines_mode {
	/*
	 * A line ends at LF, and may hold any other byte. Only in a file that
	 * has no LF does it end at CR.
	 */
	LINES_LOG,
	/*
	 * A line also ends at a CR that no LF follows, as Excel for the Mac
	 * writes it.
	 */
	LINES_LIST,
	/* Binary records, each as long as the limit. */
	LINES_RECORDS,
};

struct lines {
	struct input input;
	/* The length of the longest line that is allowed. */
	size_t limit;
	enum lines_mode mode;
	/* The mode is LINES_LIST, and there is a CR in the buffer. */
	bool splits_at_cr;
	/* Whether NULs before a line are skipped. */
	bool drops_holes;
	/* The input has no more bytes, though the buffer may. */
	bool ended;
	/*
	 * The number of the last line that was returned. It means nothing once
	 * lines_seek() has set @moved.
	 */
	uint64_t number;
	bool moved;
	/*
	 * The unread bytes run from @start to @end. Those before @searched are
	 * known to hold no line end.
	 */
	char *buffer, *start, *searched, *end;
	size_t capacity;
	/* How many bytes before @start must stay in the buffer. */
	size_t held;
	char message[96];
};

/* Open @path. This and lines_next() end the program on any failure. */
void lines_open(struct lines *lines, const char *path, size_t limit,
		enum lines_mode mode);

/*
 * Returns the next line without its newline, or NULL at the end. The line is
 * valid until the next call.
 */
const char *lines_next(struct lines *lines, size_t *length);

/*
 * Like the two calls above, but a failure ends the lines and sets
 * @lines->input.error. If @live, NULL can also mean that the input is waiting.
 */
void lines_try_open(struct lines *lines, const char *path, size_t limit,
		    enum lines_mode mode, bool live);
const char *lines_try_next(struct lines *lines, size_t *length);

void lines_close(struct lines *lines);

/*
 * Returns the next line if it is in the buffer already, or NULL. Because this
 * never reads, earlier lines stay valid.
 */
const char *lines_next_buffered(struct lines *lines, size_t *length);

/*
 * Extend *@text, which is the last line that was returned, by the next line. The
 * text may move. Returns false if there is no next line; the input is then
 * waiting if that line has yet to be written.
 */
bool lines_extend(struct lines *lines, const char **text, size_t *length);

/*
 * Go on reading at @text, which is line @number. It is the last line that was
 * returned or extended, or a later one that is already in the buffer.
 */
void lines_rewind(struct lines *lines, const char *text, uint64_t number);

/* End the lines here with an error, and drop what is unread. */
void lines_fail(struct lines *lines, const char *error);

/* Where in the file the next line starts, or -1 if the input cannot seek. */
off_t lines_tell(const struct lines *lines);
void lines_seek(struct lines *lines, off_t offset);

#endif
