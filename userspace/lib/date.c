// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calendar is worked out here, because timegm() and gmtime_r() take a lock. */
#include "date.h"

#define MINUTE_MS 60000LL
#define HOUR_MS	  (60 * MINUTE_MS)
#define DAY_MS	  (24 * HOUR_MS)

/* Days from 1970 to the first of a month, where month 13 is the next January. */
static int64_t days_until(int64_t year, int64_t month)
{
	/* In a year that starts in March, the leap day comes last. */
	if (month < 3) {
		year--;
		month += 12;
	}
	return year * 365 + year / 4 - year / 100 + year / 400 +
	       (153 * (month - 3) + 2) / 5 - 719468;
}

static bool take_field(struct cursor *text, uint64_t least, uint64_t most,
		       uint64_t *value)
{
	return take_digits(text, 2, value) && *value >= least && *value <= most;
}

static bool take_date(struct cursor *text, int64_t *ms)
{
	uint64_t year, month, day;

	if (take_digits(text, 5, &year) < 4 || !take(text, "-") ||
	    !take_field(text, 1, 12, &month) || !take(text, "-") ||
	    !take_field(text, 1,
			days_until(year, month + 1) - days_until(year, month),
			&day))
		return false;
	*ms = (days_until(year, month) + (int64_t)day - 1) * DAY_MS;
	return true;
}

static bool take_clock(struct cursor *text, int64_t *ms)
{
	uint64_t hour, minute, second = 0, digit;

	if (!take_field(text, 0, 23, &hour) || !take(text, ":") ||
	    !take_field(text, 0, 59, &minute) ||
	    (take(text, ":") && !take_field(text, 0, 60, &second)))
		return false;
	*ms += (int64_t)(hour * HOUR_MS + minute * MINUTE_MS + second * 1000);
	if (take(text, "."))
		for (int weight = 100; take_digits(text, 1, &digit);
		     weight /= 10)
			*ms += (int64_t)digit * weight;
	return true;
}

static bool take_offset(struct cursor *text, int64_t *ms)
{
	bool west = take(text, "-");
	uint64_t hours, minutes = 0;

	if (!west && !take(text, "+"))
		return at_end(text) || take(text, "z") || take(text, "utc");
	if (take_digits(text, 2, &hours) != 2 || hours > 23)
		return false;
	if ((take(text, ":") || !at_end(text)) &&
	    (take_digits(text, 2, &minutes) != 2 || minutes > 59))
		return false;
	*ms += (west ? 1 : -1) * (int64_t)(hours * 60 + minutes) * MINUTE_MS;
	return true;
}

bool uuid7_date_parse(struct cursor text, int64_t *unix_ms)
{
	if (!take_date(&text, unix_ms))
		return false;
	if (at_end(&text))
		return true;
	if (!(take(&text, "t") || take(&text, " ")) ||
	    !take_clock(&text, unix_ms))
		return false;
	trim(&text);
	return take_offset(&text, unix_ms) && at_end(&text);
}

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
