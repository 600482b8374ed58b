// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "../formats/uuid.h"
#include "../output.h"
#include "mention.h"

/* A spelling this long is no part of another word by chance. */
#define DISTINCT_LENGTH 21

static void add_forms(struct mention *mention)
{
	static const enum form forms[ARRAY_SIZE(mention->encoded)] = {
		FORM_BASE64,	 FORM_BASE64URL, FORM_BASE58,
		FORM_GUID_BYTES, FORM_INT,
	};

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		char *text = mention->encoded[i];

		form_encode(&(struct style){ .form = forms[i] },
			    mention->id.bytes, UUID_SIZE, text);
		text[strcspn(text, "=")] = '\0';
		/* Any 0 would pass for the nil UUID. */
		if (strlen(text) >= DISTINCT_LENGTH &&
		    (!i || strcmp(text, mention->encoded[0])))
			mention->spellings[mention->count++] = text;
	}
}

const struct mention *mention_from(const struct args *args,
				   const struct id_type *type)
{
	static struct mention mention;
	static struct id_type any;
	const char *text = args->option[OPT_ID];

	if (!text)
		return NULL;
	mention.count = 0;
	nanoid_init(&any.nanoid, NULL, 0);
	/* --as is about the records' own IDs, and a request's may be of another type. */
	if (id_parse(type, text, strlen(text), &mention.id))
		option_check(args, OPT_ID,
			     id_parse(&any, text, strlen(text), &mention.id));
	scan_init_all(&mention.scan, &any);
	mention.scan.numbers = mention.id.kind == ID_SNOWFLAKE;

	if (id_kinds[mention.id.kind]->size == UUID_SIZE) {
		add_forms(&mention);
	} else {
		static char typed[ID_MAX_SIZE];

		snprintf(typed, sizeof(typed), "%.*s", (int)mention.id.length,
			 mention.id.text);
		mention.spellings[mention.count++] = typed;
	}
	return &mention;
}

static bool holds_spelling(const char *text, size_t length,
			   const char *spelling)
{
	const char *end = text + length, *at = text;
	size_t size = strlen(spelling);

	for (; (at = memmem(at, end - at, spelling, size)); at++)
		if (size >= DISTINCT_LENGTH ||
		    ((at == text || !isalnum((unsigned char)at[-1])) &&
		     (at + size == end || !isalnum((unsigned char)at[size]))))
			return true;
	return false;
}

static bool is_in_text(const struct mention *mention, const char *text,
		       size_t length)
{
	struct scan_text line = scan_text(text, length);
	int64_t unix_ms;
	struct id id;

	while (scan_next(&mention->scan, &line, &id, &unix_ms))
		if (id.size == mention->id.size &&
		    !memcmp(id.bytes, mention->id.bytes, id.size))
			return true;
	for (size_t i = 0; i < mention->count; i++)
		if (holds_spelling(text, length, mention->spellings[i]))
			return true;
	return false;
}

bool mention_is_in(const struct mention *mention, const struct entry *entry)
{
	return is_in_text(mention, entry->raw, entry->raw_length) ||
	       (entry->text != entry->raw &&
		is_in_text(mention, entry->text, entry->length));
}
