/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's harness, with three changes. A program whose tests all skip
 * exits as a skip. A filter that matches no test is an error. And the limit of
 * 30 seconds a test is raised, as it is too short under emulation with KASAN;
 * the suite's plan sets the limit that counts.
 */
#ifndef UUID7_SELFTESTS_HARNESS_H
#define UUID7_SELFTESTS_HARNESS_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <kselftest.h>

static inline __noreturn void exit_with_verdict(int none_failed)
{
	ksft_print_cnts();
	if (!none_failed)
		exit(KSFT_FAIL);
	exit(ksft_cnt.ksft_xskip == ksft_test_num() ? KSFT_SKIP : KSFT_PASS);
}

#undef ksft_exit
#define ksft_exit exit_with_verdict

#include_next <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1800

/* Whether the harness selects any test, given this one filter. */
static inline bool filter_matches(int letter, char *name)
{
	struct __fixture_variant_metadata no_variant = { .name = "" }, *v;
	char option[] = { '-', tolower(letter), '\0' };
	char *argv[4] = { "", option, name, NULL };
	struct __fixture_metadata *f;
	struct __test_metadata *t;

	for (f = __fixture_list; f; f = f->next)
		for (v = f->variant ?: &no_variant; v; v = v->next)
			for (t = f->tests; t; t = t->next)
				if (test_enabled(3, argv, f, v, t))
					return true;
	return false;
}

static inline int check_filters_and_run(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2)
		if (strlen(argv[i]) == 2 && strchr("fFvVtTr", argv[i][1]) &&
		    !filter_matches(argv[i][1], argv[i + 1]))
			ksft_exit_fail_msg("no test matches %s %s\n", argv[i],
					   argv[i + 1]);
	optind = 1;
	return test_harness_run(argc, argv);
}

#define test_harness_run check_filters_and_run

#endif /* UUID7_SELFTESTS_HARNESS_H */
