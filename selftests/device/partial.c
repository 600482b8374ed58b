// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests requests whose buffer runs into a page that cannot be written. The
 * caller gets the whole IDs that fit before that page, or EFAULT if none does.
 * The next read starts at the beginning of a record.
 */
#include <sys/uio.h>

#include "../harness/formats.h"

#define ASKED 6000

static const int bad_pages[] = { -1, PROT_NONE, PROT_READ };
/*
 * How many records fit before the bad page. These put the fault in the first
 * record, early in a request, and in a later range of IDs.
 */
static const int whole_records[] = { 0, 1, 3, 200, 4099 };

/*
 * Returns a record's length. Decimal records can be shorter than their limit.
 */
static long measure(FIXTURE_DATA(each_format) * self)
{
	char record[RECORD_MAX];
	long len = read(self->fd, record, self->size);

	require(check_rising(self->format, record, len, &self->last) == 1);
	return len;
}

/* These three return the number of IDs in @buf, or a negative errno. */
static long by_fill(FIXTURE_DATA(each_format) * self, char *buf)
{
	long count = fill(self->fd, buf, ASKED, self->format, 0);

	if (count >= 0)
		check_filled(self->format, buf, count, &self->last);
	return count;
}

static long by_read(FIXTURE_DATA(each_format) * self, char *buf)
{
	long len = result(read(self->fd, buf, ASKED * self->size));

	return len < 0 ?
		       len :
		       (long)check_rising(self->format, buf, len, &self->last);
}

static long by_readv(FIXTURE_DATA(each_format) * self, char *buf)
{
	struct iovec vec[] = { { buf, 2 }, { buf + 2, ASKED * self->size } };
	long len = result(readv(self->fd, vec, 2));

	return len < 0 ?
		       len :
		       (long)check_rising(self->format, buf, len, &self->last);
}

/*
 * Calls @ask with each kind of bad page, which starts between two records, just
 * inside a record, or at a record's last byte.
 */
static void try_each_edge(struct __test_metadata *_metadata,
			  FIXTURE_DATA(each_format) * self,
			  long (*ask)(FIXTURE_DATA(each_format) *, char *))
{
	long len = measure(self);

	for (size_t i = 0; i < 3 * ARRAY_SIZE(whole_records); i++) {
		const long spare[] = { 0, 3, len - 1 };
		long whole = whole_records[i / 3];
		long count = ask(self,
				 map_before_edge(whole * len + spare[i % 3],
						 bad_pages[(i + i / 3) % 3]));

		if (!whole) {
			EXPECT_EQ(-EFAULT, count);
		} else if (is_snowflake_format(self->format)) {
			/* The time unit may have had fewer left. */
			EXPECT_LT(0, count);
			EXPECT_GE(whole, count);
		} else {
			EXPECT_EQ(whole, count);
		}
		ASSERT_EQ(len, measure(self));
	}
}

TEST_F(each_format, gives_the_whole_ids_so_far)
{
	try_each_edge(_metadata, self, by_fill);
	try_each_edge(_metadata, self, by_read);
	try_each_edge(_metadata, self, by_readv);
}

TEST_F(each_format, loses_no_part_of_the_partial_record)
{
	char record[RECORD_MAX], *edge = map_before_edge(2, PROT_NONE);
	long len = measure(self), at = 3, got;

	ASSERT_EQ(at, read(self->fd, record, at));
	ASSERT_EQ(-EFAULT, result(read(self->fd, edge + 2, 4)));
	got = result(read(self->fd, edge, 4));
	if (got != -EFAULT) {
		/* An architecture may give up before the bad page. */
		ASSERT_TRUE(got == 1 || got == 2);
		memcpy(record + at, edge, got);
		at += got;
	}
	ASSERT_EQ(len - at, read(self->fd, record + at, len));
	check_rising(self->format, record, len, &self->last);
}

TEST_F(each_format, keeps_no_record_from_a_small_read_that_failed)
{
	char record[RECORD_MAX], *edge = map_before_edge(0, PROT_NONE);
	long len;

	ASSERT_EQ(-EFAULT, result(read(self->fd, edge, 1)));
	/* This ID is newer than any that the failed read can have made. */
	ASSERT_EQ(1, fill(self->fd, record, 1, self->format, 0));
	check_filled(self->format, record, 1, &self->last);
	len = read(self->fd, record, sizeof(record));
	ASSERT_LT(0, len);
	check_rising(self->format, record, len, &self->last);
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
