/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Input. A path of "-" is standard input, and any failure ends the run. */
#ifndef CLI_LINES_H
#define CLI_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int input_open(const char *path);
void input_close(int fd);

/* One read(), after a flush of our output: it may wait. Returns 0 at the end. */
size_t input_read(int fd, const char *path, void *buffer, size_t size);

/* What is wrong if a file's first bytes say that it is not plain text, or NULL. */
const char *input_check_text(const char *start, size_t size);
void input_expect_text(const char *path, const char *start, size_t size);

/* A path as messages name it. */
const char *input_name(const char *path);

enum lines_mode {
	/* A line ends at LF, and holds any other byte. */
	LINES_LOG,
	/* A CR that no LF follows ends a line too, as Excel for the Mac writes. */
	LINES_LIST,
	/* Binary records, each as long as the limit. */
	LINES_RECORDS,
};

struct lines {
	const char *path;
	int fd;
	/* The longest line. */
	size_t limit;
	enum lines_mode mode;
	bool ended;
	/* Lines given so far. */
	uint64_t number;
	/* The unread bytes, of which those before @searched hold no line end. */
	char *buffer, *start, *searched, *end;
};

void lines_open(struct lines *lines, const char *path, size_t limit,
		enum lines_mode mode);
void lines_close(struct lines *lines);

/* The next line, without its newline; good until the next call. NULL at the end. */
const char *lines_next(struct lines *lines, size_t *length);

/* The next line if it has been read already, or NULL. Earlier lines stay good. */
const char *lines_next_buffered(struct lines *lines, size_t *length);

#endif
