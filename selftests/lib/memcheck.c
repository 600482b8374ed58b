// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the library under valgrind's memcheck, which reports each branch,
 * address or output that depends on undefined bits. Each test starts itself
 * again under valgrind.
 */
#include <valgrind/memcheck.h>

#include "../harness/library.h"

/* Returns true under valgrind. Otherwise it runs this test there, and checks that. */
static bool under_valgrind(struct __test_metadata *_metadata)
{
	static const char *const valgrind[] = { "valgrind", "-q",
						"--error-exitcode=9", NULL };

	if (RUNNING_ON_VALGRIND)
		return true;
	EXPECT_EQ(0, run_test_afresh(_metadata->name, valgrind));
	return false;
}

/* Memory from malloc() is undefined until valgrind sees a write to it. */
TEST(ids_count_as_initialised)
{
	const size_t many = 3000;
	uuid7_t *ids;

	if (!under_valgrind(_metadata))
		return;
	ids = malloc((many + 2) * sizeof(*ids));
	ASSERT_EQ(0, uuid7_next(&ids[0]));
	ASSERT_EQ(0, uuid7_fill(&ids[1], many));
	ASSERT_EQ(0, module_loaded() ?
			     uuid7_snowflake((void *)&ids[many + 1], 2, -1) :
			     uuid7_at(1, &ids[many + 1], 1));
	EXPECT_EQ(0, VALGRIND_CHECK_MEM_IS_DEFINED(ids,
						   (many + 2) * sizeof(*ids)));
}

/*
 * We mark the secrets as undefined, so valgrind reports any branch on them. The
 * library does branch on whether all of a key's bytes are equal. So two bytes
 * that differ stay defined, which is enough to decide that branch.
 */
TEST(no_branch_or_address_depends_on_a_key_or_an_id)
{
	const uint8_t free_bits[16] = { 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
					0x0f, 0xff, 0x3f, 0xff, 0xff, 0xff,
					0xff, 0xff, 0xff, 0xff };
	uuid7_t id;

	if (!under_valgrind(_metadata))
		return;
	ASSERT_EQ(0, uuid7_at(1, &id, 1));
	for (int known = 1; known < 16; known++) {
		struct uuid7_key key = { .bytes = { 1 } };

		VALGRIND_MAKE_MEM_UNDEFINED(&key, sizeof(key));
		VALGRIND_MAKE_MEM_DEFINED(&key.bytes[0], 1);
		VALGRIND_MAKE_MEM_DEFINED(&key.bytes[known], 1);
		ASSERT_EQ(1, VALGRIND_SET_VBITS(&id, free_bits, sizeof(id)));
		ASSERT_EQ(0, uuid7_encrypt(&key, &id, &id));
		ASSERT_EQ(0, uuid7_decrypt(&key, &id, &id));
	}
	EXPECT_EQ(0, VALGRIND_COUNT_ERRORS);
}

TEST_HARNESS_MAIN
