// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * An ID is a whole word: no letter or digit touches it. Most of a log line
 * holds no run of letters, digits and hyphens as long as an ID, so the search
 * looks at where such a run would have to end, and works backward. One space
 * found that way skips all the text before it.
 */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "ksuid.h"
#include "scan.h"
#include "uuid.h"

#define HOUR_MS	  3600000LL
#define DECADE_MS (3653 * 24 * HOUR_MS)

enum {
	OTHER,
	HYPHEN,
	WORD
};

static bool has_times(const struct id_type *type)
{
	int version = type->version;

	if (type->kind == ID_UUID)
		return type->form <= FORM_URN && (!version || version == 1 ||
						  version == 6 || version == 7);
	return type->kind != ID_NANOID && type->kind != ID_SQIDS;
}

const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms)
{
	if (!has_times(type))
		return "only v1, v6, v7, ULID, KSUID and Snowflake IDs, as text or hex, can be found by time";
	if (type->kind == ID_SNOWFLAKE && !id_layout(type))
		return "a Snowflake's time depends on its layout; name one, such as twitter";

	*scan = (struct scan){ type,	 since_ms,    until_ms,
			       until_ms, ULID_LENGTH, { OTHER } };
	for (int c = 0; c < 128; c++)
		scan->classes[c] = isalnum(c) ? WORD : OTHER;
	scan->classes['-'] = HYPHEN;

	/* One MD5 hash in 21 is a valid UUID with a time, mostly far ahead. */
	if (type->kind == ID_ANY && until_ms == INT64_MAX)
		scan->unsure_until_ms = MAX(now_ms, since_ms) + DECADE_MS;
	if (type->kind == ID_SNOWFLAKE) {
		scan->shortest = 1;
		/* Any small number is a Snowflake from the first moments. */
		if (since_ms == INT64_MIN)
			scan->since_ms = type->layout.epoch_ms + HOUR_MS;
	}
	return NULL;
}

static bool in_range(const struct scan *scan, const char *text, size_t length)
{
	const struct id_type *type = scan->type;
	bool sure = length == UUID_TEXT_LENGTH || length == ULID_LENGTH;
	int64_t unix_ms;
	struct id id;

	if (id_parse(type, text, length, &id) ||
	    !id_time(&id, id_layout(type), &unix_ms))
		return false;
	return unix_ms >= scan->since_ms &&
	       unix_ms < (sure ? scan->until_ms : scan->unsure_until_ms);
}

static bool is_word(const struct scan *scan, const char *at, const char *end)
{
	return at < end && scan->classes[(uint8_t)*at] == WORD;
}

static bool word_matches(const struct scan *scan, const char *word,
			 size_t length, const char *end)
{
	if (scan->type->kind == ID_SNOWFLAKE)
		return length && isdigit((unsigned char)*word) &&
		       in_range(scan, word, length);
	if (length == 8)
		return end - word >= UUID_TEXT_LENGTH && word[8] == '-' &&
		       is_word(scan, word + UUID_TEXT_LENGTH - 1, end) &&
		       !is_word(scan, word + UUID_TEXT_LENGTH, end) &&
		       in_range(scan, word, UUID_TEXT_LENGTH);
	/* 34 is hex after 0x. */
	return (length == ULID_LENGTH || length == KSUID_LENGTH ||
		length == UUID_HEX_LENGTH ||
		(length == UUID_HEX_LENGTH + 2 && word[1] == 'x')) &&
	       in_range(scan, word, length);
}

/* Try each word of the run at *@text, and move past the run. */
static bool run_matches(const struct scan *scan, const char **text,
			const char *end)
{
	const char *at = *text;

	for (;; at++) {
		const char *word = at;

		while (is_word(scan, at, end))
			at++;
		if (word_matches(scan, word, at - word, end))
			return true;
		if (at == end || *at != '-')
			break;
	}
	*text = at;
	return false;
}

bool scan_line(const struct scan *scan, const char *text, size_t length)
{
	const char *end = text + length;

	/* No word spans the start of @text, here or after any step. */
	while ((size_t)(end - text) >= scan->shortest) {
		const char *at = text + scan->shortest;

		while (at > text && scan->classes[(uint8_t)at[-1]] != OTHER)
			at--;
		if (at > text)
			text = at;
		else if (run_matches(scan, &text, end))
			return true;
	}
	return false;
}
