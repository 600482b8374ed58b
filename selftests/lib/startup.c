// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the library's first call, and its reopening of the device, with an
 * "upset" at each system call in turn: a fork, a close, a signal or an error. A
 * seccomp filter stops the calling thread before each system call, and a second
 * thread then causes the upset. So nothing depends on timing.
 */
#include <sched.h>
#include <sys/prctl.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

#include "own_files.h"

/* The seccomp listener's descriptor, which is too high for close_from(). */
#define LISTENER 300

enum upset {
	FORK,
	FORK_AND_CLOSE,
	CLOSE,
	REUSE,
	SIGNAL,
	SIGNAL_AND_FORK,
	ERROR
};

enum situation {
	FIRST_CALL,
	NO_STDIN, /* so that the descriptor has to move */
	CLOSED_SINCE,
	SITUATIONS
};

struct trial {
	enum upset upset;
	int error;
	enum situation situation;
	int before_call;
	bool happened;
};

static struct trial *trial;
static atomic_int listener = -1;
static atomic_bool calling;
static pthread_t caller;
static int descriptors;
static volatile sig_atomic_t is_child;
static volatile pid_t handlers_child;

/*
 * Checks that the library still works, and has leaked no descriptor. @spare is
 * how many may be open beside the library's own.
 */
static void check_outcome(int spare)
{
	int added;

	require(backend() == (module_loaded() ? UUID7_BACKEND_DEVICE :
						UUID7_BACKEND_PROCESS));
	draw(NULL, large_fill(), 3);
	require(trial->upset != REUSE || !trial->happened ||
		own_files_untouched());
	added = count_descriptors() - descriptors - module_loaded();
	require(added >= 0 && added <= spare);
	require(trial->situation != NO_STDIN || spare ||
		fcntl(STDIN_FILENO, F_GETFD) < 0);
	/* Only a failure to map the status page may cost the windows. */
	if (trial->upset != ERROR)
		enter_window();
}

static __handler void on_signal(int signal __attribute__((unused)))
{
	int saved = errno;

	if (trial->upset == SIGNAL) {
		next();
	} else {
		handlers_child = fork();
		is_child = !handlers_child;
	}
	errno = saved;
}

static void fork_from_here(void)
{
	pid_t child = spawn();

	if (child) {
		require(!reap(child));
		return;
	}
	/* Like any descriptor that another thread is opening, one may be lost. */
	if (trial->upset == FORK_AND_CLOSE) {
		close_from(FIRST_FREE);
		if (trial->situation == NO_STDIN)
			close(STDIN_FILENO);
	}
	require(!uuid7_init(module_loaded() ? UUID7_REQUIRE_DEVICE : 0));
	check_outcome(
		trial->upset == FORK ? 1 + (trial->situation == NO_STDIN) : 0);
	_exit(0);
}

/* Returns an error for the system call to give, or 0 to let it go on. */
static int upset(int number)
{
	trial->happened = true;
	switch (trial->upset) {
	case FORK:
	case FORK_AND_CLOSE:
		fork_from_here();
		return 0;
	case REUSE:
		take_over_numbers();
		descriptors += OWN_FILES;
		return 0;
	case CLOSE:
		close_from(FIRST_FREE);
		return 0;
	case ERROR:
		/* close() frees the number whatever it returns. */
		return number == SYS_close ? 0 : trial->error;
	default:
		pthread_kill(caller, SIGUSR1);
		return 0;
	}
}

/*
 * Answers the caller's system calls, and causes the upset before one of them.
 */
static void *supervise(void *unused)
{
	while (listener < 0)
		sched_yield();
	require(dup2(listener, LISTENER) == LISTENER && !close(listener));
	for (int calls = 0;;) {
		struct seccomp_notif call = { 0 };
		struct seccomp_notif_resp answer = { 0 };

		if (ioctl(LISTENER, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		answer.id = call.id;
		if (calling && calls++ == trial->before_call)
			answer.error = -upset(call.data.nr);
		if (!answer.error)
			answer.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
		/* This fails after a signal, and the call then comes again. */
		ioctl(LISTENER, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	}
	return unused;
}

/* Stops this thread at each system call. Returns a descriptor, or -1. */
static int listen_to_thread(void)
{
	struct sock_filter code = BPF_STMT(BPF_RET | BPF_K,
					   SECCOMP_RET_USER_NOTIF);
	struct sock_fprog program = { 1, &code };

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		       SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
}

/* Makes one call with one upset, in a child, and returns its exit status. */
static int run_trial(void)
{
	const struct sigaction action = { .sa_handler = on_signal,
					  .sa_flags = SA_RESTART };
	/* Only a fill that is too large for a window needs the descriptor. */
	uuid7_t ids[WINDOW_FILL_MAX + 1];
	int err, fd;

	require(!sigaction(SIGUSR1, &action, NULL));
	if (trial->situation == CLOSED_SINCE)
		next();
	close_from(FIRST_FREE);
	if (trial->situation == NO_STDIN)
		close(STDIN_FILENO);
	descriptors = count_descriptors() + 1;
	caller = pthread_self();
	start_thread(supervise, NULL);
	fd = listen_to_thread();
	if (fd < 0)
		return KSFT_SKIP;
	listener = fd;
	/* This waits for the other thread. */
	syscall(SYS_getppid);

	calling = true;
	err = CALL(trial->situation == CLOSED_SINCE ?
			   uuid7_fill(ids, ARRAY_SIZE(ids)) :
			   uuid7_next(ids));
	/* The last place for an upset is after the call. */
	syscall(SYS_getppid);
	calling = false;

	require(err ? err == -trial->error : before(NIL, ids[0]));
	check_outcome(0);
	return !is_child && handlers_child ? reap(handlers_child) : 0;
}

/* Tries one kind of upset before each system call, in each situation. */
static void check(struct __test_metadata *_metadata, enum upset kind, int error)
{
	/* An emulated CPU takes long to wake another. */
	pin(0);
	trial = map_shared(sizeof(*trial));
	trial->upset = kind;
	trial->error = error;
	for (; trial->situation < SITUATIONS; trial->situation++) {
		trial->happened = true;
		for (trial->before_call = 0; trial->happened;
		     trial->before_call++) {
			pid_t child;
			int status;

			trial->happened = false;
			child = spawn();
			if (!child)
				_exit(run_trial());
			status = reap(child);
			NEED(status != KSFT_SKIP, "seccomp's notifier");
			EXPECT_EQ(0, status)
			TH_LOG("situation %d, system call %d", trial->situation,
			       trial->before_call);
		}
		/* Make sure that the filter saw the library's system calls. */
		EXPECT_TRUE(trial->before_call > 2 || !module_loaded());
	}
}

TEST(another_thread_forks)
{
	check(_metadata, FORK, 0);
}

TEST(another_thread_forks_and_the_child_closes_all)
{
	check(_metadata, FORK_AND_CLOSE, 0);
}

TEST(another_thread_closes_all)
{
	check(_metadata, CLOSE, 0);
}

TEST(another_thread_closes_all_and_reuses_the_numbers)
{
	check(_metadata, REUSE, 0);
}

TEST(a_signal_handler_takes_an_id)
{
	check(_metadata, SIGNAL, 0);
}

TEST(a_signal_handler_forks)
{
	check(_metadata, SIGNAL_AND_FORK, 0);
}

TEST(a_system_call_fails_once)
{
	const int errors[] = { EINTR, ENOMEM, EMFILE };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		check(_metadata, ERROR, errors[i]);
}

TEST_HARNESS_MAIN
