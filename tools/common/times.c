// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * timegm() and gmtime_r() do the calendar. The fields are scanned here, since
 * strptime() takes 01/02/03 for the year 1, stops at the year 9999 and knows
 * no fractions.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "number.h"
#include "times.h"

#define NS_PER_MS 1000000

/* Past every ID's range, and far from overflow. */
#define MAX_DURATION_MS (1ULL << 49)
/* In the year 11476. Unix times in ms have been larger since 1979. */
#define MAX_SECONDS	300000000000ULL

static const char not_a_duration[] =
	"not a duration such as 250ms, 30s, 5m, 1h30m, 2d or 1w";
static const char not_a_time[] =
	"not a time such as 2026-01-31T12:00:00Z, 2026-01-31, @1769860800 or -1h";

static const struct unit {
	const char *name;
	uint64_t ms;
} units[] = {
	{ "ms", 1 },
	{ "s", 1000 },
	{ "secs", 1000 },
	{ "seconds", 1000 },
	{ "m", MINUTE_MS },
	{ "mins", MINUTE_MS },
	{ "minutes", MINUTE_MS },
	{ "h", HOUR_MS },
	{ "hours", HOUR_MS },
	{ "d", DAY_MS },
	{ "days", DAY_MS },
	{ "w", 7 * DAY_MS },
	{ "weeks", 7 * DAY_MS },
	{ NULL, 0 },
};

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Move *@text past its first character, if that is in @set. */
static bool scan_any(const char **text, const char *set)
{
	if (!**text || !strchr(set, **text))
		return false;
	(*text)++;
	return true;
}

static bool scan_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

static bool scan_field(const char **text, int min_digits, int max_digits,
		       int *value)
{
	int digits = 0;

	for (*value = 0; digits < max_digits && isdigit((unsigned char)**text);
	     digits++)
		*value = *value * 10 + *(*text)++ - '0';
	return digits >= min_digits;
}

/* Lower case only: to many, 1M is a month. Returns 0 for no unit. */
static uint64_t scan_unit(const char **text)
{
	size_t length = strspn(*text, "abcdefghijklmnopqrstuvwxyz");

	for (const struct unit *unit = units; length && unit->name; unit++) {
		const char *name = unit->name;

		if (strncmp(name, *text, length))
			continue;
		if (!name[length] ||
		    (length > 2 && !strcmp(name + length, "s"))) {
			*text += length;
			return unit->ms;
		}
	}
	return 0;
}

static const char *scan_duration(const char **text, int64_t *ms)
{
	uint64_t total = 0;

	do {
		uint64_t whole, billionths, unit;

		if (!scan_u64(text, &whole))
			return not_a_duration;
		billionths = scan_fraction(text, ".");
		*text = skip_spaces(*text);
		unit = scan_unit(text);
		if (!unit)
			return not_a_duration;
		if (whole >= (MAX_DURATION_MS - total) / unit)
			return "too long a duration";
		total += whole * unit + billionths * unit / BILLION;
		*text = skip_spaces(*text);
	} while (isdigit((unsigned char)**text));

	*ms = total;
	return NULL;
}

const char *parse_duration(const char *text, int64_t *ms)
{
	const char *error = scan_duration(&text, ms);

	return !error && *text ? not_a_duration : error;
}

static const char *parse_relative(const char *text, const struct timespec *now,
				  struct timespec *time)
{
	bool past = *text == '-', has_sign = scan_any(&text, "+-");
	struct timespec step;
	const char *error;
	int64_t ms;

	error = scan_duration(&text, &ms);
	if (error)
		return has_sign ? error : not_a_time;
	if (!has_sign) {
		past = scan_word(&text, "ago");
		if (!past && !*text)
			return "a relative time needs its sign, as in -1h or +1h";
	}
	if (*skip_spaces(text))
		return not_a_time;

	step = time_from_ms(past ? -ms : ms);
	time->tv_sec = now->tv_sec + step.tv_sec +
		       (now->tv_nsec + step.tv_nsec) / BILLION;
	time->tv_nsec = (now->tv_nsec + step.tv_nsec) % BILLION;
	return NULL;
}

static const char *parse_seconds(const char *text, struct timespec *time)
{
	bool negative = scan_any(&text, "-");
	uint64_t seconds;

	if (!scan_u64(&text, &seconds))
		return not_a_time;
	time->tv_nsec = scan_fraction(&text, ".");
	if (*skip_spaces(text))
		return not_a_time;
	if (seconds > MAX_SECONDS)
		return "too many seconds; write milliseconds as a fraction, as in @1769860800.123";

	time->tv_sec = seconds;
	if (negative) {
		time->tv_sec = -time->tv_sec - (time->tv_nsec > 0);
		time->tv_nsec = (BILLION - time->tv_nsec) % BILLION;
	}
	return NULL;
}

/* The year comes first, the one order that no reader mistakes. */
static bool scan_date(const char **text, struct tm *tm)
{
	if (!scan_field(text, 4, 5, &tm->tm_year) || !scan_any(text, "-/") ||
	    !scan_field(text, 1, 2, &tm->tm_mon) || !scan_any(text, "-/") ||
	    !scan_field(text, 1, 2, &tm->tm_mday))
		return false;
	tm->tm_year -= 1900;
	tm->tm_mon--;
	return true;
}

