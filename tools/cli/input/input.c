// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads the bytes of a file, a pipe or a growing log, and passes compressed ones
 * through unpack.c.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../output.h"
#include "input.h"

/*
 * After a signal to stop, a live input gets this many more reads. That takes in
 * what was written just before the signal, but does not work through a backlog.
 */
#define READS_AFTER_STOP 16

volatile sig_atomic_t input_stopping;

const char *file_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

int file_try_open(const char *path, int flags)
{
	return strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | flags) :
				   STDIN_FILENO;
}

void file_close(int fd)
{
	if (fd > STDIN_FILENO)
		close(fd);
}

int file_open(const char *path)
{
	int fd = file_try_open(path, 0);

	if (fd < 0)
		die("%s: %s", path, strerror(errno));
	return fd;
}

size_t file_read(int fd, const char *path, void *buffer, size_t size)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer, size));

	if (got < 0)
		die("%s: %s", file_name(path), strerror(errno));
	return got;
}

size_t file_read_all(int fd, const char *path, char *buffer, size_t size)
{
	size_t total = 0, got;

	do {
		got = file_read(fd, path, buffer + total, size - total);
		total += got;
	} while (got && total < size);
	return total;
}

bool input_is(const struct input *input, int fd)
{
	struct stat other;

	return input_is_regular(input) && fd != input->fd &&
	       !fstat(fd, &other) && is_same_file(&input->status, &other);
}

void input_begin(struct input *input, const char *path, enum input_mode mode)
{
	*input = (struct input){
		.path = path,
		/* A FIFO would wait for its writer. */
		.fd = file_try_open(path, mode == INPUT_LIVE ? O_NONBLOCK : 0),
		.mode = mode,
		.begun = mode == INPUT_RAW,
	};
	if (input->fd < 0 || fstat(input->fd, &input->status))
		input->open_errno = errno;
	else if (S_ISDIR(input->status.st_mode))
		input->open_errno = EISDIR;
	else if (input_is(input, STDOUT_FILENO))
		input->error = "the input is the output; write to another file";
	if (input->open_errno)
		input->error = strerror(input->open_errno);
}

void input_end(struct input *input)
{
	unpack_end(input->unpacker);
	file_close(input->fd);
}

static bool is_readable(const struct input *input, int timeout_ms)
{
	struct pollfd wanted = { .fd = input->fd, .events = POLLIN };

	return input_is_regular(input) ||
	       TEMP_FAILURE_RETRY(poll(&wanted, 1, timeout_ms));
}

/*
 * Read once, and block even if the descriptor is non-blocking. Returns 0 on an
 * error too.
 */
static size_t read_some(struct input *input, char *buffer, size_t size)
{
	ssize_t got;

	/* The read may block, so first give our reader the output that is ready. */
	if (!input_is_regular(input))
		out_flush();
	do
		got = TEMP_FAILURE_RETRY(read(input->fd, buffer, size));
	while (got < 0 && errno == EAGAIN && is_readable(input, -1));
	if (got < 0)
		input->error = strerror(errno);
	return MAX(got, 0);
}

/* The unpacker's source of compressed bytes. */
static size_t read_packed(void *input, char *buffer)
{
	return read_some(input, buffer, INPUT_READ_SIZE);
}

/*
 * Whether the @got @bytes that were just read continue those read before, which
 * they do not if the file has been truncated. If they do, remember their end.
 *
 * The file's size cannot tell, because it may have grown past our offset again.
 * So this reads the previous bytes once more and compares them. It must come
 * after the read, or a truncation between the two would go unnoticed.
 */
static bool follows_tail(struct input *input, const char *bytes, size_t got)
{
	size_t size = input->tail_size, added = MIN(got, sizeof(input->tail));
	size_t kept = MIN(size, sizeof(input->tail) - added);
	off_t offset = lseek(input->fd, 0, SEEK_CUR) - (off_t)(got + size);
	char found[sizeof(input->tail)];

	if (pread(input->fd, found, size, offset) != (ssize_t)size ||
	    memcmp(found, input->tail, size))
		return false;
	memmove(input->tail, input->tail + size - kept, kept);
	memcpy(input->tail + kept, bytes + got - added, added);
	input->tail_size = kept + added;
	return true;
}

/*
 * Read without blocking. If that gives nothing, set the flag in @input that says
 * why.
 */
static size_t read_live(struct input *input, char *buffer)
{
	bool may_wait = !input->finishing && !input_stopping;
	size_t got;

	input->waiting = false;
	input->cut_off = input_stopping &&
			 input->reads_since_stop++ == READS_AFTER_STOP;
	if (input->cut_off)
		return 0;
	if (!is_readable(input, 0)) {
		input->waiting = may_wait;
		return 0;
	}
	got = read_some(input, buffer, INPUT_READ_SIZE);
	if (!input_is_regular(input) || input->error)
		return got;
	input->truncated = !follows_tail(input, buffer, got);
	if (input->truncated)
		return 0;
	input->waiting = !got && may_wait;
	return got;
}

/*
 * Read on until @buffer has enough bytes to show whether the file is compressed,
 * since a pipe may give fewer at first. A newline also ends the wait, because it
 * shows that the file is text. Returns the new number of bytes.
 */
static size_t complete_start(struct input *input, char *buffer, size_t got)
{
	size_t more = got;

	while (more && got < UNPACK_START_SIZE && !memchr(buffer, '\n', got)) {
		more = read_some(input, buffer + got, INPUT_READ_SIZE - got);
		got += more;
	}
	return got;
}

size_t input_next(struct input *input, char *buffer)
{
	size_t got;

	if (input->error)
		return 0;
	if (input->unpacker)
		return unpack_next(input->unpacker, buffer, &input->error);

	got = input->mode == INPUT_LIVE ?
		      read_live(input, buffer) :
		      read_some(input, buffer, INPUT_READ_SIZE);
	if (input->begun || !got)
		return got;
	input->begun = true;
	if (input->mode == INPUT_UNPACKED)
		got = complete_start(input, buffer, got);
	input->unpacker = unpack_begin(buffer, got, read_packed, input);
	return input->unpacker ?
		       unpack_next(input->unpacker, buffer, &input->error) :
		       got;
}
