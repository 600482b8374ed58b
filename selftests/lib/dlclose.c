// SPDX-License-Identifier: GPL-2.0-only
/* The library as a plug-in. This program is not linked against it. */
#include <dlfcn.h>

#include "../support/library.h"

/* Loads the library, draws some IDs, and unloads it. */
static void *visit(void *last)
{
	void *library = dlopen("libuuid7.so.1", RTLD_LAZY);
	typeof(uuid7_next) *call;
	uuid7_t id;

	require(library);
	call = dlsym(library, "uuid7_next");
	for (int i = 0; i < 100; i++) {
		require(!call(&id) && before(*(uuid7_t *)last, id));
		*(uuid7_t *)last = id;
	}
	require(!dlclose(library));
	return NULL;
}

TEST(leaks_nothing_and_keeps_order)
{
	uint64_t pages, descriptors;
	uuid7_t last = { 0 };

	ASSERT_EQ(NULL, dlopen("libuuid7.so.1", RTLD_LAZY | RTLD_NOLOAD));
	visit(&last);
	descriptors = count_descriptors();
	pages = get_number("/proc/self/statm", "");
	for (int i = 0; i < 10; i++)
		visit(&last);
	EXPECT_EQ(descriptors, count_descriptors());
	EXPECT_EQ(pages, get_number("/proc/self/statm", ""));
}

/* A thread destructor or a fork handler left behind would run here. */
TEST(threads_end_and_forks_work_afterwards)
{
	uuid7_t last = { 0 };
	pid_t child;

	pthread_join(start_thread(visit, &last), NULL);
	child = fork();
	if (!child)
		_exit(visit(&last) != NULL);
	EXPECT_EQ(0, reap(child));
}

TEST_HARNESS_MAIN
