// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seeded random mix of every operation, to find races that no other test names.
 *
 * Three kinds of process run at once:
 * - The callers of a load check order and uniqueness, for requests and for the
 *   IDs and fills that they make in windows.
 * - "Meddlers" make any call with any arguments, on a few files that they all
 *   share. They check only that each errno is one that the interface names.
 * - The test itself acts as the administrator: it sets floors, resets the module,
 *   steps the clock, changes the grant and takes CPUs offline.
 *
 * Setting UUID7_SEED repeats each process's choices, but not their timing.
 */
#include <poll.h>
#include <signal.h>
#include <sys/uio.h>

#include "../harness/faults.h"
#ifndef WITHOUT_LIBURING
#include "../harness/ring.h"
#endif

#define MEDDLERS 3
#define FILES	 5
#define BUF_SIZE 200000
#define TERM_MS	 (10 * YEAR / MS)

static int files[FILES], pipe_ends[2];
static uint64_t seed;
static char *buffer;

static uint32_t any(uint32_t limit)
{
	return pick(&seed, limit);
}

static size_t any_length(void)
{
	static const uint32_t limits[] = { 8, 40, 40, 300, 5000, BUF_SIZE };

	return any(limits[any(ARRAY_SIZE(limits))]);
}

/* An address, often so near the end of the buffer that a request faults. */
static char *any_address(void)
{
	return any(3) ? buffer + any(64) : buffer + BUF_SIZE - any_length();
}

static int open_any(int nth)
{
	static const char *const paths[] = { DEV_SNOWFLAKE, DEV_UUID7,
					     DEV_ULID };

	return open_device(paths[nth % 3], O_RDONLY);
}

static long do_read(int fd)
{
	return result(read(fd, any_address(), any_length()));
}

static long do_readv(int fd)
{
	struct iovec vec[4];

	for (size_t i = 0; i < ARRAY_SIZE(vec); i++)
		vec[i] = (struct iovec){ any_address(), any_length() };
	return result(preadv2(fd, vec, 1 + any(4), -1, any(2) * RWF_NOWAIT));
}

static long do_fill(int fd)
{
	return fill(fd, any_address(), any_length() / 16, any(FORMATS + 1),
		    any(9));
}

static long do_set_mode(int fd)
{
	return set_mode(fd, any(FORMATS + 1), any(2) * any(9));
}

static long do_info(int fd)
{
	return result(ioctl(fd, UUID7_IOC_INFO, any_address()));
}

static long do_window(int fd)
{
	struct uuid7_writer given = { .reserved = !any(8) };
	/* Seldom ask for a writer, or none would be left for the load. */
	int ret = ask_window(fd, any(8) ? 0 : any(3), &given);

	return ret == -EOPNOTSUPP || ret == -EBUSY ? 0 : ret;
}

static long do_poll(int fd)
{
	return result(poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, any(2)));
}

static long do_splice(int fd)
{
	long len =
		result(splice(fd, NULL, pipe_ends[1], NULL, any_length(), 0));

	require(len <= 0 || read(pipe_ends[0], buffer, BUF_SIZE) == len);
	return len;
}

static long do_mmap(int fd)
{
	const struct uuid7_status_page *page = mmap(
		NULL, 1, PROT_READ, any(2) ? MAP_SHARED : MAP_PRIVATE, fd, 0);

	if (page == MAP_FAILED)
		return errno == ENODEV ? 0 : -errno;
	require(status_word(&page->turn));
	return result(munmap((void *)page, 1));
}

static long do_set_nonblocking(int fd)
{
	return result(fcntl(fd, F_SETFL, any(2) * O_NONBLOCK));
}

/* Closes a file in whatever state another call has left it. */
static long do_open_and_close(int fd)
{
	long ret;

	fd = open_any(any(3));
	do_set_nonblocking(fd);
	ret = any(2) ? do_read(fd) : do_poll(fd);
	close(fd);
	return ret;
}

#ifndef WITHOUT_LIBURING
static long do_ring_read(int fd)
{
	static struct io_uring ring;

	if (!ring.ring_fd)
		require(!io_uring_queue_init(2, &ring, 0));
	ring_submit_read(&ring, fd, any_address(), any_length(), 0);
	return ring_reap(&ring);
}
#endif

