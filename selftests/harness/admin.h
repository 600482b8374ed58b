/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What root can do to the module and to the machine around it. */
#ifndef UUID7_SELFTESTS_ADMIN_H
#define UUID7_SELFTESTS_ADMIN_H

#include "load.h"
#include "module.h"

#define HOUR (3600 * SEC)
#define DAY  (24 * HOUR)
#define YEAR (365 * DAY)

#define CLOCKSOURCE "/sys/devices/system/clocksource/clocksource0/"
#define LAST_ID	    "/sys/class/misc/uuid7/last_id"

/* A descriptor that sees only what the kernel logs from now on. */
int open_log(void);
/* Reads on, and counts the module's lines that contain @text. */
int count_logged(int log, const char *text);

/* Turns a child into the user nobody. */
void drop_root(void);

void step_clock(int64_t ns);
/* Up to a tenth either way, which is the most that the kernel allows. */
void set_rate_ppm(int ppm);
/* Returns false if the CPU cannot be taken offline. */
bool set_online(int nth, bool online);

/* These three return as the kernel does. */
int administer(unsigned long command, const void *arg);
int set_floor(struct id id);
int give_grant(struct uuid7_grant grant);

struct uuid7_floor_args floor_of(struct id id);
/* The first ID of the millisecond that @ns lies in. */
struct id id_at(int64_t ns);
/* Resets while @load runs, and tells its checker. */
void reset_under(struct load *load);

extern const struct uuid7_layout twitter;

/* A grant without end, with the current nonce. */
struct uuid7_grant plain_grant(struct uuid7_layout layout, uint64_t node);
/*
 * Grants a layout with no node, whose first unit starts now. Its IDs simply
 * count up from 0, so a test knows what each unit has left.
 */
struct uuid7_grant grant_counting(uint32_t unit_ms, int sequence_bits);
/* The unix time in a Snowflake. */
int64_t snowflake_ms(const struct uuid7_layout *layout, uint64_t id);

#endif /* UUID7_SELFTESTS_ADMIN_H */
