// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The paths that "make bench" adds to uuid7-bench. Boost is at its best: it is
 * inlined into the loop, on cache lines of its own, and known not to alias the
 * output.
 */
#include <cstring>
#include <mutex>

extern "C" {
#include "../path.h"
}

#if __has_include(<boost/uuid/time_generator_v7.hpp>)
#include <boost/uuid/time_generator_v7.hpp>
#include <boost/version.hpp>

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
#endif

/* What the timer shows for this is its own error. */
static long nothing_run(source *, uint8_t *to, size_t calls)
{
	for (size_t i = 0; i < calls; i++)
		static_cast<volatile uint8_t *>(to)[i] = 0;
	return calls;
}

const path extra_paths[] = {
	{ "nothing", "no IDs", FORMATS_RAW, ORDER_NONE, 0, nullptr,
	  nothing_run },
#ifdef BOOST_VERSION
	{ "boost", "Boost.UUID's time_generator_v7, one a thread", FORMATS_RAW,
	  ORDER_NONE, 0, boost_open<false>, boost_run<false> },
	{ "boost-mutex", "the same, one a process, behind a mutex", FORMATS_RAW,
	  ORDER_NONE, 0, boost_open<true>, boost_run<true> },
#endif
	{},
};
