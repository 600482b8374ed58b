// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests buffers that change while the module writes to them: a page fault
 * blocks for as long as the caller likes, or a page is unmapped. No other
 * caller may be affected.
 */
#include <linux/userfaultfd.h>
#include <sys/syscall.h>

#include "../harness/faults.h"

#define PAGES 4

/* A request whose buffer runs into a page that is not there yet. */
struct victim {
	int fd, format;
	bool by_fill;
	char *buf;
	size_t len;
	long result;
};

FIXTURE_LOADED_WITH(blocking, DEFAULT_PARAMETERS)
{
	int format;
	bool by_fill;
	size_t len;
};

VARIANT(blocking, fill, UUID7_FORMAT_TEXT, true, 100 * 37);
VARIANT(blocking, read, UUID7_FORMAT_ULID, false, 100 * 27);
VARIANT(blocking, carry, UUID7_FORMAT_TEXT, false, 36);
VARIANT(blocking, snowflake, UUID7_FORMAT_U64, true, 100 * 8);

static void *ask(void *arg)
{
	struct victim *v = arg;
	long size = record_size(v->format);

	v->result = v->by_fill ?
			    fill(v->fd, v->buf, v->len / size, v->format, 0) *
				    size :
			    read(v->fd, v->buf, v->len);
	return NULL;
}

/* Returns a descriptor that makes faults on @page wait until it is closed. */
static int trap_page(char *page)
{
	int trap = syscall(SYS_userfaultfd, O_CLOEXEC);
	struct uffdio_api api = { .api = UFFD_API };
	struct uffdio_register range = {
		.range = { (uintptr_t)page, getpagesize() },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	require(trap >= 0 && !ioctl(trap, UFFDIO_API, &api));
	require(!ioctl(trap, UFFDIO_REGISTER, &range));
	return trap;
}

static char *map_pages(void)
{
	char *pages = mmap(NULL, PAGES * getpagesize(), PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(pages != MAP_FAILED);
	return pages;
}

TEST_F(blocking, page_holds_up_nobody_else)
{
	struct load *load = load_start(LOAD_ALL);
	char *page = map_pages() + getpagesize(), record[RECORD_MAX];
	struct victim victim = {
		.fd = open_format(variant->format, 0),
		.format = variant->format,
		.by_fill = variant->by_fill,
		.buf = page - 5,
		.len = variant->len,
	};
	int trap = trap_page(page);
	struct uffd_msg fault;
	pthread_t thread;

	ASSERT_EQ(0, pthread_create(&thread, NULL, ask, &victim));
	ASSERT_EQ(sizeof(fault), read(trap, &fault, sizeof(fault)));

	/* The blocked request must hold no lock that these calls need. */
	for (int i = 0; i < cpu_count(); i++) {
		pin(i);
		ASSERT_EQ(1, fill(victim.fd, record, 1, victim.format, 0));
	}
	EXPECT_EQ(0, set_floor(id_at(wall_ns())));
	EXPECT_EQ(0, give_grant(plain_grant(twitter, 1)));
	reset_under(load);
	load_run(load, 10);

	close(trap);
	ASSERT_EQ(0, pthread_join(thread, NULL));
	if (victim.len < record_size(victim.format))
		victim.result += read(victim.fd, victim.buf + victim.len, 100);
	check_rising(victim.format, victim.buf, victim.result, &(struct id){});
	load_stop(load);
}

FIXTURE_LOADED_WITH(vanishing, DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(vanishing, quick, 10);
VARIANT(vanishing, slow, 200);

struct saboteur {
	int memory;
	char *pages;
	atomic_bool stop;
};

/*
 * Unmaps or write-protects a random page and restores it, until told to stop.
 */
static void *sabotage(void *arg)
{
	struct saboteur *s = arg;
	long size = getpagesize();

	for (uint64_t seed = 1; !s->stop; sleep_ns(20 * US)) {
		long offset = pick(&seed, PAGES) * size;
		char *page = s->pages + offset;

		require(!(pick(&seed, 2) ? munmap(page, size) :
					   mprotect(page, size, PROT_READ)));
		sleep_ns(20 * US);
		require(mmap(page, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_FIXED, s->memory,
			     offset) == page);
	}
	return NULL;
}

TEST_F(vanishing, pages_leave_whole_ids)
{
	const long len = PAGES * getpagesize(), want = len / UUID7_SIZE_TEXT;
	struct saboteur saboteur = { .memory = memfd_create("pages", 0) };
	struct load *load = load_start(LOAD_ALL);
	int fd = open_device(DEV_UUID7, O_RDONLY);
	int64_t since = mono_ns();
	pthread_t thread;
	char *view;

	/* We read the IDs through a second mapping, which is left alone. */
	ASSERT_EQ(0, ftruncate(saboteur.memory, len));
	view = mmap(NULL, len, PROT_READ, MAP_SHARED, saboteur.memory, 0);
	saboteur.pages = mmap(NULL, len, PROT_READ | PROT_WRITE, MAP_SHARED,
			      saboteur.memory, 0);
	ASSERT_EQ(0, pthread_create(&thread, NULL, sabotage, &saboteur));
	for (int cut = 0; cut < variant->rounds; sleep_ns(20 * US)) {
		struct call call = call_begin(load->checker, LOAD_MAX,
					      HOST_ORDER);
		long count = fill(fd, saboteur.pages, want, UUID7_FORMAT_TEXT,
				  0);

		ASSERT_LT(mono_ns() - since, PATIENCE);
		if (count == -EFAULT)
			continue;
		call_end(&call, UUID7_FORMAT_TEXT, view, count);
		if (count < want) {
			cut++;
			since = mono_ns();
		}
	}
	saboteur.stop = true;
	ASSERT_EQ(0, pthread_join(thread, NULL));
	load_stop(load);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
