/* SPDX-License-Identifier: GPL-2.0-only */
/* A fixture whose tests run once for each format. */
#ifndef UUID7_SELFTESTS_FORMATS_H
#define UUID7_SELFTESTS_FORMATS_H

#include "test.h"

FIXTURE(each_format)
{
	int fd; /* a device on which read() gives the format */
	int format;
	long size; /* of its longest record */
	struct id last;
};

FIXTURE_VARIANT(each_format)
{
	int format;
};

VARIANT(each_format, raw, UUID7_FORMAT_RAW);
VARIANT(each_format, text, UUID7_FORMAT_TEXT);
VARIANT(each_format, hex, UUID7_FORMAT_HEX);
VARIANT(each_format, ulid, UUID7_FORMAT_ULID);
VARIANT(each_format, u64, UUID7_FORMAT_U64);
VARIANT(each_format, decimal, UUID7_FORMAT_DECIMAL);

FIXTURE_SETUP(each_format)
{
	NEED_FORMAT(variant->format);
	self->format = variant->format;
	self->size = record_size(self->format);
	self->fd = open_format(self->format, 0);
}

FIXTURE_TEARDOWN(each_format)
{
	close(self->fd);
}

#endif /* UUID7_SELFTESTS_FORMATS_H */
