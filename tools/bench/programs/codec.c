// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The encoders and parsers that the library picks for this CPU, against its
 * scalar ones. Prints a line for each round: a name, then ns an ID for both.
 */
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "../../../userspace/lib/codec.h"
#include "../host.h"

#define IDS	4096
#define ROUNDS	9
#define REPEATS 20

static uuid7_t ids[IDS], parsed[IDS];
static char text[IDS * UUID7_SIZE_TEXT];

static const struct spelling {
	const char *name;
	unsigned int format;
	size_t size;
} spellings[] = {
	{ "text", UUID7_FORMAT_TEXT, UUID7_SIZE_TEXT },
	{ "hex", UUID7_FORMAT_HEX, UUID7_SIZE_HEX },
	{ "ulid", UUID7_FORMAT_ULID, UUID7_SIZE_ULID },
	{},
};

static double time_format(const struct uuid7_codec *codec,
			  const struct spelling *as)
{
	uint64_t start = clock_ns();

	for (int i = 0; i < REPEATS; i++)
		codec->format[as->format](ids, IDS, text);
	return (double)(clock_ns() - start) / REPEATS / IDS;
}

static double time_parse(const struct uuid7_codec *codec,
			 const struct spelling *as)
{
	uint64_t start, took;

	memset(parsed, 0, sizeof(parsed));
	start = clock_ns();
	for (size_t i = 0; i < REPEATS * IDS; i++)
		codec->parse[as->format](text + i % IDS * as->size,
					 &parsed[i % IDS]);
	took = clock_ns() - start;
	if (memcmp(ids, parsed, sizeof(ids)))
		errx(1, "%s did not come back as it was written", as->name);
	return (double)took / REPEATS / IDS;
}

int main(void)
{
	const struct uuid7_codec *best = uuid7_codec_pick();
	const struct uuid7_codec *scalar = &uuid7_codec_scalar;

	for (size_t i = 0; i < IDS; i++) {
		if (uuid7_next(&ids[i]))
			errx(1, "cannot make IDs");
	}
	for (const struct spelling *as = spellings; as->name; as++) {
		for (int round = 0; round < ROUNDS; round++) {
			printf("format-%s %f %f\n", as->name,
			       time_format(best, as), time_format(scalar, as));
			printf("parse-%s %f %f\n", as->name,
			       time_parse(best, as), time_parse(scalar, as));
		}
	}
	return 0;
}
