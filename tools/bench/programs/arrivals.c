// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Keys as a table would receive them from concurrent writers. Each process
 * takes an ID and then a ticket, which fixes the ID's place in the output. It
 * yields after a short burst, so that all writers mix even on two CPUs.
 *
 * Usage: arrivals CASE COUNT FILE. Writes 16 bytes a key, and prints JSON.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../crew.h"
#include "../host.h"

#define BURST_MEAN 16
#define COUNT_MAX  100000000

struct key {
	uint8_t bytes[UUID7_SIZE_RAW];
};

struct table {
	atomic_size_t tickets;
	struct key keys[];
};

static struct table *table;
static size_t count;

static int pass_arrive(struct worker *worker)
{
	uint64_t start = crew_start(worker->crew);
	unsigned int seed = worker->index;

	while (start) {
		struct key key;
		long got = worker->crew->c.path->run(&worker->source, key.bytes,
						     1);
		size_t ticket = table->tickets++;

		if (got < 0)
			return got;
		if (ticket >= count)
			break;
		table->keys[ticket] = key;
		if (rand_r(&seed) % BURST_MEAN == 0)
			sched_yield();
	}
	worker->ns = clock_ns() - start;
	return 0;
}

int main(int argc, char **argv)
{
	static struct case_list list;
	struct last_record last = {};
	const struct source *source;
	struct crew *crew;
	FILE *file;

	if (argc != 4)
		errx(2, "usage: arrivals CASE COUNT FILE");
	cases_add_text(&list, argv[1]);
	if (list.cases->batch != 1 || list.cases->format != UUID7_FORMAT_RAW)
		errx(2, "the case must give one raw ID a call");
	count = count_or_exit("count", argv[2], 1, COUNT_MAX);
	table = mmap(NULL, sizeof(*table) + count * sizeof(struct key),
		     PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (table == MAP_FAILED)
		err(2, "cannot allocate the keys");
	crew = crew_run(list.cases, pass_arrive, 0, false);
	if (crew->error)
		errx(2, "%s failed with error %d", argv[1], -crew->error);

	file = fopen(argv[3], "we");
	if (!file ||
	    fwrite(table->keys, sizeof(struct key), count, file) != count ||
	    fclose(file))
		err(2, "%s", argv[3]);
	source = &crew->workers->source;
	printf("{\"ids_per_second\": %.0f, \"disorder\": %llu, \"via\": \"%s\"}\n",
	       (double)count * NS_PER_SEC / crew->workers->ns,
	       (unsigned long long)order_check(source, &last,
					       table->keys->bytes, count),
	       source->via);
	return 0;
}
