/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * As much of the interface of the kernel's test harness as the library's tests
 * use, so that `make check` needs no kernel sources. Each test runs in a child
 * of its own, and the output is TAP. `-t NAME` selects a test.
 */
#ifndef UUID7_SELFTESTS_OFFLINE_HARNESS_H
#define UUID7_SELFTESTS_OFFLINE_HARNESS_H

/* As with the kernel's, a check may compare signed with unsigned. */
#pragma GCC system_header

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define KSFT_PASS 0
#define KSFT_FAIL 1
#define KSFT_SKIP 4

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

#define ksft_print_header() puts("TAP version 13")
#define ksft_exit_skip(...) \
	(printf("1..0 # SKIP " __VA_ARGS__), exit(KSFT_SKIP))

/* Shared with the test's child. */
struct __test_metadata {
	const char *name;
	bool failed;
	char skipped[128];
};

static struct {
	const char *name;
	void (*run)(struct __test_metadata *_metadata);
} harness_tests[256];
static size_t harness_count;

#define TEST(test)                                                \
	static void test(struct __test_metadata *_metadata);      \
	static __attribute__((constructor)) void add_##test(void) \
	{                                                         \
		if (harness_count == ARRAY_SIZE(harness_tests))   \
			abort();                                  \
		harness_tests[harness_count].name = #test;        \
		harness_tests[harness_count++].run = test;        \
	}                                                         \
	static void test(struct __test_metadata *_metadata        \
			 __attribute__((unused)))

#define TH_LOG(format, ...)                                          \
	fprintf(stderr, "# %s:%d: " format "\n", __FILE__, __LINE__, \
		##__VA_ARGS__)

#define SKIP(statement, ...)                                             \
	do {                                                             \
		snprintf(_metadata->skipped, sizeof(_metadata->skipped), \
			 __VA_ARGS__);                                   \
		statement;                                               \
	} while (0)

static inline bool harness_failed(struct __test_metadata *test, bool held,
				  const char *what, const char *file, int line)
{
	if (!held) {
		fprintf(stderr, "# %s:%d: expected %s\n", file, line, what);
		test->failed = true;
	}
	return !held;
}

#define HARNESS_HOLDS(a, op, b)       \
	({                            \
		__auto_type _a = (a); \
		__auto_type _b = (b); \
		_a op _b;             \
	})

/* A statement after a check, such as TH_LOG(), runs only if the check fails. */
#define HARNESS_CHECK(a, op, b, fatal)                                      \
	for (bool _failed =                                                 \
		     harness_failed(_metadata, HARNESS_HOLDS(a, op, b),     \
				    #a " " #op " " #b, __FILE__, __LINE__); \
	     _failed; _failed = (fatal) && (abort(), false))

#define EXPECT_EQ(a, b)	   HARNESS_CHECK(a, ==, b, false)
#define EXPECT_NE(a, b)	   HARNESS_CHECK(a, !=, b, false)
#define EXPECT_LT(a, b)	   HARNESS_CHECK(a, <, b, false)
#define EXPECT_LE(a, b)	   HARNESS_CHECK(a, <=, b, false)
#define EXPECT_GT(a, b)	   HARNESS_CHECK(a, >, b, false)
#define EXPECT_GE(a, b)	   HARNESS_CHECK(a, >=, b, false)
#define EXPECT_TRUE(a)	   EXPECT_NE(a, 0)
#define EXPECT_FALSE(a)	   EXPECT_EQ(a, 0)
#define EXPECT_STREQ(a, b) EXPECT_EQ(strcmp(a, b), 0)
#define EXPECT_STRNE(a, b) EXPECT_NE(strcmp(a, b), 0)
#define ASSERT_EQ(a, b)	   HARNESS_CHECK(a, ==, b, true)
#define ASSERT_NE(a, b)	   HARNESS_CHECK(a, !=, b, true)
#define ASSERT_LT(a, b)	   HARNESS_CHECK(a, <, b, true)
#define ASSERT_LE(a, b)	   HARNESS_CHECK(a, <=, b, true)
#define ASSERT_GT(a, b)	   HARNESS_CHECK(a, >, b, true)
#define ASSERT_GE(a, b)	   HARNESS_CHECK(a, >=, b, true)
#define ASSERT_TRUE(a)	   ASSERT_NE(a, 0)
#define ASSERT_FALSE(a)	   ASSERT_EQ(a, 0)
#define ASSERT_STREQ(a, b) ASSERT_EQ(strcmp(a, b), 0)

/* Returns whether the test passed or skipped. */
static inline bool harness_run(size_t index, size_t number)
{
	struct __test_metadata *test = mmap(NULL, sizeof(*test),
					    PROT_READ | PROT_WRITE,
					    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status = -1;
	pid_t child;
	bool passed;

	if (test == MAP_FAILED)
		abort();
	test->name = harness_tests[index].name;
	fflush(NULL);
	child = fork();
	if (!child) {
		setpgid(0, 0);
		harness_tests[index].run(test);
		fflush(NULL);
		_exit(test->failed ? KSFT_FAIL : KSFT_PASS);
	}
	if (child > 0) {
		waitpid(child, &status, 0);
		kill(-child, SIGKILL);
	}
	passed = !test->failed &&
		 (!status || (*test->skipped && status == KSFT_SKIP << 8));
	printf("%sok %zu %s%s%s\n", passed ? "" : "not ", number, test->name,
	       passed && *test->skipped ? " # SKIP " : "",
	       passed ? test->skipped : "");
	return passed;
}

static inline bool harness_selects(const char *name, int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		if (!strcmp(argv[i], "-t") && !strcmp(argv[i + 1], name))
			return true;
	}
	return argc == 1;
}

static inline int test_harness_run(int argc, char **argv)
{
	size_t number = 0;
	bool passed = true;

	ksft_print_header();
	for (size_t i = 0; i < harness_count; i++) {
		if (harness_selects(harness_tests[i].name, argc, argv))
			passed &= harness_run(i, ++number);
	}
	printf("1..%zu\n", number);
	return passed && number ? KSFT_PASS : KSFT_FAIL;
}

#define TEST_HARNESS_MAIN                           \
	int main(int argc, char **argv)             \
	{                                           \
		exit(test_harness_run(argc, argv)); \
	}

#endif
