// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Calls to the three devices, and a strict decoder of their records. */
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ids.h"

/* What each character of a record is: x a hex digit, z a Crockford digit. */
static const char *const patterns[FORMATS] = {
	[UUID7_FORMAT_TEXT] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx\n",
	[UUID7_FORMAT_HEX] = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\n",
	[UUID7_FORMAT_ULID] = "zzzzzzzzzzzzzzzzzzzzzzzzzz\n",
};

/* A digit's value plus one, or 0 for a character that is no digit. */
static uint8_t hex_values[256], crockford_values[256];

static void __attribute__((constructor)) make_tables(void)
{
	for (int i = 0; i < 16; i++)
		hex_values[(int)"0123456789abcdef"[i]] = i + 1;
	for (int i = 0; i < 32; i++)
		crockford_values[(int)"0123456789ABCDEFGHJKMNPQRSTVWXYZ"[i]] =
			i + 1;
}

size_t record_size(int format)
{
	static const uint8_t sizes[FORMATS] = {
		UUID7_SIZE_RAW,	 UUID7_SIZE_TEXT, UUID7_SIZE_HEX,
		UUID7_SIZE_ULID, UUID7_SIZE_U64,  UUID7_SIZE_DECIMAL,
	};

	return sizes[format];
}

/* Reads @text into the halves of a 128-bit number, if it matches @pattern. */
static bool read_pattern(const char *pattern, const uint8_t *text,
			 uint64_t words[2])
{
	uint64_t high = 0, low = 0;

	for (; *pattern; pattern++, text++) {
		int bits = *pattern == 'x' ? 4 : 5;
		int value = (bits == 4 ? hex_values : crockford_values)[*text];

		if (*pattern < 'x') {
			if (*text != (uint8_t)*pattern)
				return false;
			continue;
		}
		if (!value || high >> (64 - bits))
			return false;
		high = high << bits | low >> (64 - bits);
		low = low << bits | (value - 1);
	}
	words[0] = high;
	words[1] = low;
	return true;
}

static size_t decode_snowflake(int format, const char *record, struct id *id)
{
	size_t len = sizeof(uint64_t);
	uint64_t value = 0;

	if (format == UUID7_FORMAT_U64) {
		memcpy(&value, record, len);
	} else {
		for (len = 0; record[len] >= '0' && record[len] <= '9'; len++)
			value = value * 10 + (record[len] - '0');
		if (!len || record[len++] != '\n' || len > UUID7_SIZE_DECIMAL ||
		    (record[0] == '0' && len > 2))
			die("not a decimal record: %.21s", record);
	}
	*id = (struct id){
		.turn = value >> COUNT_BITS,
		.count = value & ((1 << COUNT_BITS) - 1),
	};
	return len;
}

size_t decode(int format, const void *record, struct id *id)
{
	uint64_t words[2];

	if (is_snowflake_format(format))
		return decode_snowflake(format, record, id);
	if (format == UUID7_FORMAT_RAW) {
		memcpy(words, record, sizeof(words));
		words[0] = be64toh(words[0]);
		words[1] = be64toh(words[1]);
	} else if (!read_pattern(patterns[format], record, words)) {
		die("not a record of format %d: %.*s", format,
		    (int)record_size(format), (const char *)record);
	}
	if ((words[0] >> 12 & 15) != 7 || words[1] >> 62 != 2)
		die("not a version 7 UUID: %016jx%016jx", (uintmax_t)words[0],
		    (uintmax_t)words[1]);
	id->turn = words[0] >> 16 << 20 | (words[0] & 0xfff) << 8 |
		   (words[1] >> 54 & 0xff);
	id->count = words[1] >> RANDOM_BITS & ((1 << COUNT_BITS) - 1);
	id->random = words[1] & ((1ULL << RANDOM_BITS) - 1);
	return record_size(format);
}

void encode_raw(struct id id, void *record)
{
	uint64_t words[] = {
		htobe64(id.turn >> 20 << 16 | 0x7000 | (id.turn >> 8 & 0xfff)),
		htobe64(1ULL << 63 | (id.turn & 0xff) << 54 |
			(uint64_t)id.count << RANDOM_BITS | id.random),
	};

	memcpy(record, words, sizeof(words));
}

