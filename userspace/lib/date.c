// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads and writes dates. We do the calendar arithmetic ourselves, because
 * timegm() and gmtime_r() take a lock, and because strptime() reads 01/02/03 as
 * the year 1 and cannot read a fraction of a second.
 */
#include "date.h"

#define MINUTE_MS 60000LL
#define HOUR_MS	  (60 * MINUTE_MS)
#define DAY_MS	  (24 * HOUR_MS)
#define BILLION	  1000000000

/*
 * The most seconds that we accept after an @, which is a time in the year
 * 11476. Unix times in milliseconds have been larger than this since 1979, so
 * we notice when one is given by mistake.
 */
#define MAX_SECONDS 300000000000ULL

/*
 * Returns the number of days from 1970-01-01 to the first day of a month. Month
 * 13 means January of the next year.
 */
static int64_t days_until(int64_t year, int64_t month)
{
	/*
	 * Count years from March, so that the leap day comes at a year's end.
	 */
	if (month < 3) {
		year--;
		month += 12;
	}
	return year * 365 + year / 4 - year / 100 + year / 400 +
	       (153 * (month - 3) + 2) / 5 - 719468;
}

/* Reads the digits after a decimal point, and ignores those after the ninth. */
static uint32_t take_billionths(struct string_view *text)
{
	uint32_t billionths = 0;
	uint64_t digit;

	for (uint32_t weight = BILLION / 10; take_digits(text, 1, &digit);
	     weight /= 10)
		billionths += digit * weight;
	return billionths;
}

const char *uuid7_date_read_offset(struct string_view text, int *seconds)
{
	static const char wrong[] =
		"not an offset from UTC such as Z or +01:00";
	uint64_t hours = 0, minutes = 0;
	bool west;

	trim(&text);
	west = take(&text, "-");
	if (west || take(&text, "+")) {
		if (take_digits(&text, 2, &hours) != 2)
			return wrong;
		if ((take(&text, ":") || !at_end(&text)) &&
		    take_digits(&text, 2, &minutes) != 2)
			return wrong;
	} else if (!take(&text, "z") && !take(&text, "utc") &&
		   !take(&text, "gmt")) {
		return wrong;
	}
	*seconds = (west ? -60 : 60) * (int)(hours * 60 + minutes);
	return hours < 24 && minutes < 60 && at_end(&text) ? NULL : wrong;
}

const char *uuid7_date_read_clock(struct string_view text, struct date *date)
{
	uint64_t hour, minute, second = 0;

	trim(&text);
	if (!take_digits(&text, 2, &hour) || !take(&text, ":") ||
	    take_digits(&text, 2, &minute) != 2)
		return DATE_UNKNOWN;
	if (take(&text, ":")) {
		if (take_digits(&text, 2, &second) != 2)
			return DATE_UNKNOWN;
		/* date -Ins and Python's logging put a comma here. */
		if (take(&text, ".") || take(&text, ","))
			date->ns = take_billionths(&text);
	}
	if (hour > 23 || minute > 59 || second > 60)
		return "there is no such time of day";
	date->seconds += (int64_t)((hour * 60 + minute) * 60 + second);
	date->has_clock = true;

	trim(&text);
	if (take(&text, "am") || take(&text, "pm"))
		return "write the hour from 0 to 23, as in 14:05";
	date->has_offset = !at_end(&text);
	return date->has_offset ? uuid7_date_read_offset(text, &date->offset) :
				  NULL;
}

/*
 * Reads the Unix seconds that follow an @, with an optional sign and fraction.
 */
static const char *read_seconds(struct string_view text, struct date *date)
{
	bool negative = take(&text, "-");
	uint64_t seconds;

	if (!take_digits(&text, 19, &seconds))
		return DATE_UNKNOWN;
	if (take(&text, "."))
		date->ns = take_billionths(&text);
	if (!at_end(&text))
		return DATE_UNKNOWN;
	if (seconds > MAX_SECONDS)
		return "too many seconds; write milliseconds as a fraction, as in @1769860800.123";

	date->has_offset = true;
	date->seconds = (int64_t)seconds;
	/* ns is never negative, so -1.25 becomes -2 seconds plus 0.75. */
	if (negative) {
		date->seconds = -date->seconds - (date->ns > 0);
		date->ns = (BILLION - date->ns) % BILLION;
	}
	return NULL;
}

/* Reads a month or a day, with the hyphen or slash that comes before it. */
static bool take_after_mark(struct string_view *text, uint64_t *value)
{
	return (take(text, "-") || take(text, "/")) &&
	       take_digits(text, 2, value);
}

/*
 * We accept only dates that start with the year. In any other order, 01/02 is
 * January to some people and February to others.
 */
const char *uuid7_date_read(struct string_view text, struct date *date)
{
	uint64_t year, month, day;
	int64_t days;

	*date = (struct date){ 0 };
	trim(&text);
	if (take(&text, "@"))
		return read_seconds(text, date);
	if (take_digits(&text, 5, &year) < 4 ||
	    !take_after_mark(&text, &month) || !take_after_mark(&text, &day))
		return DATE_UNKNOWN;
	days = days_until(year, month) + (int64_t)day - 1;
	if (!month || month > 12 || !day || days >= days_until(year, month + 1))
		return "there is no such date";
	date->seconds = days * (DAY_MS / 1000);

	if (at_end(&text))
		return NULL;
	if (!take(&text, "t") && !take(&text, " ") && !take(&text, "_"))
		return DATE_UNKNOWN;
	return uuid7_date_read_clock(text, date);
}

bool uuid7_date_parse(struct string_view text, int64_t *unix_ms)
{
	struct date date;

	if (uuid7_date_read(text, &date))
		return false;
	*unix_ms = (date.seconds - date.offset) * 1000 + date.ns / 1000000;
	return true;
}

/*
 * No year has more than 366 days, so the first guess at the year is never too
 * late, and the loops need only count upwards.
 */
char *uuid7_date_format(char *to, uint64_t unix_ms)
{
	int64_t days = unix_ms / DAY_MS, year = 1970 + days / 366, month = 1;

	while (days_until(year + 1, 1) <= days)
		year++;
	while (days_until(year, month + 1) <= days)
		month++;

	to = put_number(to, "", year, 4);
	to = put_number(to, "-", month, 2);
	to = put_number(to, "-", days - days_until(year, month) + 1, 2);
	to = put_number(to, "T", unix_ms / HOUR_MS % 24, 2);
	to = put_number(to, ":", unix_ms / MINUTE_MS % 60, 2);
	to = put_number(to, ":", unix_ms / 1000 % 60, 2);
	if (unix_ms % 1000)
		to = put_number(to, ".", unix_ms % 1000, 3);
	*to++ = 'Z';
	return to;
}
