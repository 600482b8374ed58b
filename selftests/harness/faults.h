/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What every program of faults/ starts with. Those tests reload the module,
 * set the clock and take CPUs away, so they run only in a guest or when asked.
 */
#ifndef UUID7_SELFTESTS_FAULTS_H
#define UUID7_SELFTESTS_FAULTS_H

#include <sys/timex.h>

#include "test.h"
#include "admin.h"

#define DEFAULT_PARAMETERS "snowflake_node=1"
/* So long that no batch or turn ends by itself, and hides a fault. */
#define LONG_HOLD	   "hold_us=1000000 " DEFAULT_PARAMETERS

struct machine {
	int64_t boot_ns; /* the wall-clock time of the boot */
	char clocksource[32];
};

static inline int64_t boot_ns(void)
{
	return wall_ns() - clock_ns(CLOCK_BOOTTIME);
}

static inline void machine_note(struct machine *machine)
{
	machine->boot_ns = boot_ns();
	require(get_text(CLOCKSOURCE "current_clocksource",
			 machine->clocksource,
			 sizeof(machine->clocksource)) > 0);
}

static inline void machine_restore(const struct machine *machine)
{
	struct timex calm = { .modes = ADJ_STATUS, .status = STA_UNSYNC };

	for (int i = 1; i < cpu_count(); i++)
		set_online(i, true);
	require(!put_text(CLOCKSOURCE "current_clocksource",
			  machine->clocksource));
	require(adjtimex(&calm) >= 0);
	set_rate_ppm(0);
	step_clock(machine->boot_ns - boot_ns());
}

/*
 * A fixture whose tests start on a module freshly loaded with @parameters.
 * However a test ends, the clock and the CPUs are put back. The fields of
 * its variants may follow, in braces; the plan picks "quick" or "slow" ones.
 */
#define FIXTURE_LOADED_WITH(fixture, parameters)               \
	static const char fixture##_parameters[] = parameters; \
	FIXTURE(fixture)                                       \
	{                                                      \
		struct machine machine;                        \
	};                                                     \
	FIXTURE_TEARDOWN_PARENT(fixture)                       \
	{                                                      \
		machine_restore(&self->machine);               \
	}                                                      \
	FIXTURE_SETUP(fixture)                                 \
	{                                                      \
		machine_note(&self->machine);                  \
		reload("%s", fixture##_parameters);            \
	}                                                      \
	FIXTURE_VARIANT(fixture)

static inline int run_fault_tests(int argc, char **argv)
{
	const char *asked = getenv("UUID7_DESTRUCTIVE"),
		   *path = getenv("UUID7_KO");
	pid_t tests;
	int status;

	if (!in_guest() && !(asked && !strcmp(asked, "1"))) {
		ksft_print_header();
		ksft_exit_skip(
			"not in a guest; UUID7_DESTRUCTIVE=1 lets this reload the module and set the clock\n");
	}
	if (!path || geteuid())
		ksft_exit_fail_msg(
			"run as root, with UUID7_KO=/path/to/uuid7.ko\n");

	/* The harness exits and never returns, so it runs in a child. */
	tests = spawn();
	if (!tests)
		exit(test_harness_run(argc, argv));
	status = reap(tests);
	/*
	 * In an installed collection, the next program gets the module as we
	 * leave it. A test's Snowflake layout could make it wait for minutes.
	 */
	reload("%s", DEFAULT_PARAMETERS);
	return status;
}

#endif /* UUID7_SELFTESTS_FAULTS_H */
