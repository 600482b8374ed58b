// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads and writes times and durations. libuuid7 parses a date; this file adds
 * durations, relative times and time zones.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "../../userspace/lib/date.h"
#include "number.h"
#include "times.h"

#define NS_PER_MS	 1000000
#define DAY_SECONDS	 86400
#define DIGITS		 "0123456789"
#define OFFSET_TEXT_SIZE sizeof("+01:00")

/* This is longer than any ID's range of time, and still far from overflowing. */
#define MAX_DURATION_MS (1ULL << 49)

static const char not_a_duration[] =
	"not a duration such as 250ms, 30s, 5m, 1h30m, 2d or 1w";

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

static struct string_view view_of(const char *text)
{
	return (struct string_view){ text, strchr(text, '\0') };
}

/* If *@text starts with @word, in any case, move past it and return true. */
static bool scan_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

/*
 * Move past a unit of time, and return it in milliseconds, or 0 if there is
 * none. It must be in lower case, because many people mean a month by 1M.
 */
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

/* Read a time such as -1h, +5m or "2 days ago". */
static const char *parse_relative(const char *text, const struct timespec *now,
				  struct timespec *time)
{
	bool past = scan_word(&text, "-");
	bool has_sign = past || scan_word(&text, "+");
	struct timespec step;
	const char *error;
	int64_t ms;

	if (!isdigit((unsigned char)*text))
		return DATE_UNKNOWN;
	error = scan_duration(&text, &ms);
	if (error)
		return has_sign ? error : DATE_UNKNOWN;
	if (!has_sign) {
		past = scan_word(&text, "ago");
		if (!past && !*text)
			return "a relative time needs its sign, as in -1h or +1h";
	}
	if (*skip_spaces(text))
		return DATE_UNKNOWN;

	step = time_from_ms(past ? -ms : ms);
	time->tv_sec = now->tv_sec + step.tv_sec +
		       (now->tv_nsec + step.tv_nsec) / BILLION;
	time->tv_nsec = (now->tv_nsec + step.tv_nsec) % BILLION;
	return NULL;
}

bool parse_offset(const char *text, int *seconds)
{
	return !uuid7_date_read_offset(view_of(text), seconds);
}

/* How many seconds the local zone is ahead of UTC at a moment. */
static int local_offset(time_t moment)
{
	struct tm tm;

	return localtime_r(&moment, &tm) ? tm.tm_gmtoff : 0;
}

/*
 * Write "+01:00" or "Z". RFC 3339 has no room for the seconds that some old
 * offsets have.
 */
static char *format_offset(char text[OFFSET_TEXT_SIZE], int seconds)
{
	unsigned int minutes = abs(seconds) / 60;

	if (!minutes)
		return memcpy(text, "Z", sizeof("Z"));
	snprintf(text, OFFSET_TEXT_SIZE, "%c%02u:%02u", seconds < 0 ? '-' : '+',
		 minutes / 60 % 100, minutes % 60);
	return text;
}

/*
 * Find the local zone's offset at the moment when its clocks show @shown.
 * Returns NULL, or why there is no single answer.
 *
 * Around a change of the clocks, the offset of the day before may fit, or that
 * of the day after, or both, or neither. mktime() would pick one without telling
 * us.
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

/* Read "today" or "yesterday", a time of day, or both. */
static const char *read_recent(const char *text, time_t now, bool local,
			       struct date *date)
{
	bool yesterday = scan_word(&text, "yesterday");
	bool has_day = yesterday || scan_word(&text, "today");
	const char *error = NULL;

	*date = (struct date){ 0 };
	if (*skip_spaces(text)) {
		if (has_day && !strchr("Tt _", *text++))
			return DATE_UNKNOWN;
		error = uuid7_date_read_clock(view_of(text), date);
	}
	now += local && !date->has_offset ? local_offset(now) : date->offset;
	date->seconds += now - now % DAY_SECONDS - yesterday * DAY_SECONDS;
	return error;
}

static bool names_day(const char *text)
{
	return scan_word(&text, "today") || scan_word(&text, "yesterday");
}

/*
 * Read a time in any of its spellings. One without an offset is in UTC unless
 * @local.
 */
static const char *parse_any(const char *text, const struct timespec *now,
			     bool local, struct timespec *time)
{
	const char *error;
	struct date date;
	size_t digits;

	text = skip_spaces(text);
	digits = strspn(text, DIGITS);
	if (digits && !*skip_spaces(text + digits))
		return "a bare number is ambiguous; write a date as 2026-01-31, unix seconds as @1769860800";
	if (!strncasecmp(text, "now", 3) && !*skip_spaces(text + 3))
		return parse_relative("+0s", now, time);

	if (*text == '@' || (digits >= 4 && strchr("-/", text[digits])))
		error = uuid7_date_read(view_of(text), &date);
	else if (names_day(text) || (digits && text[digits] == ':'))
		error = read_recent(text, now->tv_sec, local, &date);
	else if (digits && strpbrk(text, "-/"))
		return "write the year first, as in 2026-01-31";
	else
		return parse_relative(text, now, time);

	if (!error && local && !date.has_offset)
		error = find_offset(date.seconds, !date.has_clock,
				    &date.offset);
	time->tv_sec = date.seconds - date.offset;
	time->tv_nsec = date.ns;
	return error;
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

/* Write the date and the time of day to the second. Returns the end of the text. */
static char *format_second(char *text, time_t second)
{
	/* The IDs of a list mostly share their second, so the last one is kept. */
	static _Thread_local struct {
		time_t second;
		char text[TIME_TEXT_SIZE];
	} last;

	if (second != last.second || !last.text[0]) {
		struct tm tm = { 0 };

		gmtime_r(&second, &tm);
		strftime(last.text, sizeof(last.text), "%Y-%m-%dT%H:%M:%S",
			 &tm);
		last.second = second;
	}
	return stpcpy(text, last.text);
}

static char *format_at_offset(char text[TIME_TEXT_SIZE], struct timespec time,
			      int digits, int offset)
{
	char *end = format_second(text, time.tv_sec + offset - offset % 60);
	uint32_t fraction = time.tv_nsec;

	if (digits)
		*end++ = '.';
	for (int i = 0; i < digits; i++) {
		*end++ = '0' + fraction / (BILLION / 10);
		fraction = fraction % (BILLION / 10) * 10;
	}
	format_offset(end, offset);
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
