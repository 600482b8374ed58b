// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads the options that give times, ranges and time zones.
 *
 * A zone is chosen by setting TZ, so that the C library applies its rules. But
 * the C library takes a TZ that it does not know for UTC, and "UTC+2" for two
 * hours behind UTC. So the user's name for a zone is looked up here first.
 */
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"
#include "when.h"

#define ZONE_FOLDER   "/usr/share/zoneinfo"
#define ZONE_MAX_NAME 64

static const char unknown_zone[] =
	"not a zone such as Europe/Paris, UTC or +01:00; names come from the package tzdata";

static bool is_zone_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char magic[4];
	bool is_zone;

	if (!file)
		return false;
	is_zone = fread(magic, sizeof(magic), 1, file) &&
		  !memcmp(magic, "TZif", sizeof(magic));
	fclose(file);
	return is_zone;
}

/*
 * Look for the zone called @name, in any case of letters, and write the value of
 * TZ that selects its file. Returns false if there is no such zone.
 */
static bool find_zone(const char *name, char tz[PATH_MAX])
{
	char caseless[4 * ZONE_MAX_NAME + 1] = "", *end = caseless;
	glob_t found;
	bool known;

	if (strlen(name) > ZONE_MAX_NAME)
		return false;
	for (const unsigned char *at = (const void *)name; *at; at++) {
		if (isalpha(*at))
			end += snprintf(end, sizeof("[Aa]"), "[%c%c]",
					toupper(*at), tolower(*at));
		else if (isdigit(*at) || strchr("/_+- ", *at))
			*end++ = *at == ' ' ? '_' : *at;
		else
			return false;
	}

	snprintf(tz, PATH_MAX, "%s/%s", getenv("TZDIR") ?: ZONE_FOLDER,
		 caseless);
	known = !glob(tz, 0, NULL, &found) && is_zone_file(found.gl_pathv[0]);
	if (known)
		snprintf(tz, PATH_MAX, ":%s", found.gl_pathv[0]);
	globfree(&found);
	return known;
}

/* Set TZ to a zone's name or an offset. Returns NULL, or what is wrong with @name. */
static const char *zone_set(const char *name)
{
	char tz[PATH_MAX];
	int east;

	/* TZ counts an offset towards the west, so its sign is the opposite of ours. */
	if (parse_offset(name, &east))
		snprintf(tz, sizeof(tz), "UTC%c%d:%02d", east > 0 ? '-' : '+',
			 abs(east) / 3600, abs(east) / 60 % 60);
	else if (!find_zone(name, tz))
		return unknown_zone;
	if (setenv("TZ", tz, 1))
		return "out of memory";
	tzset();
	return NULL;
}

/* Fewer digits are more likely unix time, or a date, than a Snowflake. */
#define SNOWFLAKE_MIN_DIGITS 15

/* Whether times are in the zone that TZ names, rather than in UTC. */
static bool local;

void when_set_zone(const struct args *args)
{
	option_exclude(args, OPT_ZONE, OPT_LOCAL);
	if (args->option[OPT_ZONE])
		option_check(args, OPT_ZONE, zone_set(args->option[OPT_ZONE]));
	local = args->option[OPT_ZONE] || args->option[OPT_LOCAL];
}

struct timespec when_now(void)
{
	static struct timespec now;

	if (!now.tv_sec)
		clock_gettime(CLOCK_REALTIME, &now);
	return now;
}

char *when_format(char text[TIME_TEXT_SIZE], struct timespec time, int digits)
{
	return local ? format_local_time(text, time, digits) :
		       format_time(text, time, digits);
}

/*
 * @text has failed to parse as a time, with @error. Try it as an ID, and take
 * that ID's time. Returns NULL, or the message that fits best.
 */
static const char *parse_id_time(const char *text, const struct id_type *type,
				 const char *error, struct timespec *time)
{
	static struct id_type any;
	const struct uuid7_layout *layout = type ? id_layout(type) : NULL;
	size_t length = strlen(text);
	int64_t unix_ms;
	struct id id;

	if (!(layout && !id_parse(type, text, length, &id)) &&
	    id_parse(&any, text, length, &id))
		return error;
	if (id.kind == ID_SNOWFLAKE && id.length < SNOWFLAKE_MIN_DIGITS)
		return error;
	if (id.kind == ID_SNOWFLAKE && !layout)
		return "a bare number is ambiguous; a Snowflake needs its layout, and unix seconds are written @1769860800";
	if (!id_time(&id, layout, &unix_ms))
		return id.kind == ID_UUID ? "this UUID holds no time" : error;
	*time = time_from_ms(unix_ms);
	return NULL;
}

/* Read an option as a time or an ID. Warn if the user may have meant local time. */
static struct timespec read_time(const struct args *args, enum option_id id,
				 const struct id_type *type)
{
	struct timespec now = when_now(), time;
	const char *text = args->option[id], *error;
	struct tm here;

	error = local ? parse_local_time(text, &now, &time) :
			parse_time(text, &now, &time);
	if (error)
		option_check(args, id, parse_id_time(text, type, error, &time));
	else if (!local && time_lacks_offset(text) &&
		 localtime_r(&time.tv_sec, &here) && here.tm_gmtoff)
		complain(
			"%s is taken as UTC, not local time; say which with --local, --zone UTC or an offset",
			quote_string(text));
	return time;
}

struct timespec when_time(const struct args *args, enum option_id id)
{
	return read_time(args, id, NULL);
}

/* The option's time, rounded up to a millisecond, or @open if it was not given. */
static int64_t bound_ms(const struct args *args, enum option_id id,
			const struct id_type *type, int64_t open)
{
	struct timespec time;

	if (!args->option[id])
		return open;
	time = read_time(args, id, type);
	return time_to_ms(time) + (time.tv_nsec % 1000000 != 0);
}

void when_range(const struct args *args, const struct id_type *type,
		int64_t *since_ms, int64_t *until_ms)
{
	bool since = args->option[OPT_SINCE], until = args->option[OPT_UNTIL];
	int64_t length_ms;

	if (args->option[OPT_FOR] && since == until)
		die("--for goes with one of --since and --until");
	if (!since && !until)
		die("give --since TIME, --until TIME or both");
	*since_ms = bound_ms(args, OPT_SINCE, type, INT64_MIN);
	*until_ms = bound_ms(args, OPT_UNTIL, type, INT64_MAX);

	if (args->option[OPT_FOR]) {
		option_check(args, OPT_FOR,
			     parse_duration(args->option[OPT_FOR], &length_ms));
		if (!length_ms)
			option_check(args, OPT_FOR, "the range is empty");
		if (since)
			*until_ms = *since_ms + length_ms;
		else
			*since_ms = *until_ms - length_ms;
	}
	if (*since_ms >= *until_ms)
		die("the range is empty: --until must be a later millisecond than --since, and is not part of the range");
}
