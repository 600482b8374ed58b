/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Lists the fields of an ID for "uuid7 inspect". They come in the order in which
 * people should read them, and a field that does not apply is left out.
 */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include "../../common/times.h"
#include "id.h"

/*
 * JSON readers keep a number in a double, so a field with more bits is given as
 * text.
 */
#define DOUBLE_BITS 53

#define NOTE_SIZE 384

enum field_type {
	FIELD_TEXT,
	FIELD_INTEGER,
	/* The text is "true" or "false". */
	FIELD_BOOLEAN,
	/*
	 * One string of a list. The items of a list come in a row, under the
	 * same key.
	 */
	FIELD_ITEM,
};

/* How to describe an ID, and where to send its fields. */
struct description {
	/* Only a Snowflake needs this. */
	const struct uuid7_layout *layout;
	/* Read the 12 bits after a v7's version as a fraction of its ms. */
	bool precise;
	/* The kind was told from the text's shape, so another may have been meant. */
	bool guessed;
	/* The present time, against which an ID's time is judged. */
	int64_t now_ms;
	/* format_time(), or its like for another time zone. */
	char *(*format_time)(char text[TIME_TEXT_SIZE], struct timespec time,
			     int digits);
	/* Called for each field. The text of an integer or a boolean ends in a NUL. */
	void (*put)(void *context, const char *key, enum field_type type,
		    const char *text, size_t length);
	void *context;
	/* For describe() alone: the remarks so far, which make up the last field. */
	char note[NOTE_SIZE];
};

/* Call @to->put() for each field of @id. */
void describe(struct description *to, const struct id *id);

/* Each kind's describe() adds its fields with the calls below. */
void add_text(struct description *to, const char *key, const char *text,
	      size_t length);
void add_string(struct description *to, const char *key, const char *value);
void add_number(struct description *to, const char *key, uint64_t value,
		unsigned int bits);
void add_boolean(struct description *to, const char *key, bool value);
void add_item(struct description *to, const char *key, uint64_t value);
void add_form(struct description *to, const char *key, enum form form,
	      const uint8_t *bytes, size_t size);

/* Add a remark for people to the field "note". */
__attribute__((__format__(printf, 2, 3))) void
add_note(struct description *to, const char *format, ...);

/* Add the fields "canonical" and "hex". */
void add_spellings(struct description *to, const struct id *id);

/*
 * Add the fields "unix_ms" and "time". The second includes @extra_ns, and has
 * @digits digits after the decimal point.
 */
void add_time(struct description *to, int64_t unix_ms, uint32_t extra_ns,
	      int digits);

#endif
