// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Fuzzes the parsers of options' values. The input is read as a count, a time,
 * a layout, an alphabet, a blocklist and a key. A value that is accepted must
 * print as text that parses to the same value.
 */
#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "../../tools/cli/formats/id.h"
#include "../../tools/cli/formats/uuid.h"
#include "../../tools/common/layout.h"
#include "../../tools/common/number.h"
#include "../../tools/common/times.h"
#include "fuzz.h"

/* The years 1000 to 99999, which have the digits that parse_time() asks for. */
#define FIRST_SECOND (-30610224000LL)
#define LAST_SECOND  3093527980799LL

static void check_numbers(const char *text)
{
	char printed[DURATION_TEXT_SIZE];
	uint64_t plain, count;
	bool is_count = !parse_count(text, &count);
	int64_t ms;

	if (!parse_u64(text, &plain))
		assert(is_count && count == plain &&
		       plain == strtoull(text, NULL, 10));
	if (!parse_duration(text, &ms)) {
		assert(ms >= 0);
		format_duration(printed, ms);
	}
}

static void check_time(const char *text)
{
	static const struct timespec now = { 1769860800, 999999999 };
	char printed[TIME_TEXT_SIZE];
	struct timespec time, again;

	time_lacks_offset(text);
	/* Use a zone that has daylight saving time. */
	assert(!setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1));
	if (!parse_local_time(text, &now, &time) &&
	    time.tv_sec >= FIRST_SECOND && time.tv_sec < LAST_SECOND - 86400) {
		format_local_time(printed, time, 9);
		assert(!parse_time(printed, &now, &again));
		assert(again.tv_sec == time.tv_sec);
	}
	if (parse_time(text, &now, &time))
		return;
	assert(time.tv_nsec >= 0 && time.tv_nsec < BILLION);
	assert(time_from_ms(time_to_ms(time)).tv_sec == time.tv_sec);
	format_time(printed, time, 9);
	if (time.tv_sec < FIRST_SECOND || time.tv_sec > LAST_SECOND)
		return;
	assert(!parse_time(printed, &now, &again));
	assert(again.tv_sec == time.tv_sec && again.tv_nsec == time.tv_nsec);
}

static void check_type(const char *text)
{
	char printed[LAYOUT_TEXT_SIZE];
	struct uuid7_layout again;
	struct id_type type;

	if (id_parse_type(text, &type) || !id_layout(&type))
		return;
	assert(!parse_layout(format_layout(printed, &type.layout), &again));
	assert(layout_equal(&type.layout, &again));
	assert(layout_end_ms(&again) > (int64_t)again.epoch_ms);
	assert(layout_max_node(&again) <= INT64_MAX);
}

static void check_nanoid(const char *alphabet)
{
	char text[256 * NANOID_SYMBOL_SIZE];
	uint8_t bytes[sizeof(text)];
	struct nanoid nanoid;
	size_t size = 0;

	if (nanoid_init(&nanoid, alphabet, 0))
		return;
	for (int random = 0; random < 256; random++)
		size += nanoid_pick(&nanoid, random, text + size);
	assert(nanoid_length(text, size) == 256 - 256 % nanoid.count);
	assert(!nanoid_parse(&nanoid, text, size, bytes));
}

/* The same bytes serve as the alphabet or the blocklist, and as the numbers. */
static void check_sqids(const char *value, const uint8_t *numbers, size_t count)
{
	static char text[SQIDS_TEXT_SIZE];
	static uint8_t again[ID_MAX_SIZE];
	struct sqids sqids;
	size_t size;

	if (sqids_init(&sqids, value, count ? numbers[0] : 0))
		assert(!sqids_init(&sqids, "abc1", 0));
	assert(!sqids_block(&sqids, value));
	if (count && !sqids_encode(&sqids, numbers, count, text)) {
		assert(!sqids_parse(&sqids, text, strlen(text), again, &size));
		assert(size == 8 * count && !memcmp(again, numbers, size));
	}
	sqids_free(&sqids);
}

/* An accepted key must consist of all the text's hex digits, and must work. */
static void check_key(const char *text, size_t size)
{
	static const struct uuid7_key untouched = { "left as it was.." };
	char digits[FORM_TEXT_SIZE], printed[FORM_TEXT_SIZE];
	struct uuid7_key key = untouched;
	uuid7_t id, public_id, again;
	size_t count = 0;
	const char *why;
	int error = uuid7_key_parse(text, size, &key, &why);

	if (error) {
		assert(error == -EKEYREJECTED && why);
		assert(!memcmp(&key, &untouched, sizeof(key)));
		return;
	}
	assert(!why);
	for (size_t i = 0; i < size && count < sizeof(digits); i++)
		if (isxdigit((unsigned char)text[i]))
			digits[count++] = text[i];
	assert(count == form_encode(&(struct style){ .form = FORM_HEX },
				    key.bytes, sizeof(key.bytes), printed));
	assert(!strncasecmp(digits, printed, count));

	memcpy(&id, text, sizeof(id));
	uuid_set_version(id.bytes, 7);
	assert(!uuid7_encrypt(&key, &id, &public_id));
	assert(!uuid7_decrypt(&key, &public_id, &again));
	assert(!memcmp(&id, &again, sizeof(id)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	assert(text);
	check_numbers(text);
	check_time(text);
	check_type(text);
	check_nanoid(text);
	check_sqids(text, data, size / 8 % 4);
	check_key((const char *)data, size);
	free(text);
	return 0;
}
