// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The paths that "make bench" adds to uuid7-bench: Boost.UUID, which is the
 * baseline of most rows, and the library's calls that make no live ID.
 */
#include <cstring>
#include <mutex>

#include <uuid7.h>

extern "C" {
#include "../path.h"
}

#if __has_include(<boost/uuid/time_generator_v7.hpp>)
#include <boost/uuid/time_generator_v7.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <boost/version.hpp>

/*
 * Boost is shown at its best. Its generator is inlined into the loop, lies on
 * cache lines of its own, and is known not to alias the output.
 */
struct alignas(128) generator {
	std::mutex lock;
	boost::uuids::time_generator_v7 next;
};

template <bool shared> static int boost_open(source *source)
{
	static generator *of_process = new generator;

	source->state = shared ? of_process : new generator;
	return 0;
}

template <bool shared>
__attribute__((flatten)) static long
boost_run(source *source, uint8_t *__restrict to, size_t calls)
{
	auto *__restrict own = static_cast<generator *>(source->state);

	for (size_t i = 0; i < calls; i++) {
		if (shared)
			own->lock.lock();
		boost::uuids::uuid id = own->next();
		if (shared)
			own->lock.unlock();
		std::memcpy(to + i * sizeof(id), &id, sizeof(id));
	}
	return calls;
}

/* Writes each ID as a C string, as uuid7_format() does. */
__attribute__((flatten)) static long
boost_text_run(source *source, uint8_t *__restrict to, size_t calls)
{
	auto *__restrict own = static_cast<generator *>(source->state);
	char *text = reinterpret_cast<char *>(to);

	for (size_t i = 0; i < calls; i++, text += UUID7_SIZE_TEXT)
		*boost::uuids::to_chars(own->next(), text) = '\0';
	return calls;
}
#endif

/* Makes no ID, so the time that the stopwatch shows for it is its own error. */
static long nothing_run(source *, uint8_t *to, size_t calls)
{
	for (size_t i = 0; i < calls; i++)
		static_cast<volatile uint8_t *>(to)[i] = 0;
	return calls;
}

static const uint64_t PAST_MS = 1600000000000;

static long at_run(source *source, uint8_t *to, size_t calls)
{
	auto *ids = reinterpret_cast<uuid7_t *>(to);
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++, ids += source->batch)
		err = uuid7_at(PAST_MS, ids, source->batch);
	return err ? err : static_cast<long>(calls * source->batch);
}

/* Gives keys to old rows in the order of their times, no two of them equal. */
static long backfill_us_run(source *, uint8_t *to, size_t calls)
{
	static thread_local uint64_t unix_us = PAST_MS * 1000;
	auto *ids = reinterpret_cast<uuid7_t *>(to);
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++)
		err = uuid7_backfill_us(unix_us += 37,
					i ? &ids[i - 1] : nullptr, &ids[i]);
	return err ? err : static_cast<long>(calls);
}

/* The IDs to encrypt are made beforehand, and used in rotation. */
static const size_t PLAIN_IDS = 256;

static int encrypt_open(source *source)
{
	auto *ids = new uuid7_t[PLAIN_IDS];

	source->state = ids;
	return uuid7_fill(ids, PLAIN_IDS);
}

static long encrypt_run(source *source, uint8_t *to, size_t calls)
{
	static const uuid7_key key = { { 3, 1, 4, 1, 5, 9, 2, 6 } };
	auto *ids = static_cast<const uuid7_t *>(source->state);
	auto *public_ids = reinterpret_cast<uuid7_t *>(to);
	int err = 0;

	for (size_t i = 0; i < calls && !err; i++)
		err = uuid7_encrypt(&key, &ids[i % PLAIN_IDS], &public_ids[i]);
	return err ? err : static_cast<long>(calls);
}

const path extra_paths[] = {
	{ "nothing", "no IDs", FORMATS_RAW, ORDER_NONE, 0, nullptr,
	  nothing_run },
	{ "at", "uuid7_at()", FORMATS_RAW, ORDER_NONE, PATH_BATCHES, nullptr,
	  at_run },
	{ "backfill-us", "uuid7_backfill_us()", FORMATS_RAW, ORDER_CALLER, 0,
	  nullptr, backfill_us_run },
	{ "encrypt", "uuid7_encrypt()", FORMATS_RAW, ORDER_NONE, 0,
	  encrypt_open, encrypt_run },
#ifdef BOOST_VERSION
	{ "boost", "Boost.UUID's time_generator_v7, one a thread", FORMATS_RAW,
	  ORDER_NONE, 0, boost_open<false>, boost_run<false> },
	{ "boost-text", "the same, and its to_chars()", 1U << UUID7_FORMAT_TEXT,
	  ORDER_NONE, 0, boost_open<false>, boost_text_run },
	{ "boost-mutex", "the same, one a process, behind a mutex", FORMATS_RAW,
	  ORDER_NONE, 0, boost_open<true>, boost_run<true> },
#endif
	{},
};
