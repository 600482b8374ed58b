// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Each round reads all that has been written, prints the records that are older than
 * the window, and sleeps until a file changes or the next record is that old.
 *
 * A log is one open file, known by its inode. When its name goes to another file,
 * that becomes a further log, as writers keep to the old one until they reopen.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../common/times.h"
#include "follow.h"
#include "watch.h"

/* How often to look at files that give no events. */
#define BLIND_MS      250
/* A file that has lost its name is closed once it has not changed for this long. */
#define QUIET_SECONDS 3600
/* How long the writers of pipes get for the lines that they start with, at most. */
#define PIPE_START_MS 1000

struct name {
	/* The log that has the name now, or had it last, or NULL. */
	struct merged_log *log;
	/* It is a pipe or standard input, and is opened once. */
	bool is_stream;
	bool complained;
};

struct follower {
	struct merger *merger;
	const char *const *paths;
	struct name *names;
	int count;
	struct watch watch;
	bool begun;
};

static struct input *input_of(struct merged_log *log)
{
	return &log->sorter.log.lines.input;
}

static int64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return time_to_ms(now);
}

/* The log that reads this file, leaving out @other and those that were truncated. */
static struct merged_log *find_log(const struct merger *merger,
				   const struct stat *file,
				   const struct merged_log *other)
{
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (log && log != other && !input_of(log)->truncated &&
		    is_same_file(&input_of(log)->status, file))
			return log;
	}
	return NULL;
}

static void note_failure(struct follower *follower, int index,
			 const struct input *input)
{
	const char *error = input->error;
	bool is_absent = input->open_errno == ENOENT;

	if (!follower->begun && !is_absent)
		die("%s: %s", file_name(follower->paths[index]), error);
	if (!follower->names[index].complained &&
	    !(is_absent && follower->begun)) {
		complain("%s: %s; waiting for it", follower->paths[index],
			 error);
		follower->names[index].complained = true;
	}
}

/* The log for the file at @path, which messages and -H call by the name at @index. */
static struct merged_log *open_log(struct follower *follower, int index,
				   const char *path)
{
	struct merger *merger = follower->merger;
	struct merged_log *log, *known = NULL;
	struct stat file;

	if (strcmp(path, "-") && !stat(path, &file))
		known = find_log(merger, &file, NULL);
	if (known)
		return known;

	log = merger_add(merger, path);
	input_of(log)->path = follower->paths[index];
	if (input_of(log)->error)
		note_failure(follower, index, input_of(log));
	else
		known = find_log(merger, &input_of(log)->status, log);
	if (known || input_of(log)->error) {
		merger_drop(merger, log);
		return known;
	}
	if (input_is_regular(input_of(log)))
		watch_file(&follower->watch, input_of(log)->fd);
	return log;
}

static void open_moved(void *follower, int index, const char *path)
{
	open_log(follower, index, path);
}

static void look_at_names(struct follower *follower)
{
	for (int i = 0; i < follower->count; i++) {
		const char *path = follower->paths[i];
		struct name *name = &follower->names[i];
		struct stat file;

		if (name->is_stream)
			continue;
		name->is_stream = !strcmp(path, "-") ||
				  (!stat(path, &file) &&
				   !S_ISREG(file.st_mode));
		if (!name->is_stream)
			watch_name(&follower->watch, path);
		name->log = open_log(follower, i, path) ?: name->log;
	}
	follower->begun = true;
}

static bool is_named(const struct follower *follower,
		     const struct merged_log *log)
{
	for (int i = 0; i < follower->count; i++)
		if (follower->names[i].log == log)
			return true;
	return false;
}

/* Whether writers have moved on from a file whose name another has taken. */
static bool is_abandoned(const struct follower *follower,
			 struct merged_log *log)
{
	const struct input *input = input_of(log);
	struct stat file;

	for (int i = 0; i < follower->count; i++) {
		struct merged_log *heir = follower->names[i].log;

		if (follower->paths[i] == input->path &&
		    !(heir && input_of(heir)->begun))
			return false;
	}
	return fstat(input->fd, &file) || !file.st_nlink ||
	       time(NULL) - file.st_ctime > QUIET_SECONDS;
}

