/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The bytes of a file. A path of "-" is standard input. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#define INPUT_READ_SIZE (64 * 1024)

/* A path as messages name it. */
const char *input_name(const char *path);

/* For a file that is read whole before any output. A failure ends the run. */
int input_open(const char *path);
void input_close(int fd);

/* One read(), after a flush of our output: it may wait. Returns 0 at the end. */
size_t input_read(int fd, const char *path, void *buffer, size_t size);

/* What is wrong if a file's first bytes say that it is not plain text, or NULL. */
const char *input_check_text(const char *start, size_t size);
void input_expect_text(const char *path, const char *start, size_t size);

/* A file that is read while we write, and unpacked if it is gzip. */
struct input {
	const char *path;
	int fd;
	/* A regular file, which never makes us wait. */
	bool regular;
	/* The next bytes are the first, and may be those of a gzip header. */
	bool may_be_gzip;
	struct gzip *gzip;
	/* Why reading has stopped, or NULL. */
	const char *error;
};

/* Sets the error if the file cannot be opened, or is also standard output. */
void input_begin(struct input *input, const char *path, bool may_be_gzip);
void input_end(struct input *input);

/* Whether what is written to @fd goes into the input. */
bool input_is(const struct input *input, int fd);

/* Up to INPUT_READ_SIZE bytes. Returns 0 at the end, and after an error. */
size_t input_next(struct input *input, char *buffer);

#endif
