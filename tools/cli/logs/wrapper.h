/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a container runtime or journald puts around a program's lines. */
#ifndef CLI_WRAPPER_H
#define CLI_WRAPPER_H

#include "../input/lines.h"
#include "buffer.h"
#include "entry.h"

/* The pieces so far of a line that was split. */
struct pieces {
	struct buffer raw, text;
	uint64_t line;
};

struct wrapper {
	enum log_format format;
	/* Leave JSON unparsed where a search for IDs sees through it. */
	bool lazy;
	/* The first line has Docker's keys. */
	bool is_docker;
	json_object *object;
	/* For stdout and stderr, whose pieces may alternate. */
	struct pieces streams[2];
	/* A journal's message that came as an array of bytes. */
	struct buffer bytes;
};

/* Fills in @entry up to its wrapper. False as for lines_try_next(). */
bool wrapper_next(struct wrapper *wrapper, struct lines *lines,
		  struct entry *entry);

/* Forget the pieces, as after a seek. */
void wrapper_reset(struct wrapper *wrapper);
void wrapper_free(struct wrapper *wrapper);

#endif
