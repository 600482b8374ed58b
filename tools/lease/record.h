/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The records that the agent stores, in a state file or in etcd. Each
 * *_decode() returns true only if the text is exactly what *_encode() would
 * write for the same values, so the agent never acts on a record that it has
 * half understood.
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

/* The host that wrote a record. */
struct holder {
	char id[HOLDER_SIZE]; /* a hash of the machine's identity, in hex */
	char host[HOST_SIZE]; /* its name, used only in messages */
};

/* The body of the state file. */
struct state_record {
	struct uuid7_layout layout;
	uint64_t node;
	uint64_t until_ms; /* no grant so far reaches past this */
	struct holder holder;
	uint64_t nonce; /* the kernel's nonce when this was written */
	bool forked; /* a VM fork may have copied this file */
};

/* The value of PREFIX/fleet. */
struct fleet_record {
	struct uuid7_layout layout;
	uint64_t not_before_ms; /* no new grant starts before this */
};

/* The value of PREFIX/nodes/N. */
struct node_record {
	uint64_t until_ms; /* no grant so far reaches past this */
	uint64_t held_until_ms; /* abandoned once etcd's clock passes this */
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
