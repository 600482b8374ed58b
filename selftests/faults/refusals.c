// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests each reason for which the module refuses Snowflakes. Each has its own
 * errno and its own counter. The log gets one line that says what to do,
 * however many requests are refused.
 */
#include <poll.h>

#include "../harness/faults.h"

static const char *const counters[] = {
	"snowflake/refused_no_node",	    "snowflake/refused_expired",
	"snowflake/refused_time_used_up",   "snowflake/refused_future_epoch",
	"snowflake/refused_node_too_large",
};

static void leave_without_a_node(void)
{
}

static void outlive_the_grant(void)
{
	struct uuid7_grant grant = plain_grant(twitter, 1);

	grant.until_ms = wall_ms() + HOUR / MS;
	require(!give_grant(grant));
	step_clock(DAY);
}

static void outlive_the_layout(void)
{
	require(!give_grant(plain_grant(twitter, 1)));
	step_clock(70 * YEAR);
}

/* This happens on a host whose clock has no battery. */
static void load_before_the_epoch(void)
{
	step_clock(YEAR - wall_ns());
	reload(DEFAULT_PARAMETERS);
}

FIXTURE_LOADED_WITH(refusal, "")
{
	void (*cause)(void);
	int err, counter;
	const char *advice;
};

VARIANT(refusal, no_node, leave_without_a_node, ENODATA, 0, "snowflake_node=");
VARIANT(refusal, expired, outlive_the_grant, EKEYEXPIRED, 1, "uuid7-lease");
VARIANT(refusal, time_used_up, outlive_the_layout, EOVERFLOW, 2, "later epoch");
VARIANT(refusal, future_epoch, load_before_the_epoch, EDOM, 3,
	"check the clock");

/* Tells whether counter number @which is @count, and all others are 0. */
static bool only_counted(int which, int64_t count)
{
	for (int i = 0; i < (int)ARRAY_SIZE(counters); i++)
		if (counter(counters[i]) != (i == which ? count : 0))
			return false;
	return true;
}

TEST_F(refusal, has_its_errno_counter_and_log_line)
{
	struct pollfd ready = { .events = POLLIN };
	int fd, log = open_log();
	struct load *load;
	char buf[64];
	int64_t ms;

	variant->cause();
	fd = open_device(DEV_SNOWFLAKE, O_RDONLY);
	ready.fd = fd;
	load = load_start(LOAD_HOST_ORDER | LOAD_WRITERS);

	/* INFO and poll report the error, but do not count as refusals. */
	EXPECT_EQ(variant->err, get_info().snowflake_error);
	EXPECT_EQ(1, poll(&ready, 1, 0));
	EXPECT_EQ(POLLIN | POLLERR, ready.revents);
	EXPECT_EQ(-variant->err, result(read(fd, buf, sizeof(buf))));
	EXPECT_EQ(-variant->err, result(read(fd, buf, 1)));
	EXPECT_EQ(-variant->err, fill(fd, buf, 1, UUID7_FORMAT_U64, 0));
	EXPECT_EQ(-variant->err,
		  fill(fd, buf, 1, UUID7_FORMAT_U64, UUID7_FILL_NOWAIT));
	EXPECT_TRUE(only_counted(variant->counter, 4));
	EXPECT_EQ(1, count_logged(log, variant->advice));
	load_stop(load);

	/* The refused requests must not have moved the time of IDs ahead. */
	machine_restore(&self->machine);
	if (variant->err == ENODATA)
		ASSERT_EQ(0, give_grant(plain_grant(twitter, 1)));
	ms = snowflake_ms(&twitter, next_snowflake(fd));
	EXPECT_LE(ms, wall_ms());
}

FIXTURE_LOADED_WITH(field, "");

TEST_F(field, too_small_for_the_node_is_an_error)
{
	int log = open_log();

	EXPECT_EQ(-ERANGE, give_grant(plain_grant(twitter, 1024)));
	EXPECT_EQ(-ERANGE, give_grant(plain_grant(twitter, 462146)));
	EXPECT_TRUE(only_counted(4, 2));
	EXPECT_EQ(1, count_logged(log, "choose a smaller"));
	EXPECT_EQ(ENODATA, get_info().snowflake_error);
}

TEST_F(field, of_time_is_used_to_its_end_and_never_wraps)
{
	int fd = open_format(UUID7_FORMAT_U64, 0);
	struct uuid7_grant grant = plain_grant(twitter, 1023);
	uint64_t ids[512], last = 0;
	long len;

	grant.from_ms = twitter.epoch_ms + (1ULL << 41);
	EXPECT_EQ(-EOVERFLOW, give_grant(grant));
	grant.from_ms -= 2;
	ASSERT_EQ(0, give_grant(grant));
	while ((len = result(read(fd, ids, sizeof(ids)))) > 0) {
		ASSERT_LT(last, ids[0]);
		last = ids[len / 8 - 1];
	}
	EXPECT_EQ(-EOVERFLOW, len);
	EXPECT_EQ(INT64_MAX, last);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
