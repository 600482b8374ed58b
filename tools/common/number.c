// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads whole numbers and counts. The C library's functions do not suit:
 * strtoull() accepts a sign and leading spaces, and strtod() would round a count
 * above 2^53.
 */
#include <ctype.h>
#include <string.h>

#include "number.h"

#define DIGITS "0123456789"

static const char too_large[] = "larger than 18446744073709551615";

/* Append a decimal digit to *@value. Returns false if that overflows. */
static bool append_digit(uint64_t *value, int digit)
{
	return !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit, value);
}

bool scan_u64(const char **text, uint64_t *value)
{
	const char *start = *text;

	for (*value = 0; isdigit((unsigned char)**text); (*text)++)
		if (!append_digit(value, **text - '0'))
			return false;
	return *text != start;
}

uint32_t scan_fraction(const char **text, const char *points)
{
	uint32_t billionths = 0, weight = BILLION;
	const char *p = *text;

	if (!p[0] || !strchr(points, p[0]) || !isdigit((unsigned char)p[1]))
		return 0;
	for (p++; isdigit((unsigned char)*p); p++) {
		weight /= 10;
		billionths += (*p - '0') * weight;
	}
	*text = p;
	return billionths;
}

const char *parse_u64(const char *text, uint64_t *value)
{
	if (!*text || text[strspn(text, DIGITS)])
		return "not a whole number of 0 or more";
	return scan_u64(&text, value) ? NULL : too_large;
}

/* The power of ten that @suffix stands for, or -1. */
static int suffix_exponent(const char *suffix)
{
	static const char letters[] = "kmgt";
	int first = tolower((unsigned char)*suffix);
	const char *letter = strchr(letters, first);
	uint64_t exponent;

	if (!first)
		return 0;
	if (letter && !suffix[1])
		return 3 * (letter - letters + 1);
	if (first != 'e' ||
	    parse_u64(suffix + 1 + (suffix[1] == '+'), &exponent))
		return -1;
	return exponent < 100 ? exponent : 100;
}

const char *parse_count(const char *text, uint64_t *count)
{
	const char *point = text + strspn(text, DIGITS "_");
	const char *fraction = point + (*point == '.');
	const char *suffix = fraction + strspn(fraction, DIGITS);
	int exponent = suffix_exponent(suffix);

	/* Without a suffix, 1.000 is one to some readers and 1000 to others. */
	if (!isdigit((unsigned char)*text) || exponent < 0 ||
	    (*point == '.' && !*suffix))
		return "not a count such as 1000, 10M or 1e9";

	for (*count = 0; text < point; text++)
		if (*text != '_' && !append_digit(count, *text - '0'))
			return too_large;
	while (exponent--)
		if (!append_digit(count,
				  fraction < suffix ? *fraction++ - '0' : 0))
			return too_large;
	return fraction + strspn(fraction, "0") < suffix ?
		       "not a whole number" :
		       NULL;
}
