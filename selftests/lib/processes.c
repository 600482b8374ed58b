// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the library across fork() and clone(): a parent and its child must share
 * neither IDs nor random bits, even if the fork comes in the middle of a call or
 * the system does not wipe memory for the child. This program defines madvise(),
 * clock_gettime() and, through hook.h, ioctl() in place of libc's.
 */
#include <dlfcn.h>
#include <sched.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "hook.h"

#define FORK_IDS 4000

/* Under the usual hold, a batch would expire during the fork and hide a fault. */
static __attribute__((constructor)) void lengthen_hold(void)
{
	reload_module(LONG_HOLD);
}

/* Under emulation, a fork or a system call takes many times as long. */
static bool slow_system(void)
{
	return in_guest() || getenv("UUID7_EMULATED");
}

/*
 * gVisor refuses MADV_WIPEONFORK, and qemu-user only pretends to follow it. The
 * library asks when it is loaded, so a test sets this variable and starts afresh.
 */
#define BROKEN_WIPE "UUID7_TEST_BROKEN_WIPE"

static bool wipe_works(void)
{
	return !getenv(BROKEN_WIPE);
}

int madvise(void *addr, size_t len, int advice)
{
	if (!wipe_works() && !strcmp(getenv(BROKEN_WIPE), "pretended"))
		return 0;
	if (wipe_works() || advice != MADV_WIPEONFORK)
		return syscall(SYS_madvise, addr, len, advice);
	errno = EINVAL;
	return -1;
}

/* On a stopped clock, the fallback never replaces its key or its mask. */
static bool clock_stopped;

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	static typeof(clock_gettime) *real;

	if (!real)
		real = dlsym(RTLD_NEXT, __func__);
	*tp = (struct timespec){ .tv_sec = 1700000000 };
	return clock_stopped ? 0 : real(clock_id, tp);
}

/* Stores FORK_IDS that must rise from @last, from @stream or else by calls. */
static void record(struct uuid7_stream *stream, uuid7_t last, uuid7_t *ids)
{
	/* Both sides make the same calls, so that a shared key would show. */
	if (!stream)
		draw_mixed(last, ids, FORK_IDS, 1);
	for (int i = 0; stream && i < FORK_IDS; i++) {
		last = draw(stream, last, 1);
		ids[i] = last;
	}
}

/*
 * Dies if two rising rows of FORK_IDS share an ID or random bits. The module's
 * IDs must differ even without their random bits. The fallback has only those to
 * keep processes apart.
 */
static void check_apart(const uuid7_t *ours, const uuid7_t *theirs)
{
	bool by_module = backend() == UUID7_BACKEND_DEVICE;
	size_t size = sizeof(*ours) - (by_module ? RANDOM_BITS / 8 : 0);

	for (int i = 0, j = 0; i < FORK_IDS && j < FORK_IDS;) {
		int difference = memcmp(&ours[i], &theirs[j], size);

		require(difference);
		i += difference < 0;
		j += difference > 0;
	}
	require(count_shared_bits(ours, theirs, FORK_IDS) < 2);
}

/* Forks with @stream, or else the thread's slot, in use. */
static void check_fork(struct uuid7_stream *stream)
{
	uuid7_t *ours = map_shared(2 * FORK_IDS * sizeof(*ours));
	uuid7_t *theirs = ours + FORK_IDS;
	uuid7_t last = warm(stream);
	pid_t child = fork();

	record(stream, last, child ? ours : theirs);
	if (!child) {
		uuid7_stream_close(stream);
		_exit(0);
	}
	require(!reap(child));
	check_apart(ours, theirs);
	/* The child's closing must not have harmed the parent's stream. */
	draw(stream, ours[FORK_IDS - 1], 10000);
}

static void check_forks(void)
{
	static const unsigned int flags[] = { 0, UUID7_STREAM_SQPOLL,
					      UUID7_STREAM_NO_URING };
	/* Without the wipe there are no batches, so all streams are alike. */
	size_t streams = wipe_works() ? ARRAY_SIZE(flags) : 1;

	clock_stopped = !module_loaded() && !standin_holds_lock;
	if (wipe_works())
		enter_window();
	check_fork(NULL);
	for (size_t i = 0; i < streams; i++) {
		struct uuid7_stream *stream = open_stream(flags[i]);
		unsigned int transport = transport_of(stream, NULL);

		check_fork(stream);
		require(transport_of(stream, NULL) == transport);
		uuid7_stream_close(stream);
	}
}

TEST(forks_stay_apart)
{
	check_forks();
}

static void check_forks_with_wipe(const char *test, const char *how)
{
	if (!wipe_works()) {
		check_forks();
		return;
	}
	setenv(BROKEN_WIPE, how, 1);
	require(!run_test_afresh(test, NULL));
}

TEST(forks_stay_apart_where_the_wipe_is_refused)
{
	check_forks_with_wipe(_metadata->name, "refused");
}

TEST(forks_stay_apart_where_the_wipe_is_only_pretended)
{
	check_forks_with_wipe(_metadata->name, "pretended");
}

