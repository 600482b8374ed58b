/* SPDX-License-Identifier: GPL-2.0-only */
/* The kselftest harness, with macros for skipping tests that this host cannot run. */
#ifndef UUID7_SELFTESTS_TEST_H
#define UUID7_SELFTESTS_TEST_H

#include <kselftest_harness.h>

#include "writer.h"

/* Fills an output buffer beforehand, so that a stray store shows. */
#define POISON 0xa5

static inline bool is_poison(const char *bytes, size_t len)
{
	while (len && (uint8_t)bytes[len - 1] == POISON)
		len--;
	return !len;
}

/* In a guest, nobody but the test uses the module. */
static inline bool in_guest(void)
{
	const char *value = getenv("UUID7_GUEST");

	return value && !strcmp(value, "1");
}

#define SKIP_UNLESS(cond, reason)                       \
	do {                                            \
		if (!(cond))                            \
			SKIP(_exit(KSFT_SKIP), reason); \
	} while (0)

#define NEED_FORMAT(format)                                           \
	SKIP_UNLESS(!is_snowflake_format(format) || has_snowflakes(), \
		    "the host has no Snowflake grant")

#define NEED_PREFETCH() SKIP_UNLESS(has_prefetch(), "hold_us is 0")
#define NEED_WINDOWS()	SKIP_UNLESS(has_windows(), "the module opens no windows")

#define VARIANT(fixture, name, ...)        \
	FIXTURE_VARIANT_ADD(fixture, name) \
	{                                  \
		__VA_ARGS__                \
	}

/*
 * Runs the test @name again in a new program, and returns its exit status. That is
 * for what the library does when it is loaded, and for tools that start a program.
 * @tool is NULL, or the tool's command line. A missing tool gives KSFT_SKIP.
 */
static inline int run_test_afresh(const char *name, const char *const tool[])
{
	const char *argv[16];
	pid_t child = spawn();
	int argc = 0;

	if (child)
		return reap(child);
	for (; tool && tool[argc]; argc++)
		argv[argc] = tool[argc];
	argv[argc++] = realpath("/proc/self/exe", NULL);
	argv[argc++] = "-t";
	argv[argc++] = name;
	argv[argc] = NULL;
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	execvp(argv[0], (char **)argv);
	_exit(KSFT_SKIP);
}

/* The main() of a program whose tests all need the module. */
static inline int run_device_tests(int argc, char **argv)
{
	/* A guest without the module is a failure, which the tests will show. */
	if (!in_guest() && access(DEV_UUID7, R_OK)) {
		ksft_print_header();
		ksft_exit_skip("cannot read %s: is the module loaded?\n",
			       DEV_UUID7);
	}
	return test_harness_run(argc, argv);
}

#endif /* UUID7_SELFTESTS_TEST_H */
