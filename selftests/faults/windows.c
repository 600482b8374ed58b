// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that windows open and close at the right moments, and that the IDs
 * which writers make stay in order with those that the module issues.
 */
#include "../harness/faults.h"

FIXTURE_LOADED_WITH(open, LONG_HOLD);

/* Returns an ID made 2 ms into a window, which is far above the newest turn. */
static struct id late_id(struct writer *writer)
{
	writer_next(writer);
	sleep_ns(2 * MS);
	return writer_next(writer);
}

TEST_F(open, requests_sort_between_the_ids_of_a_writer)
{
	struct writer writer = writer_open();
	struct id last = {}, id;
	int upper_half = 0;

	NEED_WINDOWS();
	for (int i = 0; i < 2000; i++, last = id) {
		if (i % 100 == 0)
			pin(i / 100);
		id = i % 2 ? next_id(writer.fd, i & UUID7_FILL_PREFETCH) :
			     writer_next(&writer);
		ASSERT_TRUE(id_before(last, id));
		upper_half += i % 2 && (id.turn & 0xff) > 0x90;
	}
	/*
	 * In a window, the module must use the clock's full precision. A slow
	 * machine would pass the loop above even if it rounded down to 244 ns.
	 * But then the turns' low bytes would be tiebreaks, from the lower
	 * half.
	 */
	EXPECT_LT(200, upper_half);
}

TEST_F(open, last_id_covers_the_ids_of_writers)
{
	struct writer writer = writer_open();
	struct id id, saved;
	char text[64];

	NEED_WINDOWS();
	id = late_id(&writer);
	EXPECT_TRUE(id_before(id, last_id()));
	id = late_id(&writer);
	ASSERT_EQ(UUID7_SIZE_TEXT, get_text(LAST_ID, text, sizeof(text)));
	decode(UUID7_FORMAT_TEXT, text, &saved);
	EXPECT_TRUE(id_before(id, saved));
	EXPECT_GT(MS, get_info().lead_ns);
}

TEST_F(open, a_new_file_starts_after_the_ids_of_writers)
{
	struct writer writer = writer_open();

	NEED_WINDOWS();
	pin(0);
	for (int i = 0; i < 10; i++) {
		struct id id;
		int fd;

		/*
		 * Give the CPU a cached turn, which the new file must not use.
		 */
		writer_next(&writer);
		next_id(writer.fd, UUID7_FILL_FILE_ORDER);
		id = late_id(&writer);
		fd = open_device(DEV_UUID7, O_RDONLY);
		ASSERT_TRUE(id_before(id, next_id(fd, UUID7_FILL_FILE_ORDER)));
		close(fd);
	}
}

TEST_F(open, is_refused_while_ids_are_ahead_of_the_clock)
{
	struct writer writer = writer_open();
	struct id id, floor = id_at(wall_ns() + HOUR);

	NEED_WINDOWS();
	ASSERT_EQ(0, set_floor(floor));
	EXPECT_EQ(-EAGAIN, ask_window(writer.fd, 0, &writer.given));
	EXPECT_FALSE(writer_make(&writer, &id));
	EXPECT_TRUE(has_windows());
	step_clock(HOUR + MS);
	EXPECT_TRUE(id_before(floor, writer_next(&writer)));

	step_clock(-HOUR);
	EXPECT_EQ(-EAGAIN, ask_window(writer.fd, 0, &writer.given));
	ASSERT_EQ(0, administer(UUID7_IOC_RESET, NULL));
	id = writer_next(&writer);
	EXPECT_LE(id_ms(id), wall_ms());
}

/*
 * Changes to another clock source and back. The wall clock loses the time that
 * each change takes.
 */
static void change_source(void)
{
	char names[256], *best, *other;

	require(get_text(CLOCKSOURCE "available_clocksource", names,
			 sizeof(names)) > 0);
	best = strtok(names, "\n ");
	other = strtok(NULL, "\n ") ?: best;
	require(!put_text(CLOCKSOURCE "current_clocksource", other));
	require(!put_text(CLOCKSOURCE "current_clocksource", best));
}

static void raise_the_floor(void)
{
	require(!set_floor(id_at(wall_ns() + HOUR)));
}

static void reset(void)
{
	require(!administer(UUID7_IOC_RESET, NULL));
}

/* Something that ends a window. The parts that are set happen in this order. */
struct event {
	int64_t wait_ns, step_ns;
	int rate_ppm;
	void (*call)(void);
};

static void cause(const struct event *event)
{
	if (event->wait_ns)
		sleep_ns(event->wait_ns);
	if (event->step_ns)
		step_clock(event->step_ns);
	if (event->rate_ppm)
		set_rate_ppm(event->rate_ppm);
	if (event->call)
		event->call();
}

FIXTURE_LOADED_WITH(closed_by, DEFAULT_PARAMETERS)
{
	struct event event;
};

VARIANT(closed_by, a_step_back, { .step_ns = -HOUR });
VARIANT(closed_by, a_short_step_back, { .step_ns = -US });
VARIANT(closed_by, a_step_forward, { .step_ns = HOUR });
VARIANT(closed_by, a_change_of_rate, { .rate_ppm = -500 });
VARIANT(closed_by, a_floor, { .call = raise_the_floor });
VARIANT(closed_by, a_reset, { .call = reset });
VARIANT(closed_by, its_end, { .wait_ns = SEC, .step_ns = -HOUR });

