// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests a fully static program, which uses no stream and needs no liburing.
 */
#include <sys/auxv.h>

#include "../harness/library.h"

/* draw_early() sets this before any constructor of the library could run. */
static uuid7_t early;

static __attribute__((constructor(101))) void draw_early(void)
{
	early = next();
}

TEST(works_from_the_first_constructor_on)
{
	char text[UUID7_SIZE_ULID];
	uuid7_t last, parsed;
	unsigned int backend;

	ASSERT_EQ(0, getauxval(AT_BASE));
	last = draw(NULL, early, 10000);
	EXPECT_EQ(0, uuid7_backend(&backend, NULL));
	EXPECT_EQ(module_loaded(), backend == UUID7_BACKEND_DEVICE);
	EXPECT_EQ(0,
		  uuid7_format(&last, UUID7_FORMAT_ULID, text, sizeof(text)));
	EXPECT_EQ(0, uuid7_parse(text, strlen(text), &parsed));
	EXPECT_EQ(0, memcmp(&last, &parsed, sizeof(last)));
}

TEST_HARNESS_MAIN
