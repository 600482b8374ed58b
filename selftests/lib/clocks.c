// SPDX-License-Identifier: GPL-2.0-only
/*
 * Order on bad clocks: coarse ones, ones that differ between CPUs, and ones that
 * are set. This program defines clock_gettime() in place of libc's. It is built
 * with the stand-in, and without it for the fallback.
 *
 * The clock moves only when it is read, so how busy the host is changes nothing.
 */
#include "../support/relay.h"

#define HANDOFFS 8000
#define EPOCH_NS 1700000000000000000ULL
#define TICK_NS	 400000
#define READ_NS	 30

#define ON_STANDIN (standin_judge_clock != NULL)

struct fake_clock {
	_Atomic uint64_t ns;
	_Atomic uint64_t step_ns; /* readings are multiples of this */
	_Atomic uint64_t read_ns; /* how long a reading takes */
	_Atomic int64_t set_by_ns; /* the wall clock, in all */
	_Atomic uint64_t set_at_ns;
	_Atomic uint64_t lag_ns; /* of lagging_cpu */
	atomic_int lagging_cpu;
	atomic_bool stop_at_tick; /* when the coarse clock is next read */
	atomic_bool stopped;
};

static struct fake_clock *fake;

/* Before the stand-in's own constructor, which reads the clock. */
static __attribute__((constructor(102))) void make_clock(void)
{
	fake = map_shared(sizeof(*fake));
	fake->ns = 100ULL * SEC;
	fake->step_ns = 1;
	fake->read_ns = READ_NS;
}

int clock_gettime(clockid_t id, struct timespec *tp)
{
	bool coarse = id == CLOCK_REALTIME_COARSE ||
		      id == CLOCK_MONOTONIC_COARSE;
	uint64_t ns;

	if (coarse && atomic_exchange(&fake->stop_at_tick, false)) {
		fake->ns += READ_NS;
		fake->set_at_ns = fake->ns;
		fake->stopped = true;
	}
	ns = fake->ns;

	/* A little jitter, as real readings have. */
	if (!coarse && !fake->stopped) {
		uint64_t takes = fake->read_ns + ns / 7 % 5;

		ns = atomic_fetch_add(&fake->ns, takes) + takes;
	}
	if (coarse)
		ns = uuid7_max(ns - ns % TICK_NS, fake->set_at_ns);
	else if (fake->lag_ns && sched_getcpu() == fake->lagging_cpu)
		ns -= fake->lag_ns;
	ns -= ns % fake->step_ns;
	if (id == CLOCK_REALTIME || id == CLOCK_REALTIME_COARSE)
		ns += EPOCH_NS + fake->set_by_ns;
	*tp = (struct timespec){ ns / SEC, ns % SEC };
	return 0;
}

/* As at a change of the clock's source. Each test starts with this. */
static void use_clock(uint64_t step_ns, uint64_t read_ns)
{
	fake->lag_ns = 0;
	fake->stopped = false;
	fake->step_ns = step_ns;
	fake->read_ns = read_ns;
	fake->ns += SEC;
	if (ON_STANDIN)
		standin_judge_clock();
}

/* So that a relay sees windows end and the timer tick. */
static void pass_time(long handoff)
{
	if (handoff % 250 == 0)
		fake->ns += 110000;
}

static unsigned int order(void)
{
	unsigned int found = 0;

	require(!CALL(uuid7_order(&found)));
	return found;
}

static unsigned int window_state(void)
{
	struct uuid7_info info;

	require(!uuid7_get_info(&info));
	return UUID7_WINDOW_STATE(info.features);
}

TEST(a_fine_clock_gives_windows)
{
	use_clock(1, READ_NS);
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_CLOCK, order());
	EXPECT_GT(run_relay(THREADS, HANDOFFS, pass_time), HANDOFFS * 3 / 4);
	EXPECT_GE(run_relay(PROCESSES, HANDOFFS, pass_time),
		  ON_STANDIN ? HANDOFFS * 3 / 4 : 0);
}

/* As on a 25 MHz timer, which a fast CPU reads several times in a step. */
TEST(callers_outlast_a_tie)
{
	use_clock(40, 8);
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_CLOCK, order());
	run_relay(THREADS, HANDOFFS, pass_time);
	EXPECT_GE(run_relay(PROCESSES, HANDOFFS, pass_time),
		  ON_STANDIN ? HANDOFFS * 3 / 4 : 0);
}

