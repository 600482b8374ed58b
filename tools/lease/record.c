// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Every record is a fixed list of name=value fields. The state file has one a
 * line; a value in etcd has them on one line, after its kind and version.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "record.h"

/* In the year 37648. Sums of a few such times cannot overflow. */
#define MAX_TIME_MS (1ULL << 50)

const struct durable_format state_format = { "uuid7-lease", 1 };

/* Each take_*() moves *@text past @label and the value that follows it. */
static bool take_word(const char **text, const char *label, char *word,
		      size_t size)
{
	size_t length = strlen(label);

	if (strncmp(*text, label, length))
		return false;
	*text += length;
	for (length = 0; **text > ' ' && **text <= '~' && length < size - 1;)
		word[length++] = *(*text)++;
	word[length] = '\0';
	return length;
}

static bool take_number(const char **text, const char *label, uint64_t max,
			uint64_t *value)
{
	char word[24];

	return take_word(text, label, word, sizeof(word)) &&
	       !parse_u64(word, value) && *value <= max &&
	       (word[0] != '0' || !word[1]);
}

/* Whoever adds a preset must make this take its long form too: records have it. */
static bool take_layout(const char **text, const char *label,
			struct uuid7_layout *layout)
{
	char word[LAYOUT_TEXT_SIZE], again[LAYOUT_TEXT_SIZE];

	return take_word(text, label, word, sizeof(word)) &&
	       !parse_layout(word, layout) &&
	       !strcmp(word, format_layout(again, layout));
}

void state_encode(const struct state_record *record, char text[RECORD_SIZE])
{
	char layout[LAYOUT_TEXT_SIZE];

	snprintf(text, RECORD_SIZE,
		 "layout=%s\nnode=%" PRIu64 "\nuntil_ms=%" PRIu64
		 "\nholder=%s\nhost=%s\nnonce=%" PRIu64 "\nforked=%d\n",
		 format_layout(layout, &record->layout), record->node,
		 record->until_ms, record->holder.id, record->holder.host,
		 record->nonce, record->forked);
}

bool state_decode(const char *text, struct state_record *record)
{
	uint64_t forked;

	if (!take_layout(&text, "layout=", &record->layout) ||
	    !take_number(&text, "\nnode=", UINT64_MAX, &record->node) ||
	    !take_number(&text, "\nuntil_ms=", MAX_TIME_MS,
			 &record->until_ms) ||
	    !take_word(&text, "\nholder=", record->holder.id, HOLDER_SIZE) ||
	    !take_word(&text, "\nhost=", record->holder.host, HOST_SIZE) ||
	    !take_number(&text, "\nnonce=", UINT64_MAX, &record->nonce) ||
	    !take_number(&text, "\nforked=", 1, &forked))
		return false;
	record->forked = forked;
	return !strcmp(text, "\n");
}

void fleet_encode(const struct fleet_record *record, char text[RECORD_SIZE])
{
	char layout[LAYOUT_TEXT_SIZE];

	snprintf(text, RECORD_SIZE,
		 "uuid7-fleet 1 layout=%s not_before_ms=%" PRIu64,
		 format_layout(layout, &record->layout), record->not_before_ms);
}

bool fleet_decode(const char *text, struct fleet_record *record)
{
	return take_layout(&text, "uuid7-fleet 1 layout=", &record->layout) &&
	       take_number(&text, " not_before_ms=", MAX_TIME_MS,
			   &record->not_before_ms) &&
	       !*text;
}

void node_encode(const struct node_record *record, char text[RECORD_SIZE])
{
	snprintf(text, RECORD_SIZE,
		 "uuid7-node 1 until_ms=%" PRIu64 " held_until_ms=%" PRIu64
		 " holder=%s host=%s",
		 record->until_ms, record->held_until_ms, record->holder.id,
		 record->holder.host);
}

bool node_decode(const char *text, struct node_record *record)
{
	return take_number(&text, "uuid7-node 1 until_ms=", MAX_TIME_MS,
			   &record->until_ms) &&
	       take_number(&text, " held_until_ms=", MAX_TIME_MS,
			   &record->held_until_ms) &&
	       take_word(&text, " holder=", record->holder.id, HOLDER_SIZE) &&
	       take_word(&text, " host=", record->holder.host, HOST_SIZE) &&
	       !*text;
}
