// SPDX-License-Identifier: GPL-2.0-only
/* Plug-ins that each link libuuid7.a. They lie beside this program. */
#include <dlfcn.h>

#include "../support/library.h"

struct plugin {
	void *handle;
	typeof(uuid7_next) *next;
};

static struct plugin load(const char *name)
{
	struct plugin plugin = { .handle = dlopen(name, RTLD_NOW) };

	require(plugin.handle);
	plugin.next = dlsym(plugin.handle, "plugin_next");
	return plugin;
}

static uuid7_t draw_from(struct plugin plugin, uuid7_t last, int count)
{
	while (count--) {
		uuid7_t id;

		require(!plugin.next(&id) && before(last, id));
		last = id;
	}
	return last;
}

TEST(two_copies_keep_one_order)
{
	struct plugin plugins[] = { load("plugin1.so"), load("plugin2.so") };
	uuid7_t last = { 0 };

	ASSERT_NE(plugins[0].next, plugins[1].next);
	for (int turn = 0; turn < 4000; turn++)
		last = draw_from(plugins[turn % 2], last,
				 turn % 100 ? 1 : turn / 10);
}

static uuid7_t visit(uuid7_t last)
{
	struct plugin plugin = load("plugin1.so");

	last = draw_from(plugin, last, 50);
	require(!dlclose(plugin.handle));
	require(!dlopen("plugin1.so", RTLD_NOW | RTLD_NOLOAD));
	return last;
}

TEST(unloading_leaks_nothing)
{
	int descriptors = count_descriptors();
	uuid7_t last = visit(visit(NIL));
	uint64_t pages = get_number("/proc/self/statm", "");

	for (int i = 0; i < 20; i++)
		last = visit(last);
	EXPECT_EQ(descriptors, count_descriptors());
	EXPECT_EQ(pages, get_number("/proc/self/statm", ""));
}

TEST(unloading_spares_a_number_that_the_program_has_reused)
{
	struct plugin plugin;
	int fd;

	NEED_MODULE();
	close_from(STDERR_FILENO + 1);
	plugin = load("plugin1.so");
	draw_from(plugin, NIL, 1);
	close_from(STDERR_FILENO + 1);
	ASSERT_LE(0, open("/dev/snowflake", O_RDONLY));
	fd = open("/dev/uuid7", O_RDONLY);
	dlclose(plugin.handle);
	EXPECT_EQ(0, fcntl(fd - 1, F_GETFD));
	EXPECT_EQ(0, fcntl(fd, F_GETFD));
}

TEST_HARNESS_MAIN
