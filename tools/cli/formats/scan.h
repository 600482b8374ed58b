/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding IDs in free text, by their time. */
#ifndef CLI_SCAN_H
#define CLI_SCAN_H

#include "id.h"

struct scan {
	const struct id_type *type;
	int64_t since_ms;
	int64_t until_ms;
	/* A further bound on the shapes that hashes and words share with IDs. */
	int64_t unsure_since_ms;
	int64_t unsure_until_ms;
	bool in_word[256];
};

/* An open end of the range is INT64_MIN or INT64_MAX. */
const char *scan_init(struct scan *scan, const struct id_type *type,
		      int64_t since_ms, int64_t until_ms, int64_t now_ms);

bool scan_line(const struct scan *scan, const char *text, size_t length);

#endif
