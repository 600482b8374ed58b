// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that an ID has the wall-clock time of its call, and never a later one.
 */
#include "../harness/test.h"

/* An ID's time is rounded down to a 4096th of a millisecond. */
#define STEP_NS 245

#define BURST (1 << 16)

static char buf[BURST * UUID7_SIZE_RAW];

FIXTURE(clock)
{
	int fd;
};

FIXTURE_SETUP(clock)
{
	SKIP_UNLESS(!get_info().lead_ns, "the clock has been set back");
	self->fd = open_device(DEV_UUID7, O_RDONLY);
}

FIXTURE_TEARDOWN(clock)
{
}

/*
 * Makes many calls, and finds how far an ID's time was at most before the start
 * of its call (@behind), and after the end (@ahead).
 */
static void measure(int fd, int flags, int64_t *behind, int64_t *ahead)
{
	*behind = *ahead = INT64_MIN;
	for (int i = 0; i < 2000; i++) {
		int64_t before, ns;

		if (i % 100 == 0)
			sleep_ns(i * US);
		before = wall_ns();
		ns = id_ns(next_id(fd, flags));
		*ahead = MAX(*ahead, ns - wall_ns());
		*behind = MAX(*behind, before - ns);
	}
}

TEST_F(clock, host_order_has_the_time_of_the_call)
{
	int64_t behind, ahead;

	measure(self->fd, 0, &behind, &ahead);
	EXPECT_LE(behind, STEP_NS);
	EXPECT_LE(ahead, STEP_NS);
}

TEST_F(clock, file_order_lags_by_the_hold_time_at_most)
{
	int64_t behind, ahead;

	measure(self->fd, UUID7_FILL_FILE_ORDER, &behind, &ahead);
	EXPECT_LE(behind, get_info().hold_us * US + 2 * STEP_NS);
	EXPECT_LE(ahead, STEP_NS);
}

TEST_F(clock, a_burst_does_not_run_ahead)
{
	struct id last;

	for (int i = 0; i < 16; i++) {
		ASSERT_EQ(BURST,
			  fill(self->fd, buf, BURST, UUID7_FORMAT_RAW, 0));
		decode(UUID7_FORMAT_RAW, buf + sizeof(buf) - 16, &last);
		ASSERT_LE(id_ns(last), wall_ns() + STEP_NS);
	}
	EXPECT_LE(get_info().lead_ns, STEP_NS);
}

TEST_F(clock, a_long_request_reads_it_again)
{
	struct id first, last;

	/* One request may be too short for a coarse clock to move. */
	await(fill(self->fd, buf, BURST, UUID7_FORMAT_RAW, 0) == BURST &&
	      decode(UUID7_FORMAT_RAW, buf, &first) &&
	      decode(UUID7_FORMAT_RAW, buf + sizeof(buf) - 16, &last) &&
	      id_ns(last) - id_ns(first) > 10 * US);
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
