// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The experiment that `make run` shows. Two processes take turns at calling
 * uuid7_next(), and each prints its ID before it lets the other go on. So the
 * lines appear in the order in which the IDs were made. Halfway through, the
 * system's clock is set back by one second.
 *
 * Because it sets the clock, this program runs only in a guest of tools/testbed.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <uuid7.h>

#define IDS 2000

static void step_clock_back(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec--;
	if (clock_settime(CLOCK_REALTIME, &now))
		err(EXIT_FAILURE, "cannot set the clock");
}

static void print_id(void)
{
	char text[UUID7_SIZE_TEXT];
	uuid7_t id;
	int error = uuid7_next(&id);

	if (!error)
		error = uuid7_format(&id, UUID7_FORMAT_TEXT, text,
				     sizeof(text));
	if (error)
		errx(EXIT_FAILURE, "%s", uuid7_strerror(error));
	if (puts(text) < 0 || fflush(stdout))
		err(EXIT_FAILURE, "cannot write");
}

/* Makes every second ID, from number @first on. A byte from @peer says when. */
static void take_turns(int first, int peer)
{
	char go = 0;

	for (int number = first; number < IDS; number += 2) {
		if (number > 0 && read(peer, &go, 1) != 1)
			errx(EXIT_FAILURE, "the other process has ended");
		if (number == IDS / 2)
			step_clock_back();
		print_id();
		if (number + 1 < IDS && write(peer, &go, 1) != 1)
			err(EXIT_FAILURE, "cannot wake the other process");
	}
}

int main(void)
{
	const char *in_guest = getenv("UUID7_GUEST");
	int ends[2], status;
	pid_t child;

	if (!in_guest || strcmp(in_guest, "1") != 0)
		errx(EXIT_FAILURE,
		     "this sets the clock, so it runs only in a guest; use `make run`");
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		err(EXIT_FAILURE, "socketpair");
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "fork");
	close(ends[child ? 1 : 0]);
	take_turns(child ? 0 : 1, ends[child ? 0 : 1]);
	if (child && (waitpid(child, &status, 0) < 0 || status))
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
