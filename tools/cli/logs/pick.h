/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which ID of a line is the line's own. */
#ifndef CLI_PICK_H
#define CLI_PICK_H

#include "../formats/scan.h"
#include "../options.h"
#include "entry.h"
#include "value.h"

/* clang-format off */
#define PICK_OPTIONS { .id = OPT_FIRST }, { .id = OPT_FIELD }, { .id = OPT_FORMAT }
/* clang-format on */

#define HELP_FIELD                                                                     \
	"--field takes a JSON key (a.b for a nested one), a logfmt key, or the name\n" \
	"or number of a column. Files may be compressed. See uuid7-logs(7).\n"         \
	"Formats: auto text logfmt json csv tsv psql w3c docker cri journal.\n"

/* How a command reads all its logs. */
struct pick {
	const struct id_type *type;
	/* What counts as an ID in free text, if IDs of the type can be found there. */
	struct scan scan;
	bool can_scan;
	/* An ID must hold a time. */
	bool needs_time;
	/* A line's own ID is its first, or in this field, or else its newest. */
	bool first;
	const char *field;
	/* The field as a number, or 0. */
	size_t column;
	enum log_format format;
	/* An ID that a stack trace mentions is not the line's own. */
	bool records;
	/* A file that does not have the field goes by the newest ID. */
	bool field_is_optional;
	/* The files are followed as they grow. */
	bool live;
};

/* Pick IDs that hold a time. The range only tells which times are plausible. */
void pick_timed(struct pick *pick, const struct args *args,
		const struct id_type *type, int64_t since_ms, int64_t until_ms);

/* Pick IDs of any kind. In free text, those without a time only if @timeless. */
void pick_any(struct pick *pick, const struct args *args,
	      const struct id_type *type, bool timeless);

/* The same for one file, with what its IDs have been like so far. */
struct picker {
	const struct pick *pick;
	/* The time of the last ID that was not bare hex digits, and its length or 0. */
	int64_t last_ms;
	size_t last_length;
};

/* These set the @entry's ID and rank, and return its kind. */
enum entry_kind pick_in_text(struct picker *picker, const char *text,
			     size_t length, struct entry *entry);
enum entry_kind pick_in_value(const struct pick *pick,
			      const struct value *value, struct entry *entry);

/* Whether all of @text is an ID, and no number that could as well be a year. */
bool pick_is_id(const struct pick *pick, const char *text, size_t length);

/* Whether an ID stands anywhere in @text. */
bool pick_finds_id(const struct pick *pick, const char *text, size_t length);

#endif