TEST(child_has_no_part_in_the_parents_ring)
{
	struct uuid7_stream *stream = open_stream(0);
	int descriptors = count_descriptors();
	pid_t child;

	NEED(module_loaded() &&
		     transport_of(stream, NULL) == UUID7_TRANSPORT_URING,
	     "the module and io_uring");
	ASSERT_TRUE(is_mapped("[io_uring]"));
	child = fork();
	if (!child) {
		require(!is_mapped("[io_uring]"));
		require(transport_of(stream, NULL) == UUID7_TRANSPORT_URING);
		_exit(count_descriptors() != descriptors);
	}
	EXPECT_EQ(0, reap(child));
}

static sem_t paused, resumed;

static void pause_call(void)
{
	sem_post(&paused);
	sem_wait(&resumed);
}

static void *ask_for_a_writer(void *unused)
{
	enter_window();
	return unused;
}

/* The child lacks the thread that has locked a slot, yet must get windows. */
TEST(fork_while_another_thread_gets_a_writer)
{
	pthread_t thread;
	pid_t child;

	NEED(module_loaded() && windows_are_on(),
	     "the module and a fine clock");
	sem_init(&paused, 0, 0);
	sem_init(&resumed, 0, 0);
	on_writer = pause_call;
	thread = start_thread(ask_for_a_writer, NULL);
	sem_wait(&paused);
	child = fork();
	if (!child)
		_exit(!enter_window());
	EXPECT_EQ(0, reap(child));
	sem_post(&resumed);
	pthread_join(thread, NULL);
}

static pid_t forked = -1;

static void fork_now(void)
{
	forked = fork();
}

/* A signal handler could do this. Only the interrupted call's ID may be shared. */
TEST(fork_while_this_thread_gets_a_writer)
{
	uuid7_t *ours = map_shared(2 * FORK_IDS * sizeof(*ours));
	uuid7_t *theirs = ours + FORK_IDS;
	uuid7_t last;

	NEED(module_loaded() && windows_are_on(),
	     "the module and a fine clock");
	on_writer = fork_now;
	await((last = next(), !on_writer));
	record(NULL, last, forked ? ours : theirs);
	if (!forked)
		_exit(0);
	ASSERT_EQ(0, reap(forked));
	check_apart(ours, theirs);
}

static int clone_ids;

/* The tasks share errno too, so this cannot use CALL(). */
static int draw_into(void *start)
{
	uuid7_t *ids = start, *end = ids + clone_ids;
	uint64_t seed = 1;

	while (ids < end) {
		long size = pick(&seed, 256) ? 1 : pick_fill_size(&seed);

		size = MIN(size, end - ids);
		if (size > 1 ? uuid7_fill(ids, size) : uuid7_next(ids))
			return 1;
		ids += size;
	}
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
	/* This test and the rest run under the usual hold. */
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

/* Forks, waits for the child, and restarts the timer until no forks are left. */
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

/*
 * Dies unless @ids rise from @last and have random bits. Those of a wiped slot
 * would all be zero, which otherwise happens once in 2^40 IDs.
 */
static uuid7_t check_good(uuid7_t last, const uuid7_t *ids, size_t count)
{
	for (size_t i = 0; i < count; last = ids[i++]) {
		require(uuid7_id_is_v7(ids[i].bytes) && before(last, ids[i]));
		require(uuid7_load_be64(ids[i].bytes + 8) & UUID7_RANDOM_MASK);
	}
	return last;
}

/* Each child finishes the call that it was born in, and makes a few more. */
static void check_forks_inside(bool fill, bool nested)
{
	const struct itimerval soon = { .it_value.tv_usec = 100 };
	uuid7_t last = warm(NULL), ids[PICKED_FILL_MAX];
	uint64_t seed = 1;
	int more = fill ? 8 : 200;

	forks_left = slow_system() ? 20 : 400;
	call_in_child = nested;
	enter_window();
	handle_signal(SIGALRM, fork_in_handler);
	setitimer(ITIMER_REAL, &soon, NULL);
	while (is_child ? more-- : forks_left > 0) {
		size_t count = fill ? pick_fill_size(&seed) : 1;

		require(!(fill ? uuid7_fill(ids, count) : uuid7_next(ids)));
		last = check_good(last, ids, count);
	}
	if (is_child)
		_exit(0);
	signal(SIGALRM, SIG_IGN);
}

TEST(a_handler_forks_inside_next)
{
	check_forks_inside(false, false);
}

TEST(a_handler_forks_inside_next_and_the_child_calls_in_it)
{
	check_forks_inside(false, true);
}

TEST(a_handler_forks_inside_fill)
{
	check_forks_inside(true, false);
}

/* Returns false if the limit cannot be made to count, as when root cannot change user. */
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
	draw(NULL, large_fill(), 20000);
	for (int i = 0; i < 100 && !err; i++)
		err = uuid7_stream_open(&stream, UUID7_STREAM_NO_URING);
	EXPECT_EQ(-EAGAIN, err);
	EXPECT_NE(NULL, strstr(uuid7_strerror(err), "ulimit -l"));
}

TEST_HARNESS_MAIN
