/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What "uuid7 status" finds out, and its three views of that. */
#ifndef CLI_STATUS_H
#define CLI_STATUS_H

#include <stdint.h>

#include <linux/uuid7.h>

#include "device.h"

#define STATUS_COUNTERS 7
#define STATUS_REFUSALS 5

struct counter {
	const char *name;
	const char *help;
	uint64_t value;
	/* Only root may read them. */
	bool known;
};

struct status {
	/* Where 128-bit IDs come from, and why if not from the device. */
	bool on_device;
	struct diagnosis diagnosis;
	/* How far their order reaches: a word for programs, and a phrase. */
	const char *order, *order_words;
	/* With the module, whether windows open; and why if not "on". */
	const char *windows, *windows_reason;
	/* Valid if either device answered. */
	struct uuid7_info info;
	struct counter counters[STATUS_COUNTERS];

	/* How a library stream gets its IDs, and why if not by io_uring. */
	const char *transport;
	const char *transport_reason;

	/* "ok", "no_device" or the name of a refusal; and why if not "ok". */
	const char *snowflake_state;
	const char *snowflake_reason;
	struct diagnosis snowflake_diagnosis;
	bool has_snowflake, has_grant, has_lease;
	/* A lease's ID time to come, negative once it has expired. */
	int64_t lease_left_ms;
	struct counter snowflake_counters[2];
	struct counter refusals[STATUS_REFUSALS];
};

void status_gather(struct status *status);

/* Sets the transport. It forks, so it is left out where it is not shown. */
void status_probe_stream(struct status *status);

/* "generation_id", "notifier" or "none". */
const char *status_clone_protection(const struct status *status);

void status_print_text(const struct status *status);
void status_print_json(const struct status *status);
void status_print_prometheus(const struct status *status);

#endif
