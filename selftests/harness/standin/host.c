// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Sets up the stand-in's shared memory, and runs its hold timer.
 *
 * A separate process plays the timer interrupt, so that it serves every process
 * of the program. It is forked twice, so the program's wait() never sees it. It
 * ends when the program's last process closes a pipe, the lifeline.
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sodium/core.h>

#include "standin.h"

struct standin_host *standin_host;
static int timer;

static void serve_timer(int lifeline)
{
	struct pollfd fds[] = { { .fd = timer, .events = POLLIN },
				{ .fd = lifeline, .events = POLLIN } };
	__u64 expirations;

	close_range(STDIN_FILENO, STDERR_FILENO, 0);
	while (poll(fds, 2, -1) < 0 || !fds[1].revents) {
		if (read(timer, &expirations, sizeof(expirations)) < 0)
			continue;
		/*
		 * Clear @armed first. Otherwise a caller could see the new
		 * generation, find @armed still set and start no timer, and its
		 * batch would never expire.
		 */
		standin_host->armed = false;
		__atomic_add_fetch(&standin_host->page.generation, 1,
				   __ATOMIC_SEQ_CST);
	}
}

bool standin_arm(void)
{
	const struct itimerspec hold = { .it_value.tv_nsec = STANDIN_HOLD_US *
							     1000 };

	/*
	 * Pairs with serve_timer(). Without the fence, @armed could be read before
	 * the caller's read of the generation, and be out of date.
	 */
	atomic_thread_fence(memory_order_seq_cst);
	if (standin_host->armed || atomic_exchange(&standin_host->armed, true))
		return false;
	if (timerfd_settime(timer, 0, &hold, NULL))
		err(EXIT_FAILURE, "the stand-in's timer");
	return true;
}

static __attribute__((constructor)) void standin_start(void)
{
	int lifeline[2], status;
	pid_t child;

	standin_host = mmap(NULL, sizeof(*standin_host), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	if (standin_host == MAP_FAILED || timer < 0 ||
	    pipe2(lifeline, O_CLOEXEC) || sodium_init() < 0)
		err(EXIT_FAILURE, "starting the stand-in");
	standin_windows_start();
	child = fork();
	if (!child) {
		close(lifeline[1]);
		child = fork();
		if (!child)
			serve_timer(lifeline[0]);
		_exit(child < 0);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(EXIT_FAILURE, "cannot start the stand-in's timer");
	close(lifeline[0]);
}
