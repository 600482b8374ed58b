// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Implements the agent's etcd.h as a linearizable store behind a bad network. A
 * request or its reply may be lost. A write may arrive twice, or long after its
 * sender gave up.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../../tools/lease/etcd.h"
#include "sim.h"

#define VALUE_SIZE 192
#define MAX_LATE   64

struct entry {
	char key[ETCD_KEY_SIZE], value[VALUE_SIZE];
	uint64_t revision;
};

/* The fleet's record, then the nodes' in key order. */
static struct entry entries[1 + MAX_NODES];
static struct entry late[MAX_LATE];
static size_t nr_entries, nr_late;
static uint64_t newest;

void server_reset(void)
{
	memset(entries, 0, nr_entries * sizeof(*entries));
	nr_entries = 0;
	nr_late = 0;
	newest = 0;
}

static size_t index_of(const char *key)
{
	const char *name = strrchr(key, '/') + 1;

	return strcmp(name, "fleet") ? 1 + strtoul(name, NULL, 10) : 0;
}

/* Reports a write whose time came from a wrong clock, and counts takeovers. */
static void inspect(const char *old, const char *new)
{
	const char *holder = strstr(old, " holder=");
	struct node_record record;

	if (!node_decode(new, &record))
		return;
	if (record.until_ms > world.now + HOUR_MS / 2)
		found(POISONED);
	world.events[TAKEOVERS] += holder && !strstr(new, holder);
}

static int apply(const char *key, uint64_t revision, const char *value)
{
	size_t index = index_of(key);
	struct entry *entry = &entries[index];

	if (entry->revision != revision) {
		world.events[LOST_RACES]++;
		return -ESTALE;
	}
	inspect(entry->value, value);
	strcpy(entry->key, key);
	snprintf(entry->value, VALUE_SIZE, "%s", value);
	entry->revision = ++newest;
	nr_entries = uuid7_max(nr_entries, index + 1);
	return 0;
}

/* Delivers some of the delayed writes. */
void server_tick(void)
{
	for (size_t i = 0; i < nr_late; i++) {
		if (!one_in(8))
			continue;
		world.events[LATE_WRITES] +=
			!apply(late[i].key, late[i].revision, late[i].value);
		late[i] = late[--nr_late];
	}
}

static bool lost(void)
{
	return world.faulty &&
	       (world.now < world.current->cut_off_until || one_in(40));
}

static int no_answer(char why[WHY_SIZE])
{
	snprintf(why, WHY_SIZE, "etcd is unreachable");
	return -EIO;
}

int etcd_open(const struct config *settings, char why[WHY_SIZE])
{
	(void)settings;
	*why = '\0';
	return 0;
}

static void read_range(const struct etcd_range *range,
		       struct etcd_reader *reader)
{
	size_t first = index_of(range->key), sent = 0;
	size_t end = range->end ? nr_entries : first + 1;

	for (const struct entry *entry = entries + first; entry < entries + end;
	     entry++) {
		if (!entry->revision)
			continue;
		if (sent++ == ETCD_PAGE) {
			reader->more = true;
			return;
		}
		reader->visit(reader, entry->key, entry->value,
			      entry->revision);
	}
}

int etcd_read(const struct etcd_range *ranges, unsigned int count,
	      struct etcd_reader *reader, char why[WHY_SIZE])
{
	if (lost())
		return no_answer(why);
	reader->now_ms = world.now / 1000 * 1000;
	reader->more = false;
	for (unsigned int i = 0; i < count; i++)
		read_range(&ranges[i], reader);
	return 0;
}

int etcd_swap(const char *key, uint64_t revision, const char *value,
	      char why[WHY_SIZE])
{
	int err;

	if (lost()) {
		if (nr_late < MAX_LATE && one_in(2)) {
			struct entry *write = &late[nr_late++];

			strcpy(write->key, key);
			snprintf(write->value, VALUE_SIZE, "%s", value);
			write->revision = revision;
		}
		return no_answer(why);
	}
	err = apply(key, revision, value);
	if (world.faulty && one_in(40))
		err = apply(key, revision, value);
	if (!lost())
		return err;
	world.events[LOST_REPLIES]++;
	return no_answer(why);
}
