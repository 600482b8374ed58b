/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The bytes of a file that is read while we write: the first stage of reading. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "unpack.h"

#define INPUT_READ_SIZE UNPACK_SIZE

/* A path as messages name it. */
const char *file_name(const char *path);

/* open() for reading, with further @flags. */
int file_try_open(const char *path, int flags);
void file_close(int fd);

/* A failure of these two ends the run. file_read() returns 0 at the end. */
int file_open(const char *path);
size_t file_read(int fd, const char *path, void *buffer, size_t size);

/* Read until the file ends or @buffer is full. Returns the number of bytes. */
size_t file_read_all(int fd, const char *path, char *buffer, size_t size);

enum input_mode {
	/* Every byte as it is. */
	INPUT_RAW,
	/* Unpacked, if it is compressed. */
	INPUT_UNPACKED,
	/* The same, but the first byte is not held back to see what follows. */
	INPUT_PROMPT,
	/* The same, and a plain file may grow, and a read never waits. */
	INPUT_LIVE,
};

struct input {
	const char *path;
	int fd;
	struct stat status;
	enum input_mode mode;
	bool begun;
	struct unpacker *unpacker;
	/* Why reading has stopped, or NULL. */
	const char *error;
	int open_errno;

	/* The rest is for INPUT_LIVE. The last read gave nothing, but more may come. */
	bool waiting;
	/* Set this to end the input where it would wait next. */
	bool finishing;
	/* It has ended because the file was truncated, or in the middle of its bytes. */
	bool truncated, cut_off;
	int reads_since_stop;
	/* The last bytes read, by which a truncation shows. */
	size_t tail_size;
	char tail[64];
};

/* A signal handler sets this to end all live inputs within a few more reads. */
extern volatile sig_atomic_t input_stopping;

/* Sets the error if the file cannot be opened, or is also standard output. */
void input_begin(struct input *input, const char *path, enum input_mode mode);
void input_end(struct input *input);

/* Whether what is written to @fd goes into the input. */
bool input_is(const struct input *input, int fd);

/* Up to INPUT_READ_SIZE bytes. 0 at the end, after an error, and while waiting. */
size_t input_next(struct input *input, char *buffer);

/* A regular file never makes us wait. */
static inline bool input_is_regular(const struct input *input)
{
	return S_ISREG(input->status.st_mode);
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
