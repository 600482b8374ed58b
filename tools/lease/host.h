/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * All that the agent asks of the machine it runs on. host.c and device.c
 * implement it, and the tests' simulation replaces both.
 */
#ifndef LEASE_HOST_H
#define LEASE_HOST_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/uuid7.h>

#include "record.h"

#define DEVICE_PATH "/dev/snowflake"

/*
 * These read the kernel's state and give it a grant. Both return 0 or a
 * negative errno.
 */
int device_info(struct uuid7_info *info);
int device_grant(const struct uuid7_grant *grant);

/* Returns CLOCK_BOOTTIME in milliseconds. */
uint64_t host_boot_ms(void);

/* Whether an NTP daemon has told the kernel that the wall clock is right. */
bool host_clock_synced(void);

/*
 * Returns a random number below @limit. The agent uses these only to spread
 * load: the uniqueness of IDs never depends on them.
 */
uint64_t host_random(uint64_t limit);

/* Logs a line, and makes it the status that systemd shows for the service. */
void host_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Fills in @holder from @identity, or from the machine id and product UUID if
 * @identity is empty. Returns false if the machine has no id.
 */
bool host_identify(const char *identity, struct holder *holder);

#endif
