// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The agent's access to the machine's clocks, random numbers, log and identity.
 */
#include <sha2.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/timex.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "../common/times.h"
#include "config.h"
#include "host.h"

#define MACHINE_ID_DIGITS 32

uint64_t host_boot_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return time_to_ms(now);
}

bool host_clock_synced(void)
{
	struct timex timex = {};

	return adjtimex(&timex) >= 0 && !(timex.status & STA_UNSYNC);
}

uint64_t host_random(uint64_t limit)
{
	uint64_t value;

	randombytes_buf(&value, sizeof(value));
	return value % limit;
}

void host_log(const char *format, ...)
{
	char line[2 * WHY_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	/* A newline from a server could forge a log line or a notification. */
	for (char *c = line; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = ' ';
	fprintf(stderr, "uuid7-lease: %s\n", line);
	sd_notifyf(0, "STATUS=%s", line);
}

static void read_line(const char *path, char line[NAME_SIZE])
{
	FILE *file = fopen(path, "re");

	if (!file || !fgets(line, NAME_SIZE, file))
		*line = '\0';
	line[strcspn(line, "\n")] = '\0';
	if (file)
		fclose(file);
}

bool host_identify(const char *identity, struct holder *holder)
{
	char machine[NAME_SIZE] = "", product[NAME_SIZE] = "";
	char text[4 * NAME_SIZE], digest[SHA256_DIGEST_STRING_LENGTH];

	if (!*identity) {
		read_line("/etc/machine-id", machine);
		if (strspn(machine, "0123456789abcdef") != MACHINE_ID_DIGITS)
			return false;
		/* A copied disk keeps its machine id, but not this UUID. */
		read_line("/sys/class/dmi/id/product_uuid", product);
	}
	/* Store only a hash: machine-id(5) asks that the id be kept private. */
	snprintf(text, sizeof(text), "uuid7-lease\n%s\n%s\n%s\n", identity,
		 machine, product);
	SHA256Data((const uint8_t *)text, strlen(text), digest);
	snprintf(holder->id, HOLDER_SIZE, "%.*s", HOLDER_SIZE - 1, digest);

	if (*identity)
		snprintf(holder->host, HOST_SIZE, "%s", identity);
	else if (gethostname(holder->host, HOST_SIZE) || !*holder->host)
		snprintf(holder->host, HOST_SIZE, "unnamed");
	for (char *c = holder->host; *c; c++)
		if (*c <= ' ' || *c > '~')
			*c = '_';
	return true;
}
