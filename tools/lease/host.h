/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the agent asks of the machine it runs on. */
#ifndef LEASE_HOST_H
#define LEASE_HOST_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/uuid7.h>

#include "record.h"

#define DEVICE_PATH "/dev/snowflake"

/* Both return 0 or a negative errno. */
int device_info(struct uuid7_info *info);
int device_grant(const struct uuid7_grant *grant);

uint64_t host_boot_ms(void);

/* Whether a time daemon vouches for the wall clock. */
bool host_clock_synced(void);

/* A number below @limit, to spread load. Uniqueness never depends on it. */
uint64_t host_random(uint64_t limit);

/* Log a line, and make it the service's status. */
void host_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* From @identity, or if that is empty the machine's own. False without one. */
bool host_identify(const char *identity, struct holder *holder);

#endif
