/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Reads the bytes of a file, and decompresses them if need be. lines.h splits
 * them into lines. In every call, the path "-" means standard input.
 */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <signal.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "unpack.h"

#define INPUT_READ_SIZE UNPACK_SIZE

/* What a message should call @path. */
const char *file_name(const char *path);

/* Open @path for reading, with further @flags. Returns as open() does. */
int file_try_open(const char *path, int flags);
void file_close(int fd);

/*
 * These are for small files that are read as they are, such as a key. A failure
 * ends the program. file_read() returns 0 at the end of the file.
 */
int file_open(const char *path);
size_t file_read(int fd, const char *path, void *buffer, size_t size);

/* Read until the file ends or @buffer is full. Returns the number of bytes. */
size_t file_read_all(int fd, const char *path, char *buffer, size_t size);

enum input_mode {
	/* Give every byte as it is. */
	INPUT_RAW,
	/* Decompress the file if it is compressed. */
	INPUT_UNPACKED,
	/*
	 * Like INPUT_UNPACKED, but judge the format by the first read alone,
	 * however short. "uuid7 tag" must not wait for more before it stamps a
	 * line.
	 */
	INPUT_PROMPT,
	/*
	 * Like INPUT_PROMPT, for a file that is still being written. A read
	 * never blocks, and the end of a plain file is only a pause.
	 */
	INPUT_LIVE,
};

/* An open file that is read while we write our output. */
struct input {
	const char *path;
	int fd;
	struct stat status;
	enum input_mode mode;
	/* Whether the start of the file has been checked for compression. */
	bool begun;
	struct unpacker *unpacker;
	/* Why reading has stopped, or NULL. */
	const char *error;
	int open_errno;

	/*
	 * The rest is for INPUT_LIVE. @waiting says that the last read gave
	 * nothing, but that more may come.
	 */
	bool waiting;
	/* The caller sets this to make the input end where it would next wait. */
	bool finishing;
	/*
	 * Why the input has ended early: the file was truncated, or
	 * input_stopping left some of it unread.
	 */
	bool truncated, cut_off;
	int reads_since_stop;
	/*
	 * The last bytes that were read. If the file no longer has them, it was
	 * truncated.
	 */
	size_t tail_size;
	char tail[64];
};

/* A signal handler sets this to end all live inputs within a few more reads. */
extern volatile sig_atomic_t input_stopping;

/*
 * Open @path. Sets @input->error if that fails, or if the file is also standard
 * output.
 */
void input_begin(struct input *input, const char *path, enum input_mode mode);
void input_end(struct input *input);

/*
 * Whether @fd is another descriptor of the input's file, so that we would read
 * what we write to it.
 */
bool input_is(const struct input *input, int fd);

/*
 * Read up to INPUT_READ_SIZE bytes, and return how many. Returns 0 at the end,
 * after an error, and while the input is waiting.
 */
size_t input_next(struct input *input, char *buffer);

/* Whether the input is a regular file, whose reads never block. */
static inline bool input_is_regular(const struct input *input)
{
	return S_ISREG(input->status.st_mode);
}

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
