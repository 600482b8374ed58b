/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs the library's window code on a clock, a window and a module that the test
 * sets by hand. Nothing depends on timing, so a test can visit every nanosecond.
 *
 * The program that includes this is linked with the library's slots, generator and
 * ChaCha20. It stands in for the rest: the device, the clocks and the CPU's random
 * generator.
 */
#ifndef UUID7_TEST_LIB_SCRIPTED_H
#define UUID7_TEST_LIB_SCRIPTED_H

#include <stdint.h>

#include "core/timebase.h"

static uint64_t scripted_cycles(void);

/* The tests' support code has a function of the same name as the library's. */
#define clock_ns	  library_clock_ns
#define uuid7_cycles_read scripted_cycles
/* NOLINTNEXTLINE(bugprone-suspicious-include): to replace its counter reading */
#include "../../userspace/lib/window.c"
#undef clock_ns

#include "../../userspace/lib/entropy.h"
#include "../harness/ids.h"
#include "../harness/test.h"

#define START_NS  (5000 * SEC)
#define OFFSET_NS (1700000000 * SEC - START_NS + 123456)
#define HOLD_NS	  (250 * US)
#define WRITER	  4000

/* A counter of about 2.6 GHz. */
#define CYCLE_MULT     6452775
#define CYCLE_SHIFT    24
#define CYCLE_FRACTION 9999999
#define CYCLE_BASE     0x123456789abcULL

static struct {
	uint64_t now_ns; /* the host's raw clock */
	uint64_t reading_ns; /* how far a reading moves it */
	uint64_t last_reading_ns;
	uint64_t namespace_shift_ns;
	int64_t faked_by_ns; /* what the vDSO adds, unknown to the module */
	void (*after_reading)(void); /* runs once */

	bool grants; /* whether UUID7_IOC_WINDOW succeeds */
	uint64_t writer_until_ns;
	uint32_t clone_protection;
	int failed_draws; /* so many draws from the CPU's generator fail */

	int asks, writers, requests, draws;
} script;

struct uuid7_page_room uuid7_page_room;
atomic_uint uuid7_device_hold_us = HOLD_NS / US;

static struct uuid7_window *const page =
	(void *)((char *)&uuid7_page_room + UUID7_WINDOW_OFFSET);

static uint64_t take_reading(void)
{
	void (*hook)(void) = script.after_reading;
	uint64_t reading = script.now_ns;

	script.last_reading_ns = reading;
	script.now_ns += script.reading_ns;
	script.after_reading = NULL;
	if (hook)
		hook();
	return reading;
}

/* Returns the first counter value that the header's formula maps to now. */
static uint64_t scripted_cycles(void)
{
	uint64_t scaled = (take_reading() - page->from_ns) << CYCLE_SHIFT;

	return CYCLE_BASE +
	       howmany(MAX(scaled, CYCLE_FRACTION) - CYCLE_FRACTION,
		       CYCLE_MULT);
}

int clock_gettime(clockid_t id, struct timespec *tp)
{
	uint64_t ns;

	if (id != CLOCK_MONOTONIC_RAW)
		return syscall(SYS_clock_gettime, id, tp);
	ns = take_reading() + script.namespace_shift_ns + script.faked_by_ns;
	*tp = (struct timespec){ ns / SEC, ns % SEC };
	return 0;
}

void uuid7_cpu_random_prepare(void)
{
}

uint64_t uuid7_cpu_random(void)
{
	if (script.failed_draws && script.failed_draws--)
		return 0;
	return ++script.draws * 0x9e3779b97f4a7c15ULL;
}

/* The kernel's generator can give every clone of a VM the same bytes. */
int uuid7_getrandom(void *buffer, size_t size)
{
	memset(buffer, 0x5a, size);
	return 0;
}