TEST_F(closed_by, gives_no_more_ids_and_later_ones_sort_after)
{
	struct writer writer = writer_open();
	struct id last, id;

	NEED_WINDOWS();
	last = late_id(&writer);
	cause(&variant->event);
	EXPECT_FALSE(writer_try(&writer, &id));
	id = next_id(writer.fd, 0);
	EXPECT_TRUE(id_before(last, id));
	if (writer_make(&writer, &last))
		EXPECT_TRUE(id_before(id, last));
}

FIXTURE_LOADED_WITH(idle_across, DEFAULT_PARAMETERS)
{
	struct event event;
};

VARIANT(idle_across, a_step, { .step_ns = -50 * MS });
VARIANT(idle_across, a_change_of_rate, { .rate_ppm = -80000 });
VARIANT(idle_across, a_change_of_source, { .call = change_source });

/* Nobody closes the window until long after the event. */
TEST_F(idle_across, a_window_pushes_no_id_ahead)
{
	struct writer writer = writer_open();
	struct id last, id;

	NEED_WINDOWS();
	last = writer_next(&writer);
	cause(&variant->event);
	sleep_ns(400 * MS);
	EXPECT_EQ(0, get_info().lead_ns);
	id = next_id(writer.fd, 0);
	EXPECT_LE(id_ns(id), wall_ns());
	EXPECT_TRUE(id_before(last, id));
	await(has_windows());
	await(window_is_true(&writer));
	check_counter(&writer);
}

FIXTURE_LOADED_WITH(numbers, DEFAULT_PARAMETERS);

/* Takes numbers until it is refused; dies if two lifetimes of one number overlap. */
static int take_all(int fd, uint64_t until_ns[UUID7_WRITERS])
{
	struct uuid7_writer given = {};
	int taken = 0, err;

	while (taken < 3 * UUID7_WRITERS &&
	       (err = ask_window(fd, UUID7_WRITER_NEW, &given)) != -EBUSY) {
		if (err == -EAGAIN)
			continue;
		require(!err && given.number < UUID7_WRITERS);
		require(until_ns[given.number] <= given.from_ns);
		until_ns[given.number] = given.until_ns;
		taken++;
	}
	return taken;
}

TEST_F(numbers, run_out_and_come_back)
{
	static uint64_t until_ns[UUID7_WRITERS];
	struct writer writer = writer_open();
	struct uuid7_writer given = {};
	struct load *load;
	int taken;

	NEED_WINDOWS();
	taken = take_all(writer.fd, until_ns);
	ASSERT_LE(UUID7_WRITERS, taken);
	SKIP_UNLESS(taken < 3 * UUID7_WRITERS,
		    "numbers return faster than this machine takes them");
	/*
	 * Existing writers still get windows, and other callers use the ioctl.
	 */
	await(!ask_window(writer.fd, 0, &given));
	load = load_start(LOAD_ALL);
	EXPECT_TRUE(load_run_in_windows(load, 20));
	load_stop(load);
	EXPECT_LT(0, take_all(writer.fd, until_ns));
}

FIXTURE_LOADED_WITH(turned_off, DEFAULT_PARAMETERS)
{
	const char *parameters;
};

VARIANT(turned_off, by_name, "windows=0");
VARIANT(turned_off, by_a_hold_of_0, "hold_us=0");

TEST_F(turned_off, requests_keep_the_order)
{
	struct uuid7_writer given = {};
	struct load *load;
	int fd;

	reload("%s", variant->parameters);
	fd = open_device(DEV_UUID7, O_RDONLY);
	EXPECT_NE(0, get_info().features & UUID7_FEATURE_WINDOW);
	EXPECT_EQ(UUID7_WINDOWS_OFF, UUID7_WINDOW_STATE(get_info().features));
	EXPECT_EQ(-EOPNOTSUPP, ask_window(fd, 0, &given));
	EXPECT_EQ(-EOPNOTSUPP, ask_window(fd, UUID7_WRITER_NEW, &given));
	load = load_start(LOAD_ALL);
	load_run(load, 20);
	for (int i = 0; i < load->size; i++)
		EXPECT_EQ(0, (unsigned int)load->callers[i].window_ids);
	load_stop(load);
}

FIXTURE_LOADED_WITH(racing, DEFAULT_PARAMETERS)
{
	int step_us, rounds;
};

VARIANT(racing, quick, 5000, 40);
VARIANT(racing, slow, 100, 2000);

/* The clock soon catches up, so windows open and close all the time. */
TEST_F(racing, with_short_steps_and_changes_of_rate)
{
	struct load *load;
	uint64_t seed = 1;

	NEED_WINDOWS();
	load = load_start(LOAD_ALL);
	for (int i = 0; i < variant->rounds; i++) {
		int64_t ns = 1 + pick(&seed, variant->step_us * US);

		step_clock(pick(&seed, 3) ? -ns : ns);
		if (i % 2)
			set_rate_ppm((int)pick(&seed, 160000) - 80000);
		if (i % 4 == 3)
			load_run_in_windows(load, 2);
		else
			sleep_ns(pick(&seed, 2 * ns));
	}
	await(load_run_in_windows(load, 20));
	load_stop(load);
}

/* A request that reads the clock between the steps raises the turn an hour. */
TEST_F(racing, with_a_clock_that_jumps_ahead_and_returns)
{
	struct load *load;

	NEED_WINDOWS();
	load = load_start(LOAD_ALL);
	for (int i = 0; i < variant->rounds / 4; i++) {
		step_clock(HOUR);
		step_clock(-HOUR);
		load_run(load, 1);
		step_clock(HOUR + MS);
		await(load_run_in_windows(load, 1));
	}
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
