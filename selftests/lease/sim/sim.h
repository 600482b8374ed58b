/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A seeded simulation of a fleet that runs the lease agent's own code. The
 * agent, both stores, the record formats, durable.c and the kernel's Snowflake
 * core are real. The clocks, the disk and etcd are simulated.
 */
#ifndef SIM_H
#define SIM_H

#include <setjmp.h>

#include "core/snowflake.h"
#include "../../../tools/lease/agent.h"

#define MAX_NODES 1024
#define TERM_MS	  1000
#define HOUR_MS	  3600000

/* What can go wrong in a schedule. */
enum finding {
	DUPLICATE, /* an ID was issued twice */
	OVERLAP, /* two grants of a node share some ID time */
	POISONED, /* a record in etcd has a time from a wrong clock */
	STOPPAGE, /* an agent stopped without cause */
	STUCK, /* the faults ended, and the fleet did not settle */
	FINDINGS
};

/* The events that we count. A run fails if any of them never happens. */
enum event {
	GRANTS,
	IDS,
	KILLS,
	PAUSES,
	RELOADS,
	POWER_CUTS,
	CUTS_IN_WRITE,
	FULL_DISKS,
	CLOCK_STEPS,
	FORKS,
	COPIED_DISKS,
	OPERATOR_ACTS,
	PARTITIONS,
	LOST_REPLIES,
	LATE_WRITES,
	LOST_RACES,
	TAKEOVERS,
	EVENTS
};

enum {
	NAME_STATE,
	NAME_NEW,
	NAMES
};

struct content {
	char data[DURABLE_MAX];
	size_t size;
};

/* One folder. A name holds the number of a file, or 0. */
struct disk {
	struct content cached[2 * NAMES + 2], synced[2 * NAMES + 2];
	int names[NAMES], synced_names[NAMES];
	unsigned int calls_to_cut; /* system calls until the power fails */
	uint64_t full_until;
};

/* One host. Its times are in true time, and a copy of it is a VM clone. */
struct machine {
	struct uuid7_flake flake;
	uint64_t vm_forks;
	int64_t clock_error_ms;
	uint64_t booted, paused_until, cut_off_until;
	struct disk disk;

	struct holder self;
	struct config config;
	struct agent agent;
	bool running;
	uint64_t wakes;
	bool must_stop; /* another machine has a copy of its state file */
};

struct world {
	uint64_t random, now;
	bool faulty, verbose;
	unsigned int findings;
	uint64_t events[EVENTS];
	struct machine *current; /* the one whose agent is running */
	jmp_buf power_cut;
};

extern struct world world;

/* machine.c */
uint64_t below(uint64_t limit);
struct uuid7_clock machine_clock(const struct machine *machine);
void machine_draw(struct machine *machine);

static inline bool one_in(uint64_t n)
{
	return !below(n);
}

/* checker.c */
void found(enum finding finding);
void checker_reset(unsigned int hosts);
void checker_add_id(uint64_t id);
void checker_add_grant(const struct uuid7_grant *grant);
void checker_finish(void);

/* disk.c */
void disk_lose_power(struct disk *disk);

/* server.c */
void server_reset(void);
void server_tick(void);

/* schedule.c: returns a bit for each finding. */
unsigned int run_schedule(uint64_t seed, bool etcd, unsigned int hosts);

#endif
