// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Buffers standard output, and prints messages and the progress line.
 *
 * The buffer is our own, and not stdio's, for two reasons. IDs can be encoded
 * straight into it. And each write() ends with a whole ID, so that several
 * commands can append to one file without tearing each other's lines.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/times.h"
#include "output.h"

/* The progress line first appears after a second, so short runs never show it. */
#define PROGRESS_DELAY_MS    1000
#define PROGRESS_INTERVAL_MS 200

/* When to draw the progress line next, or 0 if the delay has yet to start. */
static int64_t due_ms;
static bool drawn;

void progress_show(uint64_t done, uint64_t total, const char *unit)
{
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	now_ms = time_to_ms(now);
	if (!due_ms)
		due_ms = now_ms + PROGRESS_DELAY_MS;
	if (now_ms < due_ms)
		return;

	drawn = isatty(STDERR_FILENO);
	due_ms = drawn ? now_ms + PROGRESS_INTERVAL_MS : INT64_MAX;
	if (drawn && total)
		fprintf(stderr, "\r%" PRIu64 " %s, %.0f%%\033[K", done, unit,
			100.0 * done / total);
	else if (drawn)
		fprintf(stderr, "\r%" PRIu64 " %s\033[K", done, unit);
}

/*
 * If standard output is the terminal too, wipe the progress line before a write
 * would run into it. That restarts the delay, as the output shows progress
 * enough.
 */
static void progress_yield(void)
{
	static int shares_screen = -1;

	if (!due_ms)
		return;
	if (shares_screen < 0)
		shares_screen = isatty(STDOUT_FILENO);
	if (shares_screen)
		progress_clear();
}

void progress_clear(void)
{
	if (drawn)
		fputs("\r\033[K", stderr);
	drawn = false;
	due_ms = 0;
}

/* quote() keeps this many bytes. */
#define QUOTE_MAX     60
/* Room for a sentence that names several files. */
#define MESSAGE_SIZE  (4 * PATH_MAX)
/* Half a key, which is what --as raw would take from a key file at a time. */
#define HIDDEN_DIGITS 16

static bool hiding_keys;

static char buffer[OUT_BUFFER_SIZE];
static size_t used;

static _Noreturn void write_failed(int error)
{
	/*
	 * The reader has closed the pipe, and our parent made us ignore SIGPIPE.
	 * End as quietly as that signal would have, and with the same status.
	 */
	if (error == EPIPE)
		exit(128 + SIGPIPE);
	fprintf(stderr, "uuid7: cannot write the output: %s\n",
		strerror(error));
	exit(EXIT_TROUBLE);
}

static void write_all(const char *data, size_t size)
{
	while (size) {
		ssize_t written;

		progress_yield();
		written = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, data, size));
		if (written < 0)
			write_failed(errno);
		data += written;
		size -= written;
	}
}

void out_flush(void)
{
	write_all(buffer, used);
	used = 0;
}

void out_close(void)
{
	progress_clear();
	out_flush();
	/* NFS may report a full disk only at close(). */
	if (close(STDOUT_FILENO) && errno != EBADF)
		write_failed(errno);
}

char *out_reserve(size_t size)
{
	if (size > sizeof(buffer) - used)
		out_flush();
	return buffer + used;
}

void out_commit(size_t size)
{
	used += size;
}

void out_write(const void *data, size_t size)
{
	char *room = out_reserve(size);

	if (size > sizeof(buffer)) {
		write_all(data, size);
		return;
	}
	memcpy(room, data, size);
	used += size;
}

void out_line(const char *text, size_t length)
{
	/* Make room for both parts, so that no flush comes between text and newline. */
	out_reserve(length + 1);
	out_write(text, length);
	*out_reserve(1) = '\n';
	used++;
}

void out_printf(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		die("out of memory");
	out_write(text, length);
	free(text);
}

void messages_hide_keys(void)
{
	hiding_keys = true;
}

/* Overwrite each run of hex digits in @text that is long enough to be from a key. */
static void hide_keys(char *text)
{
	while (*text) {
		size_t digits = strspn(text, "0123456789abcdefABCDEF");

		if (digits >= HIDDEN_DIGITS)
			memset(text, '*', digits);
		text += digits ?: 1;
	}
}

/* Print a message. Flushing first keeps it in order with the output before it. */
static __attribute__((__format__(printf, 1, 0))) void report(const char *format,
							     va_list args)
{
	/* Not from the heap, because the message may be "out of memory". */
	static char message[MESSAGE_SIZE];

	vsnprintf(message, sizeof(message), format, args);
	if (hiding_keys)
		hide_keys(message);
	progress_clear();
	out_flush();
	fprintf(stderr, "uuid7: %s\n", message);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	report(format, args);
	va_end(args);
	exit(EXIT_TROUBLE);
}

/* The escapes protect the terminal, and also reveal look-alike or invisible letters. */
const char *quote(const char *text, size_t length)
{
	static char quoted[4 * QUOTE_MAX + sizeof("''...")];
	char *end = quoted;

	*end++ = '\'';
	for (size_t i = 0; i < length && i < QUOTE_MAX; i++) {
		unsigned char byte = text[i];

		if (byte >= ' ' && byte <= '~')
			*end++ = byte;
		else
			end += snprintf(end, sizeof("\\x00"), "\\x%02x", byte);
	}
	stpcpy(end, length > QUOTE_MAX ? "'..." : "'");
	return quoted;
}

const char *quote_string(const char *text)
{
	return quote(text, strlen(text));
}

void *resize(void *old, size_t count, size_t size)
{
	void *memory = reallocarray(old, count, size);

	if (!memory)
		die("out of memory");
	return memory;
}