static bool scan_clock(const char **text, struct tm *tm, uint32_t *ns)
{
	if (!scan_field(text, 1, 2, &tm->tm_hour) || !scan_any(text, ":") ||
	    !scan_field(text, 2, 2, &tm->tm_min))
		return false;
	if (!scan_any(text, ":"))
		return true;
	if (!scan_field(text, 2, 2, &tm->tm_sec))
		return false;
	/* date -Ins and Python's logging put a comma here. */
	*ns = scan_fraction(text, ".,");
	return true;
}

static bool scan_offset(const char **text, int *seconds)
{
	int sign = **text == '-' ? -1 : 1, hours, minutes = 0;

	if (scan_word(text, "Z") || scan_word(text, "UTC") ||
	    scan_word(text, "GMT"))
		return true;
	if (!scan_any(text, "+-") || !scan_field(text, 2, 2, &hours))
		return false;
	if ((scan_any(text, ":") || isdigit((unsigned char)**text)) &&
	    !scan_field(text, 2, 2, &minutes))
		return false;
	*seconds = sign * (hours * 60 + minutes) * 60;
	return hours < 24 && minutes < 60;
}

static const char *parse_calendar(const char *text, struct timespec *time)
{
	struct tm typed = { 0 }, day;
	uint32_t ns = 0;
	int offset = 0;
	time_t midnight;

	if (!scan_date(&text, &typed))
		return not_a_time;
	day = typed;
	if (*skip_spaces(text)) {
		if (!scan_any(&text, "Tt _") || !scan_clock(&text, &typed, &ns))
			return not_a_time;
		text = skip_spaces(text);
		if (*text &&
		    (!scan_offset(&text, &offset) || *skip_spaces(text)))
			return "not an offset from UTC such as Z or +01:00";
	}

	/* timegm() turns 31 February into a day of March. */
	midnight = timegm(&day);
	if (day.tm_mon != typed.tm_mon || day.tm_mday != typed.tm_mday)
		return "there is no such date";
	if (typed.tm_hour > 23 || typed.tm_min > 59 || typed.tm_sec > 60)
		return "there is no such time of day";

	time->tv_sec = midnight + (typed.tm_hour * 60 + typed.tm_min) * 60 +
		       typed.tm_sec - offset;
	time->tv_nsec = ns;
	return NULL;
}

const char *parse_time(const char *text, const struct timespec *now,
		       struct timespec *time)
{
	size_t digits;

	text = skip_spaces(text);
	if (*text == '@')
		return parse_seconds(text + 1, time);

	digits = strspn(text, "0123456789");
	if (digits && !*skip_spaces(text + digits))
		return "a bare number is ambiguous; write a date as 2026-01-31, unix seconds as @1769860800";
	if (digits >= 4 && strchr("-/", text[digits]))
		return parse_calendar(text, time);
	if (digits && strpbrk(text, "-/"))
		return "write the year first, as in 2026-01-31";
	if (!now)
		return "not a date such as 2026-01-31 or 2026-01-31T12:00:00Z";
	if (!strncasecmp(text, "now", 3) && !*skip_spaces(text + 3))
		text = "+0s";
	return parse_relative(text, now, time);
}

bool time_lacks_offset(const char *text)
{
	const char *clock = strchr(text, ':');

	return clock && !clock[strspn(clock, "0123456789:., \t\r\n")];
}

int64_t time_to_ms(struct timespec time)
{
	return (int64_t)time.tv_sec * 1000 + time.tv_nsec / NS_PER_MS;
}

struct timespec time_from_ms(int64_t unix_ms)
{
	int64_t rest = unix_ms % 1000;

	return (struct timespec){
		.tv_sec = unix_ms / 1000 - (rest < 0),
		.tv_nsec = (rest + 1000) % 1000 * NS_PER_MS,
	};
}

char *format_time(char text[TIME_TEXT_SIZE], struct timespec time, int digits)
{
	struct tm tm = { 0 };
	size_t length;

	gmtime_r(&time.tv_sec, &tm);
	length = strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &tm);
	snprintf(text + length, TIME_TEXT_SIZE - length, ".%09ld",
		 (long)time.tv_nsec);
	length += digits ? 1 + digits : 0;
	snprintf(text + length, TIME_TEXT_SIZE - length, "Z");
	return text;
}

char *format_duration(char text[DURATION_TEXT_SIZE], uint64_t ms)
{
	static const struct unit scales[] = {
		{ "years", 36525 * DAY_MS / 100 },
		{ "days", DAY_MS },
		{ "h", HOUR_MS },
		{ "min", MINUTE_MS },
		{ "s", 1000 },
		{ "ms", 1 },
	};
	const struct unit *scale = scales;
	double value;

	while (scale->ms > 1 && ms < 2 * scale->ms)
		scale++;
	value = (double)ms / scale->ms;
	snprintf(text, DURATION_TEXT_SIZE, "%.*f %s",
		 value < 10 && ms % scale->ms, value, scale->name);
	return text;
}
