/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding one ID in text, however it is spelled. */
#ifndef CLI_MENTION_H
#define CLI_MENTION_H

#include "../formats/scan.h"
#include "../options.h"
#include "entry.h"

struct mention {
	struct id id;
	/* Finds the spellings that stand out from other text, escaped or not. */
	struct scan scan;
	/* The others are looked for as they are. */
	const char *spellings[6];
	size_t count;
	char encoded[5][FORM_TEXT_SIZE];
};

/* The mention that --id asks for, or NULL. A bad ID ends the run. */
const struct mention *mention_from(const struct args *args,
				   const struct id_type *type);

bool mention_is_in(const struct mention *mention, const struct entry *entry);

#endif
