// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the library must not take for granted about its process: that a fork
 * wipes memory or stays out of a call, or that a lone thread is alone. This
 * program defines madvise() and clock_gettime() in place of libc's.
 */
#include <dlfcn.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "../support/library.h"

#define FORK_IDS 4000

/* Emulated, so that a fork or a system call takes many times as long. */
static bool slow_system(void)
{
	return in_guest() || getenv("UUID7_EMULATED");
}

static enum {
	WIPE_WORKS,
	WIPE_REFUSED,
	WIPE_PRETENDED
} wipe;

int madvise(void *addr, size_t len, int advice)
{
	if (wipe == WIPE_PRETENDED)
		return 0;
	if (wipe == WIPE_WORKS || advice != MADV_WIPEONFORK)
		return syscall(SYS_madvise, addr, len, advice);
	errno = EINVAL;
	return -1;
}

static void check_fork(struct uuid7_stream *stream)
{
	uuid7_t *ids = map_shared(2 * FORK_IDS * sizeof(*ids));
	uuid7_t last = draw(stream, NIL, 100);
	pid_t child = fork();

	for (int i = 0; i < FORK_IDS; i++) {
		last = draw(stream, last, 1);
		ids[child ? i : FORK_IDS + i] = last;
	}
	if (!child)
		_exit(0);
	require(!reap(child));
	require(count_shared_bits(ids, ids + FORK_IDS, FORK_IDS) < 2);
}

/* Keeps the fallback on one key and one mask. */
static bool clock_stopped;

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static typeof(clock_gettime) *real;

	if (!real)
		real = dlsym(RTLD_NEXT, __func__);
	*tp = (struct timespec){ .tv_sec = 1700000000 };
	return clock_stopped ? 0 : real(clock_id, tp);
}

static void check_forks(void)
{
	clock_stopped = !module_loaded() && !standin_holds_lock;
	if (wipe == WIPE_WORKS)
		enter_window();
	check_fork(NULL);
	check_fork(open_stream(0));
}

TEST(forks_stay_apart)
{
	reload_module(LONG_HOLD);
	check_forks();
}

TEST(forks_stay_apart_where_the_wipe_is_refused)
{
	wipe = WIPE_REFUSED;
	check_forks();
}

TEST(forks_stay_apart_where_the_wipe_is_only_pretended)
{
	wipe = WIPE_PRETENDED;
	check_forks();
}

static int clone_ids;

static int draw_into(void *ids)
{
	for (int i = 0; i < clone_ids; i++)
		if (uuid7_next((uuid7_t *)ids + i))
			return 1;
	return 0;
}

/* libc takes these tasks for one thread, and they share its thread pointer. */
TEST(tasks_that_share_memory_get_different_ids)
{
	const size_t stack_size = 256 << 10;
	char *stack = map_shared(stack_size);
	struct order_checker *checker = checker_new();
	struct call calls[] = { call_begin(checker, 0, HOST_ORDER),
				call_begin(checker, 1, HOST_ORDER) };
	uuid7_t *ids;
	pid_t task;

	clone_ids = slow_system() ? 20000 : 500000;
	ids = map_shared(2 * clone_ids * sizeof(*ids));
	reload_module("");
	next();
	task = clone(draw_into, stack + stack_size, CLONE_VM | SIGCHLD, ids);
	ASSERT_EQ(0, draw_into(ids + clone_ids));
	ASSERT_EQ(0, reap(task));
	for (int i = 0; i < 2; i++)
		call_end(&calls[i], UUID7_FORMAT_RAW, ids + i * clone_ids,
			 clone_ids);
	EXPECT_EQ(2 * clone_ids, checker_audit(checker));
}

static volatile sig_atomic_t is_child, forks_left, call_in_child;

static __handler void fork_in_handler(int signal __attribute__((unused)))
{
	static struct itimerval soon;
	int saved = errno;
	pid_t child;

	if (standin_holds_lock && standin_holds_lock())
		goto again;
	child = fork();
	if (!child) {
		is_child = true;
		if (call_in_child)
			warm(NULL);
		goto out;
	}
	require(!reap(child));
	if (!--forks_left)
		goto out;
again:
	soon.it_value.tv_usec = 100 + forks_left % 64;
	setitimer(ITIMER_REAL, &soon, NULL);
out:
	errno = saved;
}

/* Random bits are zero once in 2^40, and a wiped pool's are. */
static uuid7_t check_good(uuid7_t last, const uuid7_t *ids, size_t count)
{
	for (size_t i = 0; i < count; last = ids[i++]) {
		require(uuid7_id_is_v7(ids[i].bytes) && before(last, ids[i]));
		require(uuid7_load_be64(ids[i].bytes + 8) & UUID7_RANDOM_MASK);
	}
	return last;
}

/* Each child finishes the call that it was born in, and makes a few more. */
static void check_forks_inside(size_t fill, bool nested)
{
	const struct itimerval soon = { .it_value.tv_usec = 100 };
	uuid7_t last = warm(NULL), ids[300];
	int more = 200;

	forks_left = slow_system() ? 20 : 400;
	call_in_child = nested;
	enter_window();
	handle_signal(SIGALRM, fork_in_handler);
	setitimer(ITIMER_REAL, &soon, NULL);
	while (is_child ? more-- : forks_left > 0) {
		require(!(fill ? uuid7_fill(ids, fill) : uuid7_next(ids)));
		last = check_good(last, ids, fill ? fill : 1);
		if (is_child && fill)
			more /= 2;
	}
	if (is_child)
		_exit(0);
	signal(SIGALRM, SIG_IGN);
}

TEST(a_handler_forks_inside_next)
{
	check_forks_inside(0, false);
}

TEST(a_handler_forks_inside_next_and_the_child_calls_in_it)
{
	check_forks_inside(0, true);
}

TEST(a_handler_forks_inside_fill)
{
	check_forks_inside(300, false);
}

/* Returns false if the limit cannot be made to count, as for root's own user. */
static bool lock_all_with_little_to_spare(void)
{
	const struct rlimit little = { 16 << 10, 16 << 10 };

	if (setrlimit(RLIMIT_MEMLOCK, &little) || (!geteuid() && setuid(65534)))
		return false;
	return !mlockall(MCL_FUTURE) &&
	       mmap(NULL, 64 << 10, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0) == MAP_FAILED;
}

TEST(ids_need_little_locked_memory_and_a_stream_says_so)
{
	struct uuid7_stream *stream;
	int err = 0;

	free(malloc(1));
	NEED(lock_all_with_little_to_spare(), "a limit on locked memory");
	draw(NULL, fill_one(), 20000);
	for (int i = 0; i < 100 && !err; i++)
		err = uuid7_stream_open(&stream, UUID7_STREAM_NO_URING);
	EXPECT_EQ(-EAGAIN, err);
	EXPECT_NE(NULL, strstr(uuid7_strerror(err), "ulimit -l"));
}

TEST_HARNESS_MAIN
