// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * No ID is more than the window later than one below it in the file. So if a probe
 * finds a time more than the window before the range, all above it is before the
 * range too. A binary search finds the last such place.
 */
#include <sys/param.h>
#include <sys/stat.h>

#include "seek.h"

/* The earliest and latest time among the first IDs from some place on. */
struct probe {
	off_t offset;
	int64_t earliest_ms, latest_ms;
};

/* False if there is no ID between @offset and @limit. */
static bool take_probe(struct log *log, off_t offset, off_t limit,
		       struct probe *probe)
{
	struct id id;
	struct entry entry = { .id = &id };
	int count = 0;

	*probe = (struct probe){ offset, INT64_MAX, INT64_MIN };
	log_seek(log, offset);
	while (count < SEEK_WITNESSES && offset < limit &&
	       log_next(log, &entry)) {
		offset += entry.raw_length + 1;
		if (entry.kind != ENTRY_ID)
			continue;
		probe->earliest_ms = MIN(probe->earliest_ms,
					 entry.rank.unix_ms);
		probe->latest_ms = MAX(probe->latest_ms, entry.rank.unix_ms);
		count++;
	}
	return count;
}

bool seek_time(struct log *log, int64_t first_ms, int64_t since_ms,
	       int64_t window_ms)
{
	off_t start = lines_tell(&log->lines);
	struct probe low = { start, first_ms, first_ms }, high, middle;
	bool in_order = true;
	struct stat status;

	if (start < 0 || fstat(log->lines.input.fd, &status) ||
	    status.st_size - start <= INPUT_READ_SIZE)
		return true;

	/* The end is probed even if the range starts here, to see that times rise. */
	if (take_probe(log, status.st_size - INPUT_READ_SIZE / 2,
		       status.st_size, &high))
		in_order = high.latest_ms + window_ms >= first_ms;
	else
		high.latest_ms = INT64_MAX - window_ms;

	while (in_order && high.offset - low.offset > INPUT_READ_SIZE) {
		off_t offset = low.offset + (high.offset - low.offset) / 2;

		if (!take_probe(log, offset, high.offset, &middle)) {
			high.offset = offset;
			continue;
		}
		in_order = middle.latest_ms + window_ms >= low.earliest_ms &&
			   high.latest_ms + window_ms >= middle.earliest_ms;
		if (middle.latest_ms + window_ms < since_ms)
			low = middle;
		else
			high = middle;
	}
	log_seek(log, in_order ? low.offset : start);
	log_set_adrift(log, in_order && low.offset != start);
	return in_order;
}
