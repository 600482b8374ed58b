/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Declarations that the fuzz targets share. A target checks its results with
 * assert(), whose abort libFuzzer reports as it does a sanitizer's.
 */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
