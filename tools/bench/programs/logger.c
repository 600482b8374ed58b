// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A whole small job: each call writes a JSON log line with a time and an ID.
 * The lines go through stdio to /dev/null, so no disk hides the cost of the ID.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <uuid7.h>

#include "boost.h"
#include "logger.h"

struct logger {
	FILE *out;
	void *boost;
	unsigned long lines;
	char id[UUID7_SIZE_TEXT];
} __attribute__((aligned(128)));

int logger_open(struct source *source)
{
	struct logger *logger = aligned_alloc(128, sizeof(*logger));

	if (!logger)
		return -ENOMEM;
	*logger = (struct logger){
		.out = fopen("/dev/null", "we"),
		.id = "00000000-0000-0000-0000-000000000000",
	};
	source->state = logger;
	return logger->out ? 0 : -errno;
}

int logger_open_next(struct source *source)
{
	int err = logger_open(source);

	return err ? err : next_open(source);
}

int logger_open_boost(struct source *source)
{
	int err = logger_open(source);
	struct logger *logger = source->state;

	if (err)
		return err;
	logger->boost = boost_new();
	return logger->boost ? 0 : -ENOPKG;
}

static int write_line(struct logger *logger)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	if (fprintf(logger->out,
		    "{\"time\":%lld.%06ld,\"level\":\"info\",\"id\":\"%s\",\"path\":\"/orders/%lu\",\"status\":200}\n",
		    (long long)now.tv_sec, now.tv_nsec / 1000, logger->id,
		    logger->lines++) < 0)
		return -errno;
	return 0;
}

long logger_run_none(struct source *source, uint8_t *to, size_t calls)
{
	int err = 0;

	memset(to, 0, calls * UUID7_SIZE_RAW);
	for (size_t i = 0; i < calls && !err; i++)
		err = write_line(source->state);
	return err ? err : (long)calls;
}

long logger_run_next(struct source *source, uint8_t *to, size_t calls)
{
	struct logger *logger = source->state;
	uuid7_t *id = (uuid7_t *)to;
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++, id++) {
		err = uuid7_next(id);
		if (!err)
			err = uuid7_format(id, UUID7_FORMAT_TEXT, logger->id,
					   sizeof(logger->id));
		if (!err)
			err = write_line(logger);
	}
	return err ? err : (long)calls;
}

long logger_run_boost(struct source *source, uint8_t *to, size_t calls)
{
	struct logger *logger = source->state;
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++, to += UUID7_SIZE_RAW) {
		boost_generate_text(logger->boost, to, logger->id);
		err = write_line(logger);
	}
	return err ? err : (long)calls;
}

void logger_close(struct source *source)
{
	struct logger *logger = source->state;

	fclose(logger->out);
	boost_delete(logger->boost);
	free(logger);
}