static size_t decode_next(int format, const void *record, struct id *last)
{
	struct id id;
	size_t len = decode(format, record, &id);

	if (!id_before(*last, id))
		die("out of order: %jx.%x follows %jx.%x", (uintmax_t)id.turn,
		    id.count, (uintmax_t)last->turn, last->count);
	*last = id;
	return len;
}

size_t check_rising(int format, const void *records, size_t len,
		    struct id *last)
{
	size_t at = 0, count = 0;

	require((ssize_t)len > 0);
	for (; at < len; count++)
		at += decode_next(format, (const char *)records + at, last);
	if (at != len)
		die("%zu bytes of format %d end inside a record", len, format);
	return count;
}

size_t check_filled(int format, const void *records, size_t count,
		    struct id *last)
{
	size_t at = 0;

	require((ssize_t)count > 0);
	while (count--)
		at += decode_next(format, (const char *)records + at, last);
	return at;
}

/* Most sizes are small, because races lie between calls and not inside them. */
uint32_t pick_fill_size(uint64_t *seed)
{
	switch (pick(seed, 16)) {
	case 0:
		return WINDOW_FILL_MAX - 1 + pick(seed, 3);
	case 1:
		return 1 + pick(seed, PICKED_FILL_MAX);
	case 2:
	case 3:
	case 4:
		return 1 + pick(seed, 128);
	default:
		return 1 + pick(seed, 8);
	}
}

int open_device(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC);

	if (fd < 0)
		die("cannot open %s: %m", path);
	return fd;
}

int open_format(int format, uint32_t flags)
{
	int fd = open_device(is_snowflake_format(format) ? DEV_SNOWFLAKE :
							   DEV_UUID7,
			     O_RDONLY);

	require(!set_mode(fd, format, flags));
	return fd;
}

int fill(int fd, void *buf, uint32_t count, uint32_t format, uint32_t flags)
{
	struct uuid7_fill_args args = {
		.addr = (uintptr_t)buf,
		.count = count,
		.format = format,
		.flags = flags,
	};

	return result(ioctl(fd, UUID7_IOC_FILL, &args));
}

int set_mode(int fd, uint32_t format, uint32_t flags)
{
	struct uuid7_mode_args args = { .format = format, .flags = flags };

	return result(ioctl(fd, UUID7_IOC_SET_MODE, &args));
}

struct id next_id(int fd, uint32_t flags)
{
	char raw[UUID7_SIZE_RAW];
	struct id id;

	require(fill(fd, raw, 1, UUID7_FORMAT_RAW, flags) == 1);
	decode(UUID7_FORMAT_RAW, raw, &id);
	return id;
}

uint64_t next_snowflake(int fd)
{
	uint64_t id;

	require(fill(fd, &id, 1, UUID7_FORMAT_U64, 0) == 1);
	return id;
}

struct uuid7_info get_info(void)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	struct uuid7_info info;

	require(!ioctl(fd, UUID7_IOC_INFO, &info));
	close(fd);
	return info;
}

struct id last_id(void)
{
	struct uuid7_info info = get_info();
	struct id id;

	decode(UUID7_FORMAT_RAW, info.last_id, &id);
	return id;
}

bool has_prefetch(void)
{
	return get_info().features & UUID7_FEATURE_PREFETCH;
}

bool has_snowflakes(void)
{
	return !get_info().snowflake_error;
}

const struct uuid7_status_page *map_status(int fd)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);

	require(page != MAP_FAILED);
	return page;
}

/* Loads a 64-bit field of the status page, in the way that the uapi header asks. */
uint64_t status_word(const __u64 *word)
{
	const uint32_t *halves = (const uint32_t *)word;
	int high = __BYTE_ORDER == __LITTLE_ENDIAN;
	uint64_t low;

	if (sizeof(long) == sizeof(*word))
		return __atomic_load_n(word, __ATOMIC_ACQUIRE);
	low = __atomic_load_n(&halves[!high], __ATOMIC_ACQUIRE);
	return (uint64_t)__atomic_load_n(&halves[high], __ATOMIC_ACQUIRE)
		       << 32 |
	       low;
}

int64_t counter(const char *name)
{
	char path[96];

	snprintf(path, sizeof(path), "/sys/class/misc/%s", name);
	return get_number(path, "");
}