int uuid7_device_attach(struct uuid7_info *info)
{
	*info = (struct uuid7_info){
		.features = (uint64_t)UUID7_WINDOWS_ON
			    << UUID7_WINDOW_STATE_SHIFT,
		.clone_protection = script.clone_protection,
	};
	return 0;
}

int uuid7_device_page_error(void)
{
	return 0;
}

int uuid7_device_fd(enum uuid7_device device)
{
	return device;
}

/* A request gives zeros, which no window does. */
int uuid7_device_fill(void *ids, size_t count, unsigned int format,
		      unsigned int flags)
{
	require(format == UUID7_FORMAT_RAW && !flags);
	script.requests++;
	memset(ids, 0, count * sizeof(uuid7_t));
	return count;
}

int uuid7_sys_ioctl(int fd, unsigned int command, void *arg)
{
	struct uuid7_writer *writer = arg;

	require(fd == UUID7_DEVICE_IDS && command == UUID7_IOC_WINDOW);
	script.asks++;
	if (!script.grants)
		return -EAGAIN;
	if (writer->flags & UUID7_WRITER_NEW) {
		writer->number = WRITER;
		writer->key_generation = page->key_generation;
		writer->from_ns = script.now_ns;
		writer->until_ns = script.writer_until_ns;
		writer->clock_shift_ns = script.namespace_shift_ns;
		memset(writer->key, ++script.writers, sizeof(writer->key));
	}
	return 0;
}

/*
 * Starts afresh, with a window of a second that opens now. The library has no
 * writer yet, and the module will grant one.
 */
static inline void open_window(int32_t rate, bool has_cycles)
{
	memset(&script, 0, sizeof(script));
	script.now_ns = START_NS;
	script.grants = true;
	script.writer_until_ns = START_NS + SEC;
	script.namespace_shift_ns = 77 * SEC;
	*page = (struct uuid7_window){
		.sequence = 1,
		.from_ns = START_NS,
		.until_ns = START_NS + SEC,
		.offset_ns = OFFSET_NS,
		.rotation = 0xabcdef01,
		.rate = rate,
		.counter_mult = has_cycles ? CYCLE_MULT : 0,
		.counter_base = CYCLE_BASE,
		.counter_fraction = CYCLE_FRACTION,
		.counter_shift = CYCLE_SHIFT,
	};
	require(!uuid7_module_prepare());
	uuid7_slot_wipe(uuid7_slot_find().slot);
}

/* The next two functions follow the text of <linux/uuid7.h>, not the core's code. */
static inline uint64_t formula_turn(uint64_t r)
{
	int64_t gain = (int64_t)(r - page->from_ns) * page->rate;
	uint64_t t = r + page->offset_ns +
		     (gain - (gain & 0xffffffff)) / (1LL << 32);

	return t / MS * (1 << 20) + t % MS * (1 << 20) / MS;
}

static inline uint32_t formula_counter(uint64_t turn)
{
	uint32_t x = (page->rotation ^ turn >> 20) * UUID7_ROTATION_FACTOR;

	x = (x ^ x >> 16) * UUID7_ROTATION_FACTOR;
	return (WRITER + (x >> 20)) % UUID7_WRITERS;
}

/* Takes an ID apart. One that came from a request is all zero. */
static inline struct id fields_of(const uuid7_t *uuid)
{
	struct id id = { 0 };

	if (uuid->bytes[6])
		decode(UUID7_FORMAT_RAW, uuid, &id);
	return id;
}

/* Calls uuid7_next() at the raw time @ns. */
static inline struct id next_at(uint64_t ns)
{
	uuid7_t id;

	script.now_ns = ns;
	require(!uuid7_module_next(&id));
	return fields_of(&id);
}

/* Tells whether a call at @ns gives exactly the ID of the header's formula. */
static inline bool follows_formula_at(uint64_t ns)
{
	struct id id = next_at(ns);

	return id.turn == formula_turn(ns) &&
	       id.count == formula_counter(id.turn);
}

#endif /* UUID7_TEST_LIB_SCRIPTED_H */
