// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * KSUIDs. One has 32 bits of seconds since May 2014 and then 128 random bits,
 * and is written as 27 digits of base 62.
 */
#include <errno.h>
#include <sys/param.h>

#include "bytes.h"
#include "describe.h"
#include "radix.h"

#define SIZE	 20
#define LENGTH	 27
#define EPOCH_MS 1400000000000LL
#define END_MS	 (EPOCH_MS + (1000LL << 32))

/* 27 digits hold a little more than 160 bits, so the range needs a check. */
static const char *parse(const struct id_type *type, struct id *id)
{
	int error;

	(void)type;
	if (form_read_hex(id->text, id->length, id->bytes, SIZE))
		return NULL;
	if (id->length != LENGTH)
		return "not a KSUID: it does not have 27 characters";
	error = radix_decode(RADIX_62, id->text, LENGTH, id->bytes, SIZE);
	if (error == -ERANGE)
		return "not a KSUID: it is above 160 bits";
	return error ? "not a KSUID: it holds more than letters and digits" :
		       NULL;
}

static size_t spell(const struct style *style, const uint8_t *bytes, char *text)
{
	(void)style;
	return radix_encode(RADIX_62, bytes, SIZE, LENGTH, text);
}

static bool time_of(const uint8_t *bytes, const struct uuid7_layout *layout,
		    int64_t *unix_ms)
{
	(void)layout;
	*unix_ms = EPOCH_MS + load32(bytes) * 1000LL;
	return true;
}

static const char *stamp(uint8_t *bytes, int64_t unix_ms)
{
	if (unix_ms < EPOCH_MS || unix_ms >= END_MS)
		return "a KSUID holds May 2014 to the year 2150";
	store32(bytes, (unix_ms - EPOCH_MS) / 1000);
	return NULL;
}

/* The first KSUID second that starts at or after @unix_ms, kept between 0 and 2^32. */
static int64_t second_from(int64_t unix_ms)
{
	return (MIN(MAX(unix_ms, EPOCH_MS), END_MS) - EPOCH_MS + 999) / 1000;
}

static const char *bounds(const struct id_type *type, int64_t since_ms,
			  int64_t until_ms, uint8_t *edges)
{
	(void)type;
	if (second_from(since_ms) >= second_from(until_ms))
		return ID_NONE_IN_RANGE;
	memset(edges, 0, SIZE);
	store32(edges, second_from(since_ms));
	memset(edges + SIZE, 0xff, SIZE);
	store32(edges + SIZE, second_from(until_ms) - 1);
	return NULL;
}

static void describe_ksuid(struct description *to, const struct id *id)
{
	int64_t unix_ms;

	time_of(id->bytes, NULL, &unix_ms);
	add_spellings(to, id);
	add_time(to, unix_ms, 0, 3);
	add_form(to, "payload_hex", FORM_HEX, id->bytes + 4, SIZE - 4);
}

const struct kind ksuid_kind = {
	.name = "ksuid",
	.phrase = "a KSUID",
	.size = SIZE,
	.length = LENGTH,
	.form = FORM_OWN,
	.random_bits = 128,
	.unit_ms = 1000,
	.tie_hint = " (KSUIDs of one second need not rise; use --unordered)",
	.parse = parse,
	.spell = spell,
	.time = time_of,
	.stamp = stamp,
	.bounds = bounds,
	.describe = describe_ksuid,
};
