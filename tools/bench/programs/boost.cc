// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Boost at its best: a generator for each thread, with no lock, inlined into
 * the loop, on cache lines of its own, and known not to alias the output.
 */
#include "boost.h"

#if __has_include(<boost/uuid/time_generator_v7.hpp>)
#include <cstring>

#include <boost/uuid/time_generator_v7.hpp>
#include <boost/uuid/uuid_io.hpp>

struct alignas(128) generator : boost::uuids::time_generator_v7 {
};

void *boost_new(void)
{
	return new generator;
}

__attribute__((flatten)) void
boost_generate(void *__restrict state, uint8_t *__restrict to, size_t count)
{
	generator &next = *static_cast<generator *>(state);

	for (size_t i = 0; i < count; i++) {
		boost::uuids::uuid id = next();

		std::memcpy(to + i * sizeof(id), &id, sizeof(id));
	}
}

__attribute__((flatten)) void boost_generate_text(void *state, uint8_t *to,
						  char *text)
{
	boost::uuids::uuid id = (*static_cast<generator *>(state))();

	std::memcpy(to, &id, sizeof(id));
	boost::uuids::to_chars(id, text, text + 36);
}

void boost_delete(void *state)
{
	delete static_cast<generator *>(state);
}
#else
void *boost_new(void)
{
	return nullptr;
}

void boost_generate(void *, uint8_t *, size_t)
{
}

void boost_generate_text(void *, uint8_t *, char *)
{
}

void boost_delete(void *)
{
}
#endif
