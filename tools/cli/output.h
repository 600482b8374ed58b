/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Standard output, messages on standard error, and the exit status. Any call
 * that writes ends the program if the write fails.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stddef.h>
#include <stdint.h>

#include "formats/forms.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE	  __attribute__((__format__(printf, 1, 2)))

enum {
	/* A bad ID, a failed check, or no match. */
	EXIT_FAULT = 1,
	/* Bad usage, or an I/O error. */
	EXIT_TROUBLE = 2,
};

#define OUT_BUFFER_SIZE (64 * 1024)
#define OUT_MAX_IDS	(OUT_BUFFER_SIZE / FORM_TEXT_SIZE)

/*
 * Write into the output buffer directly. out_reserve() returns room for @size
 * bytes, at most OUT_BUFFER_SIZE, and out_commit() adds the bytes that the
 * caller has put there to the output.
 */
char *out_reserve(size_t size);
void out_commit(size_t size);

void out_write(const void *data, size_t size);
void out_line(const char *text, size_t length);
PRINTF_LIKE void out_printf(const char *format, ...);

/*
 * Write up to OUT_MAX_IDS IDs of @size bytes each: one a line, or raw ones back
 * to back.
 */
static inline void out_ids(const struct style *style, const void *ids,
			   size_t size, size_t count)
{
	out_commit(form_encode_lines(style, ids, size, count,
				     out_reserve(count * FORM_TEXT_SIZE)));
}

/* Write out the buffer. out_close() also closes standard output, and comes last. */
void out_flush(void);
void out_close(void);

/*
 * Report progress on standard error, if that is a terminal and the run is long.
 * This is cheap enough to call for each batch. @total is 0 if it is unknown.
 */
void progress_show(uint64_t done, uint64_t total, const char *unit);
void progress_clear(void);

/* Print a message on standard error. die() then exits with EXIT_TROUBLE. */
PRINTF_LIKE void complain(const char *format, ...);
PRINTF_LIKE _Noreturn void die(const char *format, ...);

/*
 * From now on, replace long runs of hex digits in messages with asterisks. A
 * user may give a key in place of its file's name, or a key file in place of the
 * IDs, and the message about that mistake must not carry the key into a log.
 */
void messages_hide_keys(void);

/*
 * Make the user's text fit for a message: put it in quotes, escape all but
 * printable ASCII, and cut it short. The result is valid until the next call.
 */
const char *quote(const char *text, size_t length);
const char *quote_string(const char *text);

/* reallocarray(), but it ends the program if memory runs out. */
void *resize(void *old, size_t count, size_t size);

#endif
