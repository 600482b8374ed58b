// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The C library takes a TZ that it does not know for UTC, and "UTC+2" for two
 * hours behind UTC. So a name is looked up here first, in any case of letters.
 */
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/times.h"
#include "zone.h"

#define ZONE_FOLDER   "/usr/share/zoneinfo"
#define ZONE_MAX_NAME 64

static const char unknown[] =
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

/* Write the value of TZ that names the zone's file. False if there is none. */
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

const char *zone_set(const char *name)
{
	char tz[PATH_MAX];
	int east;

	/* POSIX counts an offset to the west. */
	if (parse_offset(name, &east))
		snprintf(tz, sizeof(tz), "UTC%c%d:%02d", east > 0 ? '-' : '+',
			 abs(east) / 3600, abs(east) / 60 % 60);
	else if (!find_zone(name, tz))
		return unknown;
	if (setenv("TZ", tz, 1))
		return "out of memory";
	tzset();
	return NULL;
}
