/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What "uuid7 status" finds out, and the three ways in which it can print that. */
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
	/* Whether @value could be read, which needs root. */
	bool known;
};

struct status {
	/* Whether 128-bit IDs come from the module. If not, @diagnosis says why. */
	bool on_device;
	struct diagnosis diagnosis;
	/* Among whom those IDs are in order, as a word for programs and as a phrase. */
	const char *order, *order_words;
	/* With the module: the state of windows, and its reason unless it is "on". */
	const char *windows, *windows_reason;
	/* The module's state, if either of its devices could be opened. */
	struct uuid7_info info;
	struct counter counters[STATUS_COUNTERS];

	/* How a library stream would get its IDs, and why if not through io_uring. */
	const char *transport;
	const char *transport_reason;

	/*
	 * "ok", "no_device" or the name of a refusal, and its reason unless it
	 * is "ok".
	 */
	const char *snowflake_state;
	const char *snowflake_reason;
	struct diagnosis snowflake_diagnosis;
	bool has_snowflake, has_grant, has_lease;
	/* How much of the lease is left. It is negative once the lease has expired. */
	int64_t lease_left_ms;
	struct counter snowflake_counters[2];
	struct counter refusals[STATUS_REFUSALS];
};

/* Fill in all of @status except the transport. */
void status_gather(struct status *status);

/* Fill in the transport. This forks, so skip it if the result will not be shown. */
void status_probe_stream(struct status *status);

/* "generation_id", "notifier" or "none". */
const char *status_clone_protection(const struct status *status);

void status_print_text(const struct status *status);
void status_print_json(const struct status *status);
void status_print_prometheus(const struct status *status);

#endif
