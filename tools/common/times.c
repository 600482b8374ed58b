// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * timegm() and gmtime_r() do the calendar. The fields are scanned here, since
 * strptime() takes 01/02/03 for the year 1, stops at the year 9999 and knows
 * no fractions.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "number.h"
#include "times.h"

#define NS_PER_MS	 1000000
#define DAY_SECONDS	 86400
#define DIGITS		 "0123456789"
#define OFFSET_TEXT_SIZE sizeof("+01:00")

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

bool parse_offset(const char *text, int *seconds)
{
	*seconds = 0;
	return scan_offset(&text, seconds) && !*skip_spaces(text);
}

/* How many seconds the local zone is ahead of UTC at a moment. */
static int local_offset(time_t moment)
{
	struct tm tm;

	return localtime_r(&moment, &tm) ? tm.tm_gmtoff : 0;
}

/* "+01:00", or "Z". RFC 3339 has no room for the seconds of old local times. */
static char *format_offset(char text[OFFSET_TEXT_SIZE], int seconds)
{
	unsigned int minutes = abs(seconds) / 60;

	snprintf(text, OFFSET_TEXT_SIZE, "%c%02u:%02u", seconds < 0 ? '-' : '+',
		 minutes / 60 % 100, minutes % 60);
	return minutes ? text : memcpy(text, "Z", sizeof("Z"));
}

/*
 * The local zone's offset when its clocks show @shown. Around a change of the
 * clocks, the offset of the day before may fit, or that of the day after, or
 * both, or neither. mktime() would pick one and not tell.
 */
static const char *find_offset(time_t shown, bool starts_day, int *offset)
{
	static char twice[128];
	char first[OFFSET_TEXT_SIZE], second[OFFSET_TEXT_SIZE];
	int before = local_offset(shown - DAY_SECONDS);
	int after = local_offset(shown + DAY_SECONDS);
	bool before_fits = local_offset(shown - before) == before;
	bool after_fits = local_offset(shown - after) == after;

	*offset = after_fits && !before_fits ? after : before;
	/* A day has one start, even if its midnight is skipped or repeated. */
	if (before == after || before_fits != after_fits || starts_day)
		return NULL;
	if (!before_fits)
		return "that time never occurs in this zone, as the clocks go forward past it";
	snprintf(
		twice, sizeof(twice),
		"that time occurs twice in this zone, as the clocks go back; add %s for the first or %s for the second",
		format_offset(first, before), format_offset(second, after));
	return twice;
}

/* A date and time of day as they were typed. */
struct typed_time {
	struct tm tm;
	uint32_t ns;
	/* Without a date, the day is this many before today. */
	bool has_date;
	int days_ago;
	bool has_clock;
	bool has_offset;
	int offset;
};

static const char *scan_calendar(const char *text, struct typed_time *typed)
{
	bool has_day = true;

	if (scan_word(&text, "yesterday"))
		typed->days_ago = 1;
	else if (strspn(text, DIGITS) >= 4)
		typed->has_date = true;
	else
		has_day = scan_word(&text, "today");
	if (typed->has_date && !scan_date(&text, &typed->tm))
		return not_a_time;
	if (!*skip_spaces(text))
		return NULL;

	typed->has_clock = true;
	if (has_day && !scan_any(&text, "Tt _"))
		return not_a_time;
	text = skip_spaces(text);
	if (!scan_clock(&text, &typed->tm, &typed->ns))
		return not_a_time;
	text = skip_spaces(text);
	typed->has_offset = *text;
	if (!strncasecmp(text, "am", 2) || !strncasecmp(text, "pm", 2))
		return "write the hour from 0 to 23, as in 14:05";
	if (*text && !parse_offset(text, &typed->offset))
		return "not an offset from UTC such as Z or +01:00";
	return NULL;
}