static long (*const operations[])(int fd) = {
	do_read,      do_read, do_readv,	   do_fill,
	do_fill,      do_info, do_set_mode,	   do_poll,
	do_splice,    do_mmap, do_set_nonblocking, do_open_and_close,
	do_window,
#ifndef WITHOUT_LIBURING
	do_ring_read,
#endif
};

/* The main loop of a meddler, which counts its calls in @calls. */
static void meddle(atomic_long *calls)
{
	require(!pipe(pipe_ends));
	for (;; ++*calls) {
		int operation = any(ARRAY_SIZE(operations));
		long ret = operations[operation](files[any(FILES)]);

		if (ret < 0 && ret != -EFAULT && ret != -EINVAL &&
		    ret != -EINTR && ret != -EAGAIN && ret != -EKEYEXPIRED)
			die("operation %d failed: %s", operation,
			    strerror(-ret));
		if (!any(16))
			pin(any(cpu_count()));
		if (!any(8))
			sleep_ns(50 * US);
	}
}

/* Renews the Snowflake grant, lets it run out, or changes its node. */
static void change_grant(void)
{
	struct uuid7_info info = get_info();
	struct uuid7_grant grant = info.grant;

	grant.flags = UUID7_GRANT_FORCE;
	grant.node = any(4) ? grant.node : any(1024);
	grant.from_ms = any(2) * (info.snowflake_ms + any(3));
	grant.until_ms = info.snowflake_ms + 3 + (any(4) ? TERM_MS : any(3));
	require(!give_grant(grant));
	if (any(2)) {
		grant.from_ms = grant.until_ms;
		grant.until_ms += TERM_MS;
		require(!give_grant(grant));
	}
}

static void administer_once(struct load *load, const pid_t *meddlers)
{
	static const int64_t steps[] = { US, MS, SEC, HOUR };
	int64_t step = steps[any(ARRAY_SIZE(steps))] * (1 + any(5));
	struct id floor = id_at(wall_ns() + step);

	switch (any(8)) {
	case 0:
		require(!set_floor(floor));
		checker_set_floor(load->checker, floor);
		break;
	case 1:
		reset_under(load);
		break;
	case 2:
		step_clock(any(2) ? step : -step);
		break;
	case 3:
		change_grant();
		break;
	case 4:
		require(counter("uuid7/ids") && counter("snowflake/ids"));
		break;
	case 5:
		if (cpu_count() > 1 && !any(8))
			set_online(1 + any(cpu_count() - 1), any(2));
		break;
	default:
		require(!kill(meddlers[any(MEDDLERS)], SIGUSR1));
	}
}

FIXTURE_LOADED_WITH(mix, DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(mix, quick, 25);
VARIANT(mix, slow, 400);

TEST_F(mix, breaks_no_promise)
{
	uint64_t first_seed = strtoull(getenv("UUID7_SEED") ?: "1", NULL, 0);
	struct load *load = load_start(LOAD_ALL | LOAD_MAY_EXPIRE);
	atomic_long *calls = map_shared(MEDDLERS * sizeof(*calls));
	pid_t meddlers[MEDDLERS];

	TH_LOG("UUID7_SEED=%ju", (uintmax_t)first_seed);
	buffer = map_before_edge(BUF_SIZE, PROT_NONE);
	catch_signal(SIGUSR1);
	for (int i = 0; i < FILES; i++)
		files[i] = open_any(i);
	for (int i = 0; i < MEDDLERS; i++) {
		seed = first_seed * 16 + i;
		meddlers[i] = spawn();
		if (!meddlers[i])
			meddle(&calls[i]);
	}
	seed = first_seed * 16 + MEDDLERS;
	for (int round = 1; round <= variant->rounds; round++) {
		administer_once(load, meddlers);
		load_run(load, 1);
		/* This times out if a meddler has died or hangs. */
		for (int i = 0; i < MEDDLERS; i++)
			await(calls[i] >= 10L * round);
	}
	for (int i = 0; i < MEDDLERS; i++) {
		long seen = calls[i];

		await(calls[i] > seen);
		end_child(meddlers[i]);
	}
	TH_LOG("%ld meddling calls, %ju IDs checked",
	       calls[0] + calls[1] + calls[2], (uintmax_t)load_stop(load));
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
