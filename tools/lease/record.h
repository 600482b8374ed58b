/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The stored formats. A text decodes only if it is exactly what encoding its
 * values gives, so that nothing half understood is ever acted on.
 */
#ifndef LEASE_RECORD_H
#define LEASE_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#include <linux/uuid7.h>

#include "../common/durable.h"

#define RECORD_SIZE DURABLE_MAX
#define HOLDER_SIZE 33
#define HOST_SIZE   65

/* Who writes a record. */
struct holder {
	char id[HOLDER_SIZE]; /* in hex, from the machine's identity */
	char host[HOST_SIZE]; /* for people; never compared */
};

/* The body of the state file. */
struct state_record {
	struct uuid7_layout layout;
	uint64_t node;
	uint64_t until_ms; /* no grant so far reaches past this */
	struct holder holder;
	uint64_t nonce; /* the kernel's, when this was written */
	bool forked;
};

/* The value of PREFIX/fleet. */
struct fleet_record {
	struct uuid7_layout layout;
	uint64_t not_before_ms; /* no new grant starts before this */
};

/* The value of PREFIX/nodes/N. */
struct node_record {
	uint64_t until_ms;
	uint64_t held_until_ms; /* by etcd's clock; then it is abandoned */
	struct holder holder;
};

extern const struct durable_format state_format;

void state_encode(const struct state_record *record, char text[RECORD_SIZE]);
bool state_decode(const char *text, struct state_record *record);
void fleet_encode(const struct fleet_record *record, char text[RECORD_SIZE]);
bool fleet_decode(const char *text, struct fleet_record *record);
void node_encode(const struct node_record *record, char text[RECORD_SIZE]);
bool node_decode(const char *text, struct node_record *record);

#endif
