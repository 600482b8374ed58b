// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests processes that share one open file, as the jobs of a shell script do. A
 * record that is read in parts belongs to the process that started it.
 */
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "../harness/formats.h"

#define START 3 /* bytes, fewer than in any record */

#define STACK_SIZE 16384

/* Reads the rest of a record whose first START bytes are in @record. */
static void finish(int fd, int format, char record[RECORD_MAX])
{
	char rest[2 * RECORD_MAX];
	long len = read(fd, rest, sizeof(rest));

	require(len > 0 && START + len <= RECORD_MAX);
	memcpy(record + START, rest, len);
	require(check_rising(format, record, START + len, &(struct id){}) == 1);
}

TEST_F(each_format, a_child_gets_no_part_of_its_parents_record)
{
	char record[RECORD_MAX];
	pid_t child;

	ASSERT_EQ(START, read(self->fd, record, START));
	child = spawn();
	if (!child) {
		check_rising(self->format, record,
			     read(self->fd, record, self->size), &self->last);
		require(read(self->fd, record, START) == START);
		finish(self->fd, self->format, record);
		/* The parent must not get the rest of this record. */
		_exit(read(self->fd, record, 1) != 1);
	}
	ASSERT_EQ(0, reap(child));
	finish(self->fd, self->format, record);
	check_rising(self->format, record, read(self->fd, record, self->size),
		     &self->last);
}

static char shared_record[RECORD_MAX];

static void *start_record(void *fd)
{
	require(read(*(int *)fd, shared_record, START) == START);
	return NULL;
}

TEST_F(each_format, a_thread_finishes_the_record_that_another_started)
{
	ASSERT_EQ(0, pthread_join(start_thread(start_record, &self->fd), NULL));
	finish(self->fd, self->format, shared_record);
}

TEST(a_change_of_mode_cuts_no_other_processs_record)
{
	int fd = open_device(DEV_UUID7, O_RDONLY);
	char record[RECORD_MAX];
	pid_t child;

	ASSERT_EQ(START, read(fd, record, START));
	child = spawn();
	if (!child)
		_exit(!!set_mode(fd, UUID7_FORMAT_RAW, 0));
	ASSERT_EQ(0, reap(child));
	finish(fd, UUID7_FORMAT_TEXT, record);
	EXPECT_EQ(UUID7_SIZE_RAW, read(fd, record, UUID7_SIZE_RAW + 1));
}

static atomic_int holding;

/* Stops in the middle of a record, until it is killed. */
static int hold_record(void *fd)
{
	char byte;

	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || read(*(int *)fd, &byte, 1) != 1)
		return 1;
	holding++;
	for (;;)
		pause();
}

/*
 * Starts a process that runs hold_record(). It shares our memory, because a
 * thousand forks would be slow.
 */
static pid_t start_holder(int *fd)
{
	char *stack = malloc(STACK_SIZE);
	pid_t pid;

	require(stack);
	pid = clone(hold_record, stack + STACK_SIZE, CLONE_VM | SIGCHLD, fd);
	require(pid > 0);
	return pid;
}

TEST(a_full_file_refuses_to_start_a_record_until_a_reader_exits)
{
	static pid_t holders[UUID7_PARTIAL_MAX - 1];
	int fd = open_device(DEV_UUID7, O_RDONLY);
	char record[RECORD_MAX];
	siginfo_t ended;
	pid_t last;

	ASSERT_EQ(START, read(fd, record, START));
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		holders[i] = start_holder(&fd);
	await(holding == ARRAY_SIZE(holders));

	/* The file is full, but a record that has been started is finished. */
	finish(fd, UUID7_FORMAT_TEXT, record);
	last = start_holder(&fd);
	await(holding == UUID7_PARTIAL_MAX);
	EXPECT_EQ(-EUSERS, result(read(fd, record, START)));
	check_rising(UUID7_FORMAT_TEXT, record,
		     read(fd, record, UUID7_SIZE_TEXT), &(struct id){});

	/* A zombie gives up its place, and so does a process that was reaped. */
	ASSERT_EQ(0, kill(last, SIGKILL));
	ASSERT_EQ(0, waitid(P_PID, last, &ended, WEXITED | WNOWAIT));
	ASSERT_EQ(START, read(fd, record, START));
	end_child(holders[0]);
	holders[0] = start_holder(&fd);
	await(holding == UUID7_PARTIAL_MAX + 1);
	finish(fd, UUID7_FORMAT_TEXT, record);

	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		kill(holders[i], SIGKILL);
	while (wait(NULL) > 0)
		;
}

int main(int argc, char **argv)
{
	return run_device_tests(argc, argv);
}
