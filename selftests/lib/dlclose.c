// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests loading and unloading the library with dlopen(): libuuid7.so itself, and
 * two plug-ins that each contain libuuid7.a and lie beside this program. The
 * program is not linked with the library.
 */
#include <dlfcn.h>

#include "../harness/library.h"

#define SHARED_LIBRARY "libuuid7.so.1"

/* A loaded copy of the library. */
struct copy {
	void *handle;
	typeof(uuid7_next) *next;
	typeof(uuid7_fill) *fill;
};

static struct copy open_copy(const char *name)
{
	bool shared = !strcmp(name, SHARED_LIBRARY);
	struct copy copy = { .handle = dlopen(name, RTLD_NOW) };

	require(copy.handle);
	copy.next = dlsym(copy.handle, shared ? "uuid7_next" : "plugin_next");
	copy.fill = dlsym(copy.handle, shared ? "uuid7_fill" : "plugin_fill");
	return copy;
}

static bool is_loaded(const char *name)
{
	void *handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD);

	return handle && !dlclose(handle);
}

/* Makes @calls calls, some of them fills, whose IDs must rise from @last. */
static uuid7_t draw_from(struct copy copy, uuid7_t last, int calls)
{
	static uuid7_t ids[PICKED_FILL_MAX];
	static uint64_t seed = 1;

	while (calls--) {
		size_t count = pick(&seed, 8) ? 1 : pick_fill_size(&seed);

		require(!(count > 1 ? copy.fill(ids, count) : copy.next(ids)));
		last = rising(last, ids, count);
	}
	return last;
}

TEST(two_copies_keep_one_order)
{
	struct copy copies[] = { open_copy("plugin1.so"),
				 open_copy("plugin2.so") };
	uuid7_t last = NIL;

	ASSERT_NE(copies[0].next, copies[1].next);
	for (int turn = 0; turn < 4000; turn++)
		last = draw_from(copies[turn % 2], last,
				 turn % 100 ? 1 : turn / 10);
}

/* Opens a copy, draws IDs that must rise from @last, and closes it. */
static uuid7_t visit(const char *name, uuid7_t last)
{
	struct copy copy = open_copy(name);

	last = draw_from(copy, last, 50);
	require(!dlclose(copy.handle));
	return last;
}

/* Dies if visiting @name again and again uses up descriptors or memory. */
static void check_visits(const char *name, uuid7_t last)
{
	int descriptors = count_descriptors();
	int64_t pages;

	last = visit(name, visit(name, last));
	pages = get_number("/proc/self/statm", "");
	for (int i = 0; i < 20; i++)
		last = visit(name, last);
	require(count_descriptors() == descriptors);
	require(get_number("/proc/self/statm", "") == pages);
}

/* It is linked with -z nodelete, so that the fallback's order outlives dlclose(). */
TEST(the_shared_library_stays_loaded_and_leaks_nothing)
{
	uuid7_t last;

	ASSERT_FALSE(is_loaded(SHARED_LIBRARY));
	last = visit(SHARED_LIBRARY, NIL);
	ASSERT_TRUE(is_loaded(SHARED_LIBRARY));
	check_visits(SHARED_LIBRARY, last);
}

TEST(unloading_leaks_nothing)
{
	check_visits("plugin1.so", NIL);
	EXPECT_FALSE(is_loaded("plugin1.so"));
}

static void *visit_plugin(void *last)
{
	*(uuid7_t *)last = visit("plugin1.so", *(uuid7_t *)last);
	return NULL;
}

/*
 * If the library left a thread destructor or a fork handler behind, the end of
 * the thread or the fork would jump into code that is no longer mapped.
 */
TEST(threads_end_and_forks_work_after_unloading)
{
	uuid7_t last = NIL;
	pid_t child;

	pthread_join(start_thread(visit_plugin, &last), NULL);
	ASSERT_FALSE(is_loaded("plugin1.so"));
	child = fork();
	if (!child)
		_exit(visit_plugin(&last) != NULL);
	EXPECT_EQ(0, reap(child));
}

TEST(unloading_spares_a_number_that_the_program_has_reused)
{
	struct copy plugin;
	int fd;

	NEED_MODULE();
	close_from(STDERR_FILENO + 1);
	plugin = open_copy("plugin1.so");
	draw_from(plugin, NIL, 1);
	close_from(STDERR_FILENO + 1);
	ASSERT_LE(0, open("/dev/snowflake", O_RDONLY));
	fd = open("/dev/uuid7", O_RDONLY);
	dlclose(plugin.handle);
	EXPECT_EQ(0, fcntl(fd - 1, F_GETFD));
	EXPECT_EQ(0, fcntl(fd, F_GETFD));
}

TEST_HARNESS_MAIN
