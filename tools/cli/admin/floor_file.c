// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The format of a floor file. durable.h gives it a header and a checksum, and in
 * version 1 the body between them is one line: "floor " and a v7 as text.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../../common/durable.h"
#include "floor_file.h"

#define KEY "floor "

static const struct durable_format format = { "uuid7-floor", 1 };

int floor_file_read(const char *path, uuid7_t *id)
{
	char body[DURABLE_MAX];
	uint64_t unix_ms;
	int error = durable_read(path, &format, body);

	if (error)
		return error;
	if (strncmp(body, KEY, strlen(KEY)) ||
	    uuid7_parse(body + strlen(KEY), strlen(body) - strlen(KEY), id) ||
	    uuid7_time(id, 0, &unix_ms))
		return -EBADMSG;
	return 0;
}

int floor_file_write(const char *path, const uuid7_t *id)
{
	char text[UUID7_SIZE_TEXT], body[DURABLE_MAX];

	uuid7_format(id, UUID7_FORMAT_TEXT, text, sizeof(text));
	snprintf(body, sizeof(body), KEY "%s\n", text);
	return durable_write(path, &format, body);
}
