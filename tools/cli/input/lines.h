/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The lines of an input: the second stage of reading. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include <stdint.h>
#include <sys/types.h>

#include "input.h"

enum lines_mode {
	/* A line ends at LF, and holds any other byte. Without LFs, it ends at CR. */
	LINES_LOG,
	/* A CR that no LF follows ends a line too, as Excel for the Mac writes. */
	LINES_LIST,
	/* Binary records, each as long as the limit. */
	LINES_RECORDS,
};

struct lines {
	struct input input;
	/* The longest line. */
	size_t limit;
	enum lines_mode mode;
	/* The mode is LINES_LIST, and there is a CR in the buffer. */
	bool splits_at_cr;
	bool drops_holes;
	bool ended;
	/* Lines given so far. It means nothing once @moved by lines_seek(). */
	uint64_t number;
	bool moved;
	/* The unread bytes, of which those before @searched hold no line end. */
	char *buffer, *start, *searched, *end;
	size_t capacity;
	/* How many bytes before @start must stay in the buffer. */
	size_t held;
	char message[96];
};

/* These two end the run on any failure. */
void lines_open(struct lines *lines, const char *path, size_t limit,
		enum lines_mode mode);

/* The next line, without its newline; good until the next call. NULL at the end. */
const char *lines_next(struct lines *lines, size_t *length);

/*
 * The same two, but a failure is the end of the lines and sets the input's error.
 * If @live, NULL can also mean that the input is waiting.
 */
void lines_try_open(struct lines *lines, const char *path, size_t limit,
		    enum lines_mode mode, bool live);
const char *lines_try_next(struct lines *lines, size_t *length);

void lines_close(struct lines *lines);

/* The next line if it has been read already, or NULL. Earlier lines stay good. */
const char *lines_next_buffered(struct lines *lines, size_t *length);

/*
 * Add the next line to the @text given last, which may move. False at the end.
 * Afterwards the input is waiting only if that line has yet to be written.
 */
bool lines_extend(struct lines *lines, const char **text, size_t *length);

/* Go back to @text, which starts line @number and was given or extended last. */
void lines_rewind(struct lines *lines, const char *text, uint64_t number);

/* End the lines here with an error, and drop what is unread. */
void lines_fail(struct lines *lines, const char *error);

/* Where in the file the next line starts, or -1 if the input cannot seek. */
off_t lines_tell(const struct lines *lines);
void lines_seek(struct lines *lines, off_t offset);

#endif
