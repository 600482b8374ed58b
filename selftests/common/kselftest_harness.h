/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's harness, with one change. Its 30 seconds a test are too few
 * under emulation with KASAN; the suite's plan sets the limit that counts.
 */
#include_next <kselftest_harness.h>

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1800
