// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* 27 digits hold a little more than 160 bits, so the range needs a check. */
#include <errno.h>

#include "bytes.h"
#include "ksuid.h"
#include "radix.h"

const char *ksuid_parse(const char *text, size_t length, uint8_t *bytes)
{
	int error;

	if (length != KSUID_LENGTH)
		return "not a KSUID: it does not have 27 characters";
	error = radix_decode(RADIX_62, text, length, bytes, KSUID_SIZE);
	if (error == -ERANGE)
		return "not a KSUID: it is above 160 bits";
	return error ? "not a KSUID: it holds more than letters and digits" :
		       NULL;
}

int64_t ksuid_time_ms(const uint8_t *bytes)
{
	return KSUID_EPOCH_MS + load32(bytes) * 1000LL;
}