static const char *parse_calendar(const char *text, const struct timespec *now,
				  bool local, struct timespec *time)
{
	struct typed_time typed = { 0 };
	const char *error = scan_calendar(text, &typed);
	const struct tm *tm = &typed.tm;
	struct tm day = { .tm_year = tm->tm_year,
			  .tm_mon = tm->tm_mon,
			  .tm_mday = tm->tm_mday };
	time_t shown;

	if (error)
		return error;
	local &= !typed.has_offset;
	if (typed.has_date) {
		/* timegm() turns 31 February into a day of March. */
		shown = timegm(&day);
		if (day.tm_mon != tm->tm_mon || day.tm_mday != tm->tm_mday)
			return "there is no such date";
	} else {
		shown = now->tv_sec +
			(local ? local_offset(now->tv_sec) : typed.offset);
		shown -= shown % DAY_SECONDS + typed.days_ago * DAY_SECONDS;
	}
	if (tm->tm_hour > 23 || tm->tm_min > 59 || tm->tm_sec > 60)
		return "there is no such time of day";

	shown += (tm->tm_hour * 60 + tm->tm_min) * 60 + tm->tm_sec;
	if (local)
		error = find_offset(shown, !typed.has_clock, &typed.offset);
	time->tv_sec = shown - typed.offset;
	time->tv_nsec = typed.ns;
	return error;
}

static bool names_day(const char *text)
{
	return scan_word(&text, "today") || scan_word(&text, "yesterday");
}

static const char *parse_any(const char *text, const struct timespec *now,
			     bool local, struct timespec *time)
{
	size_t digits;

	text = skip_spaces(text);
	if (*text == '@')
		return parse_seconds(text + 1, time);

	digits = strspn(text, DIGITS);
	if (digits && !*skip_spaces(text + digits))
		return "a bare number is ambiguous; write a date as 2026-01-31, unix seconds as @1769860800";
	if (digits >= 4 && strchr("-/", text[digits]))
		return parse_calendar(text, now, local, time);
	if (now && (names_day(text) || (digits && text[digits] == ':')))
		return parse_calendar(text, now, local, time);
	if (digits && strpbrk(text, "-/"))
		return "write the year first, as in 2026-01-31";
	if (!now)
		return "not a date such as 2026-01-31 or 2026-01-31T12:00:00Z";
	if (!strncasecmp(text, "now", 3) && !*skip_spaces(text + 3))
		text = "+0s";
	return parse_relative(text, now, time);
}

const char *parse_time(const char *text, const struct timespec *now,
		       struct timespec *time)
{
	return parse_any(text, now, false, time);
}

const char *parse_local_time(const char *text, const struct timespec *now,
			     struct timespec *time)
{
	return parse_any(text, now, true, time);
}

bool time_lacks_offset(const char *text)
{
	const char *clock = strchr(text, ':');

	if (!clock)
		return names_day(skip_spaces(text));
	return !clock[strspn(clock, DIGITS ":., \t\r\n")];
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

static char *format_at_offset(char text[TIME_TEXT_SIZE], struct timespec time,
			      int digits, int offset)
{
	time_t shown = time.tv_sec + offset - offset % 60;
	char suffix[OFFSET_TEXT_SIZE];
	struct tm tm = { 0 };
	size_t length;

	gmtime_r(&shown, &tm);
	length = strftime(text, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &tm);
	snprintf(text + length, TIME_TEXT_SIZE - length, ".%09ld",
		 (long)time.tv_nsec);
	length += digits ? 1 + digits : 0;
	snprintf(text + length, TIME_TEXT_SIZE - length, "%s",
		 format_offset(suffix, offset));
	return text;
}

char *format_time(char text[TIME_TEXT_SIZE], struct timespec time, int digits)
{
	return format_at_offset(text, time, digits, 0);
}

char *format_local_time(char text[TIME_TEXT_SIZE], struct timespec time,
			int digits)
{
	return format_at_offset(text, time, digits, local_offset(time.tv_sec));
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
