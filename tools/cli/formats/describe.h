/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Every field of an ID, as the JSON object that "uuid7 inspect" shows. Keys come
 * in the order in which people should read them. A key that does not apply is
 * left out, never null.
 */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include <jansson.h>

#include "../../common/times.h"
#include "id.h"

struct description {
	/* Needed for Snowflakes alone. */
	const struct uuid7_layout *layout;
	/* Read the 12 bits after a v7's version as a fraction of its ms. */
	bool precise;
	/* format_time(), or its like for another time zone. */
	char *(*format_time)(char text[TIME_TEXT_SIZE], struct timespec time,
			     int digits);
	/* The object so far. */
	json_t *fields;
};

json_t *describe(struct description how, const struct id *id);

/* A number, or a string if the field's @bits are more than a double holds. */
json_t *describe_number(uint64_t value, unsigned int bits);

/* The rest is for the file of each kind. add_json() takes over @value. */
void add_json(struct description *to, const char *key, json_t *value);
void add_string(struct description *to, const char *key, const char *value);
void add_number(struct description *to, const char *key, uint64_t value,
		unsigned int bits);
void add_form(struct description *to, const char *key, enum form form,
	      const uint8_t *bytes, size_t size);

/* "canonical" and "hex". */
void add_spellings(struct description *to, const struct id *id);

/* "time", with @digits of fraction, and "unix_ms". */
void add_time(struct description *to, int64_t unix_ms, uint32_t extra_ns,
	      int digits);

#endif
