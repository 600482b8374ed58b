/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A KSUID: 32 bits of seconds and 128 random bits, as 27 digits of base 62. */
#ifndef CLI_KSUID_H
#define CLI_KSUID_H

#include <stddef.h>
#include <stdint.h>

#define KSUID_SIZE     20
#define KSUID_LENGTH   27
#define KSUID_EPOCH_MS 1400000000000LL

const char *ksuid_parse(const char *text, size_t length, uint8_t *bytes);
int64_t ksuid_time_ms(const uint8_t *bytes);

#endif