/* Let go of the logs that are done with. Returns whether there is more to read now. */
static bool tidy(struct follower *follower)
{
	struct merger *merger = follower->merger;
	bool more = false;

	for (int i = 0; i < follower->count; i++) {
		struct name *name = &follower->names[i];

		if (name->log && input_of(name->log)->truncated) {
			name->log = NULL;
			more = true;
		}
	}
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (!log)
			continue;
		if (log->sorter.ended)
			merger_report(merger, log);
		else if (!log->sorter.drained)
			more = true;
		if (is_named(follower, log))
			continue;
		if (log->sorter.ended &&
		    sorter_held_ms(&log->sorter) == INT64_MAX) {
			merger_drop(merger, log);
		} else if (!log->sorter.ended && is_abandoned(follower, log)) {
			input_of(log)->finishing = true;
			more = true;
		}
	}
	return more;
}

static bool has_ended(const struct follower *follower)
{
	const struct sorting *sorting = &follower->merger->sorting;

	if (input_stopping || sorting->horizon_ms >= sorting->until_ms)
		return true;
	for (int i = 0; i < follower->count; i++) {
		const struct name *name = &follower->names[i];

		if (!name->is_stream || (name->log && !name->log->sorter.ended))
			return false;
	}
	return true;
}

/* A signal between the look at the flag and the sleep must not be missed. */
static void sleep_on(struct pollfd *fds, size_t count, int64_t timeout_ms)
{
	struct timespec timeout = time_from_ms(MAX(timeout_ms, 0));
	sigset_t all, usual;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &usual);
	if (!input_stopping)
		ppoll(fds, count, timeout_ms == INT64_MAX ? NULL : &timeout,
		      &usual);
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

static void await_change(const struct follower *follower)
{
	const struct merger *merger = follower->merger;
	struct pollfd *fds = resize(NULL, merger->count + 2, sizeof(*fds));
	int64_t next_ms = merger->sorting.until_ms, timeout_ms = INT64_MAX;
	size_t count = 2;

	/* The output tells when its reader has gone. */
	fds[0] = (struct pollfd){ .fd = STDOUT_FILENO };
	fds[1] = (struct pollfd){ .fd = follower->watch.fd, .events = POLLIN };
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (!log)
			continue;
		next_ms = MIN(next_ms, sorter_held_ms(&log->sorter));
		if (!log->sorter.ended && !input_is_regular(input_of(log)))
			fds[count++] = (struct pollfd){ .fd = input_of(log)->fd,
							.events = POLLIN };
	}
	if (next_ms != INT64_MAX)
		timeout_ms = next_ms + merger->sorting.window_ms + 1 - now_ms();
	out_flush();
	sleep_on(fds, count,
		 follower->watch.blind ? MIN(timeout_ms, BLIND_MS) :
					 timeout_ms);
	if (fds[0].revents)
		input_stopping = true;
	free(fds);
}

static void stop(int number)
{
	(void)number;
	input_stopping = true;
}

/* Old records are printed at once, so those of a slower pipe would come too late. */
static void await_pipes(const struct follower *follower)
{
	for (int i = 0; follower->count > 1 && i < follower->count; i++) {
		if (follower->names[i].is_stream) {
			sleep_on(NULL, 0,
				 MIN(follower->merger->sorting.window_ms,
				     PIPE_START_MS));
			return;
		}
	}
}

void follow(struct merger *merger, const char *const *paths, int count)
{
	/* A second signal ends the run at once. */
	struct sigaction action = { .sa_handler = stop,
				    .sa_flags = SA_RESETHAND };
	struct follower follower = { .merger = merger,
				     .paths = paths,
				     .count = count };
	struct sorting *sorting = &merger->sorting;
	bool more = false;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	follower.names = resize(NULL, count, sizeof(*follower.names));
	memset(follower.names, 0, count * sizeof(*follower.names));
	watch_init(&follower.watch);
	look_at_names(&follower);
	await_pipes(&follower);

	for (bool last = false; !last;) {
		last = has_ended(&follower);
		input_stopping |= last;
		/* All that was written before this reading of the clock is read below. */
		sorting->horizon_ms = last ? INT64_MAX :
					     now_ms() - sorting->window_ms - 1;
		if (watch_read(&follower.watch, paths, count, open_moved,
			       &follower) ||
		    more)
			look_at_names(&follower);
		merger_print(merger);
		more = tidy(&follower);
		if (!more && !has_ended(&follower))
			await_change(&follower);
	}
	watch_close(&follower.watch);
	free(follower.names);
}
