// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Writes and reads the stored records. Each is a fixed list of name=value
 * fields. The state file has one field on each line. A value in etcd has them
 * all on one line, after its kind and version.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "record.h"

/* The latest time in a record, in the year 37648. Sums of a few cannot overflow. */
#define MAX_TIME_MS (1ULL << 50)

const struct durable_format state_format = { "uuid7-lease", 1 };

/*
 * Expects @label at *@text, copies the printable characters after it to @token,
 * and moves *@text past both. Returns false if the label or the value is
 * missing.
 */
static bool take_token(const char **text, const char *label, char *token,
		       size_t size)
{
	size_t length = strlen(label);

	if (strncmp(*text, label, length))
		return false;
	*text += length;
	for (length = 0; **text > ' ' && **text <= '~' && length < size - 1;)
		token[length++] = *(*text)++;
	token[length] = '\0';
	return length;
}

/*
 * Like take_token(), for a decimal number of at most @max with no leading zero.
 */
static bool take_number(const char **text, const char *label, uint64_t max,
			uint64_t *value)
{
	char token[24];

	return take_token(text, label, token, sizeof(token)) &&
	       !parse_u64(token, value) && *value <= max &&
	       (token[0] != '0' || !token[1]);
}

/*
 * Like take_token(), for a layout that is spelled exactly as format_layout()
 * spells it.
 *
 * If you add a named layout, make this function accept its long form too.
 * Existing records spell that layout out, and must stay readable.
 */
static bool take_layout(const char **text, const char *label,
			struct uuid7_layout *layout)
{
	char token[LAYOUT_TEXT_SIZE], canonical[LAYOUT_TEXT_SIZE];

	return take_token(text, label, token, sizeof(token)) &&
	       !parse_layout(token, layout) &&
	       !strcmp(token, format_layout(canonical, layout));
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
	    !take_token(&text, "\nholder=", record->holder.id, HOLDER_SIZE) ||
	    !take_token(&text, "\nhost=", record->holder.host, HOST_SIZE) ||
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
	       take_token(&text, " holder=", record->holder.id, HOLDER_SIZE) &&
	       take_token(&text, " host=", record->holder.host, HOST_SIZE) &&
	       !*text;
}
