/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Finding a time in a log that is in ID order but for a window of time. */
#ifndef CLI_SEEK_H
#define CLI_SEEK_H

#include "log.h"

/*
 * A line may quote an ID from another time, so no single ID is trusted to tell
 * how far the log has come. This many in a row are.
 */
#define SEEK_WITNESSES 16

/*
 * Pass over lines whose IDs are all before @since_ms, if the log can seek. The ID
 * just read has the time @first_ms. False if the log turns out not to be in order,
 * and then nothing is passed over.
 */
bool seek_time(struct log *log, int64_t first_ms, int64_t since_ms,
	       int64_t window_ms);

#endif