TEST(a_coarse_clock_gives_no_windows_and_is_reported)
{
	use_clock(20000, READ_NS);
	EXPECT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
	EXPECT_EQ(ON_STANDIN ? UUID7_ORDER_HOST : UUID7_ORDER_PROCESS, order());
	if (ON_STANDIN) {
		EXPECT_EQ(UUID7_WINDOWS_CLOCK_UNFIT, window_state());
		run_relay(PROCESSES, HANDOFFS, pass_time);
	}
}

static void change_source(long handoff)
{
	pass_time(handoff);
	if (handoff % 2000 != 1100)
		return;
	fake->step_ns = fake->step_ns == 1 ? 4000000 : 1;
	fake->ns += 4000000;
	if (ON_STANDIN)
		standin_judge_clock();
}

TEST(threads_keep_order_through_changes_of_source)
{
	use_clock(1, READ_NS);
	EXPECT_GT(run_relay(THREADS, HANDOFFS, change_source), 1000);
}

/* The last full reading is the one before the tick, and then the clock stops. */
static void stop_in_mid_call(long handoff)
{
	if (handoff == HANDOFFS / 2)
		fake->stop_at_tick = true;
}

TEST(fallback_threads_keep_order_when_the_clock_stops_within_a_call)
{
	NEED(!ON_STANDIN && !module_loaded(), "the fallback");
	use_clock(1, READ_NS);
	/* At the start of a millisecond, so that one window holds it all. */
	fake->ns -= fake->ns % 2000000;
	EXPECT_GT(run_relay(THREADS, HANDOFFS, stop_in_mid_call), HANDOFFS / 4);
}

static int64_t step_by_ns;

static void set_clock(long handoff)
{
	pass_time(handoff);
	if (handoff != HANDOFFS / 2 + 100)
		return;
	fake->set_at_ns = fake->ns;
	fake->set_by_ns += step_by_ns;
}

/* Each step has a process of its own, since a step back ends a process's windows. */
TEST(fallback_threads_keep_order_through_a_step)
{
	const int64_t steps[] = { -45,	    -100, -2000, -300000,
				  -5000000, -SEC, 100,	 SEC };

	NEED(!ON_STANDIN && !module_loaded(), "the fallback");
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		pid_t child = fork();

		if (!child) {
			use_clock(1, READ_NS);
			step_by_ns = steps[i];
			_exit(run_relay(THREADS, HANDOFFS, set_clock) <
			      HANDOFFS / 3 * (steps[i] > 0 ? 2 : 1));
		}
		EXPECT_EQ(0, reap(child));
	}
}

/* The library reads the variable when it is loaded, so this starts afresh. */
TEST(the_environment_turns_windows_off)
{
	pid_t child;

	if (getenv("UUID7_WINDOWS")) {
		use_clock(1, READ_NS);
		ASSERT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
		return;
	}
	child = fork();
	if (!child) {
		setenv("UUID7_WINDOWS", "Off", 1);
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execl("/proc/self/exe", "clocks", "-t", _metadata->name, NULL);
		_exit(1);
	}
	EXPECT_EQ(0, reap(child));
}

/* It leaves the stand-in without windows, so it comes last. */
TEST(cpus_that_disagree_get_no_windows)
{
	NEED(cpu_count() > 1, "two CPUs");
	use_clock(1, READ_NS);
	if (ON_STANDIN) {
		standin_compare_cpus(cpu_number(0), cpu_number(1));
		ASSERT_EQ(UUID7_WINDOWS_ON, window_state());
	}
	fake->lagging_cpu = cpu_number(1);
	fake->lag_ns = 500;
	if (ON_STANDIN) {
		standin_compare_cpus(cpu_number(0), cpu_number(1));
		EXPECT_EQ(UUID7_WINDOWS_CPUS_DISAGREE, window_state());
		run_relay(PROCESSES, HANDOFFS, pass_time);
	}
	EXPECT_EQ(0, run_relay(THREADS, HANDOFFS, pass_time));
}

TEST_HARNESS_MAIN
