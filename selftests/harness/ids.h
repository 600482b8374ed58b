/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Helpers that call the three devices, and decode and check their records.
 *
 * Records are decoded here from the uapi header's description alone. Nothing
 * comes from module/core/, so a mistake there cannot hide itself.
 */
#ifndef UUID7_SELFTESTS_IDS_H
#define UUID7_SELFTESTS_IDS_H

#include <fcntl.h>
#include <linux/uuid7.h>
#include <sys/ioctl.h>

#include "base.h"

#define DEV_UUID7     "/dev/uuid7"
#define DEV_ULID      "/dev/ulid"
#define DEV_SNOWFLAKE "/dev/snowflake"

#define FORMATS	    6
#define RECORD_MAX  UUID7_SIZE_TEXT
#define RANDOM_BITS 40
#define COUNT_BITS  14

/* uuid7_fill() makes up to this many IDs in a window, and asks for more. */
#define WINDOW_FILL_MAX 1024
/* The largest size that pick_fill_size() returns. */
#define PICKED_FILL_MAX (2 * WINDOW_FILL_MAX)

/*
 * An ID taken apart. @count is its counter field. Tests of order and uniqueness
 * compare only @turn and @count, so that random bits cannot hide a fault.
 * A Snowflake is split into the same two, at bit COUNT_BITS.
 */
struct id {
	uint64_t turn;
	uint32_t count;
	uint64_t random;
};

static inline bool id_before(struct id a, struct id b)
{
	return a.turn != b.turn ? a.turn < b.turn : a.count < b.count;
}

static inline int64_t id_ms(struct id id)
{
	return id.turn >> 20;
}

/* The start of the 244 ns step that the ID carries. */
static inline int64_t id_ns(struct id id)
{
	return id_ms(id) * MS + (id.turn >> 8 & 0xfff) * MS / 4096;
}

static inline uint64_t id_snowflake(struct id id)
{
	return id.turn << COUNT_BITS | id.count;
}

static inline bool is_snowflake_format(int format)
{
	return format >= UUID7_FORMAT_U64;
}

/* The largest size of a record. */
size_t record_size(int format);
/* Decodes one record, and returns its length; dies if it is malformed. */
size_t decode(int format, const void *record, struct id *id);
void encode_raw(struct id id, void *record);
/*
 * Decodes @len bytes, and dies unless they are whole records that rise from
 * @last. Leaves the final one in @last, and returns how many there were.
 */
size_t check_rising(int format, const void *records, size_t len,
		    struct id *last);
/* The same for @count records, as FILL reports them; returns their length. */
size_t check_filled(int format, const void *records, size_t count,
		    struct id *last);

/* A repeatable random size for a fill, on either side of WINDOW_FILL_MAX. */
uint32_t pick_fill_size(uint64_t *seed);

int open_device(const char *path, int flags);
/* Opens the device that has @format, and sets that format and @flags. */
int open_format(int format, uint32_t flags);

/* These two return as the kernel does: a count, 0, or a negative errno. */
int fill(int fd, void *buf, uint32_t count, uint32_t format, uint32_t flags);
int set_mode(int fd, uint32_t format, uint32_t flags);

struct id next_id(int fd, uint32_t flags);
uint64_t next_snowflake(int fd);
struct uuid7_info get_info(void);
/* UUID7_IOC_INFO's last_id: no ID so far sorts after it. */
struct id last_id(void);
bool has_prefetch(void);
bool has_snowflakes(void);

const struct uuid7_status_page *map_status(int fd);
uint64_t status_word(const __u64 *word);

/* A value of /sys/class/misc, such as "uuid7/turns"; only root may read it. */
int64_t counter(const char *name);

#endif /* UUID7_SELFTESTS_IDS_H */
