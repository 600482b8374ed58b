/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding one ID, or one time, in a log without reading every line as a record. */
#ifndef CLI_SEARCH_H
#define CLI_SEARCH_H

#include "log.h"

/* A needle is the last this many characters of one spelling of the ID. */
#define NEEDLE_LENGTH 11
#define GRAM_BITS     15

/* The ID that --id names, in all its spellings. */
struct mention {
	struct id id;
	/* Finds the spellings that stand out from other text, escaped or not. */
	struct scan scan;
	/* The other spellings are looked for as they are. */
	const char *spellings[5];
	size_t count;
	char encoded[5][FORM_TEXT_SIZE];

	/* Text with any spelling has one of these. There are none for a short ID. */
	char needles[7][NEEDLE_LENGTH];
	size_t needle_count;
	/* True at the hash of every four bytes that a needle has in a row. */
	bool grams[1 << GRAM_BITS];
};

/* The mention that --id asks for, or NULL. A bad ID ends the run. */
const struct mention *mention_from(const struct args *args,
				   const struct id_type *type);

bool mention_is_in(const struct mention *mention, const struct entry *entry);

/*
 * Pass over the records that do not have the @mention, as far as the bytes that have
 * been read reach. No record that has it may be open. Returns how many bytes to read
 * as entries before another call could get any further.
 */
size_t skip_to_mention(struct log *log, const struct mention *mention);

/*
 * A line may quote an ID from another time, so no single ID is trusted to tell
 * how far the log has come. This many in a row are.
 */
#define SEEK_WITNESSES 16

/*
 * Pass over lines whose IDs are all before @since_ms, if the log can seek. The ID
 * just read has the time @first_ms. Returns false if the log turns out not to be in
 * order, and then nothing is passed over.
 */
bool seek_time(struct log *log, int64_t first_ms, int64_t since_ms,
	       int64_t window_ms);

#endif
