// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Merging logs as they grow. Each round reads what has been written, prints the records
 * that have been held for the window, and then sleeps until a file changes or the next
 * record is due. inotify tells of the changes.
 *
 * A log is one open file, known by its inode. When rotation gives its name to another
 * file, that becomes a further log, because writers keep to the old one until they
 * open the name again.
 */
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "../../common/times.h"
#include "merge.h"

/* How often to look at files that give no events. */
#define POLL_MS	      250
/* A file that has lost its name is closed once it has not changed for this long. */
#define QUIET_SECONDS 3600
/* How long the writers of pipes get for the lines that they start with, at most. */
#define PIPE_START_MS 1000

#define FILE_EVENTS (IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF)
#define FOLDER_EVENTS \
	(IN_CREATE | IN_MOVE | IN_ATTRIB | IN_MOVE_SELF | IN_ONLYDIR)

/* One of the paths on the command line. */
struct name {
	/* The log that has the name now, or had it last, or NULL. */
	struct merged_log *log;
	/* It is a pipe or standard input, and is opened once. */
	bool is_stream;
	bool complained;
};

/* A file that was renamed from the path at @index. @name is empty until it is told. */
struct move {
	int index, folder;
	uint32_t cookie;
	char name[NAME_MAX + 1];
};

struct follower {
	struct merger *merger;
	const char *const *paths;
	struct name *names;
	int count;
	/* The paths have been opened once. */
	bool begun;
	/* The range has ended, and all that was written within it has been read. */
	bool range_ended;
	int inotify;
	/* Some file gives no events, and has to be looked at from time to time. */
	bool must_poll;
	/* The renames whose new name inotify has not told yet. */
	struct move *moves;
	size_t move_count;
};

static struct input *input_of(struct merged_log *log)
{
	return &log->sorter.log.lines.input;
}

/* Whether @path is on a network file system, where inotify misses other hosts' writes. */
static bool is_remote(const char *path)
{
	/* Older headers have no names for Ceph, FUSE, CIFS and SMB2. */
	static const uint32_t types[] = { NFS_SUPER_MAGIC, V9FS_MAGIC,
					  0x00c36400,	   0x65735546,
					  0xff534d42,	   0xfe534d42 };
	struct statfs system;

	if (statfs(path, &system))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		if ((uint32_t)system.f_type == types[i])
			return true;
	return false;
}

/* Returns the watch descriptor, or -1. */
static int watch(struct follower *follower, const char *path, uint32_t events)
{
	int added = inotify_add_watch(follower->inotify, path, events);

	follower->must_poll |= added < 0 || is_remote(path);
	return added;
}

static void watch_file(struct follower *follower, int fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	watch(follower, path, FILE_EVENTS);
}

static int folder_length(const char *path)
{
	return basename(path) - path;
}

/* Watch the folder of @path. If it is watched already, the descriptor is the same. */
static int watch_folder(struct follower *follower, const char *path)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", folder_length(path), path);
	return watch(follower, folder, FOLDER_EVENTS);
}

/* Watch for new names beside @path, and beside the file that it links to. */
static void watch_name(struct follower *follower, const char *path)
{
	char target[PATH_MAX];

	watch_folder(follower, path);
	if (realpath(path, target))
		watch_folder(follower, target);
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

/* A missing file is waited for. Any other failure at the start ends the run. */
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

/*
 * Return the log that reads the file at @path, and open one if there is none. Messages
 * and -H call it by the path at @index. NULL if the file cannot be opened.
 */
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
		watch_file(follower, input_of(log)->fd);
	return log;
}

/* Open whatever file each path now leads to. */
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
			watch_name(follower, path);
		name->log = open_log(follower, i, path) ?: name->log;
	}
	follower->begun = true;
}

/* Take in the first event of a rename, which has the old name. */
static void note_departure(struct follower *follower,
			   const struct inotify_event *event)
{
	/* A file that has left a followed name may be renamed again. */
	for (size_t i = 0; i < follower->move_count; i++) {
		struct move *move = &follower->moves[i];

		if (move->folder == event->wd &&
		    !strcmp(move->name, event->name))
			move->cookie = event->cookie;
	}
	for (int i = 0; i < follower->count; i++) {
		if (strcmp(basename(follower->paths[i]), event->name) ||
		    watch_folder(follower, follower->paths[i]) != event->wd)
			continue;
		follower->moves = resize(follower->moves,
					 follower->move_count + 1,
					 sizeof(*follower->moves));
		follower->moves[follower->move_count++] = (struct move){
			.index = i, .folder = event->wd, .cookie = event->cookie
		};
	}
}

/* Take in the second event of a rename, which has the new name. */
static void note_arrival(struct follower *follower,
			 const struct inotify_event *event)
{
	for (size_t i = 0; i < follower->move_count; i++) {
		struct move *move = &follower->moves[i];

		if (move->cookie == event->cookie && move->folder == event->wd)
			snprintf(move->name, sizeof(move->name), "%s",
				 event->name);
	}
}

/*
 * Open the renamed files under their new names. A file can be created and rotated away
 * between two rounds, and its lines would otherwise be missed.
 */
static void open_moved(struct follower *follower)
{
	size_t kept = 0;

	for (size_t i = 0; i < follower->move_count; i++) {
		const struct move *move = &follower->moves[i];
		const char *old = follower->paths[move->index];
		char path[PATH_MAX + NAME_MAX];

		snprintf(path, sizeof(path), "%.*s%s", folder_length(old), old,
			 move->name);
		if (*move->name)
			open_log(follower, move->index, path);
		/* The second event can come in a later read, or never. */
		else if (follower->move_count - i <= (size_t)follower->count)
			follower->moves[kept++] = *move;
	}
	follower->move_count = kept;
}

/* Take inotify's events so far. Returns whether a path may lead to another file now. */
static bool read_events(struct follower *follower)
{
	char events[16384]
		__attribute__((__aligned__(__alignof__(struct inotify_event))));
	const struct inotify_event *event;
	bool changed = follower->must_poll;
	ssize_t got;

	do {
		got = read(follower->inotify, events, sizeof(events));
		for (ssize_t at = 0; at < got;
		     at += sizeof(*event) + event->len) {
			event = (const struct inotify_event *)(events + at);
			changed |= event->mask != IN_MODIFY;
			if (event->mask == IN_MOVED_FROM)
				note_departure(follower, event);
			if (event->mask == IN_MOVED_TO)
				note_arrival(follower, event);
		}
		/* If we read until there were none, busy writers would keep us here. */
	} while (got > (ssize_t)sizeof(events) / 2);
	open_moved(follower);
	return changed;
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

/* Let go of the logs that are done with. Returns whether to look at the paths again. */
static bool tidy(struct follower *follower)
{
	struct merger *merger = follower->merger;
	bool again = false;

	for (int i = 0; i < follower->count; i++) {
		struct name *name = &follower->names[i];

		if (name->log && input_of(name->log)->truncated) {
			name->log = NULL;
			again = true;
		}
	}
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		if (!log)
			continue;
		if (log->sorter.ended)
			merger_report(merger, log);
		if (is_named(follower, log))
			continue;
		if (log->sorter.ended && !log->sorter.first) {
			merger_drop(merger, log);
		} else if (!log->sorter.ended && !input_of(log)->finishing &&
			   is_abandoned(follower, log)) {
			input_of(log)->finishing = true;
			again = true;
		}
	}
	return again;
}

/* Whether the last round read every log to its end. */
static bool is_all_read(const struct merger *merger)
{
	for (size_t i = 0; i < merger->count; i++) {
		const struct merged_log *log = merger->logs[i];

		if (log && !log->sorter.ended && !log->sorter.drained)
			return false;
	}
	return true;
}

static bool has_ended(const struct follower *follower)
{
	if (input_stopping || follower->range_ended)
		return true;
	for (int i = 0; i < follower->count; i++) {
		const struct name *name = &follower->names[i];

		if (!name->is_stream || (name->log && !name->log->sorter.ended))
			return false;
	}
	return true;
}

/*
 * Sleep as poll() does, unless a signal has come. Signals are blocked from the look at
 * the flag until ppoll() unblocks them, as one in between would not end the sleep.
 */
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

/* How long it is until the window has passed behind the end of the range. */
static int64_t range_left_ms(const struct sorting *sorting)
{
	if (sorting->until_ms == INT64_MAX)
		return INT64_MAX;
	return sorting->until_ms + sorting->window_ms + 1 -
	       clock_ms(CLOCK_REALTIME);
}

/* Sleep until a log changes, or for @timeout_ms. */
static void await_change(const struct follower *follower, int64_t timeout_ms)
{
	const struct merger *merger = follower->merger;
	struct pollfd *fds = resize(NULL, merger->count + 2, sizeof(*fds));
	size_t count = 2;

	/* The output tells when its reader has gone. */
	fds[0] = (struct pollfd){ .fd = STDOUT_FILENO };
	fds[1] = (struct pollfd){ .fd = follower->inotify, .events = POLLIN };
	for (size_t i = 0; i < merger->count; i++) {
		struct merged_log *log = merger->logs[i];

		/* A pipe that is a window ahead is not read, and would wake us at once. */
		if (log && log->sorter.drained &&
		    !input_is_regular(input_of(log)))
			fds[count++] = (struct pollfd){ .fd = input_of(log)->fd,
							.events = POLLIN };
	}
	out_flush();
	sleep_on(fds, count,
		 follower->must_poll ? MIN(timeout_ms, POLL_MS) : timeout_ms);
	if (fds[0].revents)
		input_stopping = true;
	free(fds);
}

static void stop(int number)
{
	(void)number;
	input_stopping = true;
}

/*
 * Give the writers of pipes time to start. Old records are printed at once, so those
 * of a slower pipe would otherwise come too late.
 */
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

/*
 * Read and print what there is, and then wait for more. Both clocks are read first, so
 * that all that was written before those times is seen in this round.
 */
static void run_round(struct follower *follower)
{
	struct merger *merger = follower->merger;
	int64_t left_ms = range_left_ms(&merger->sorting);
	int64_t now_ms = clock_ms(CLOCK_MONOTONIC), due_ms, timeout_ms;

	if (read_events(follower))
		look_at_names(follower);
	due_ms = merger_print(merger, now_ms);
	if (tidy(follower)) {
		look_at_names(follower);
		return;
	}
	follower->range_ended = left_ms <= 0 && is_all_read(merger);
	if (due_ms <= now_ms || has_ended(follower))
		return;

	timeout_ms = due_ms == INT64_MAX ? due_ms :
					   due_ms - clock_ms(CLOCK_MONOTONIC);
	if (left_ms > 0) {
		left_ms = range_left_ms(&merger->sorting);
		timeout_ms = MIN(timeout_ms, left_ms);
	}
	await_change(follower, timeout_ms);
}

void follow(struct merger *merger, const char *const *paths, int count)
{
	/* A second signal ends the run at once. */
	struct sigaction action = { .sa_handler = stop,
				    .sa_flags = SA_RESETHAND };
	struct follower follower = {
		.merger = merger,
		.paths = paths,
		.names = resize(NULL, count, sizeof(*follower.names)),
		.count = count,
		.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
	};

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	memset(follower.names, 0, count * sizeof(*follower.names));
	look_at_names(&follower);
	await_pipes(&follower);
	do
		run_round(&follower);
	while (!has_ended(&follower));

	/* Read the last lines, and print all that is held. */
	input_stopping = true;
	if (read_events(&follower))
		look_at_names(&follower);
	merger_print(merger, INT64_MAX);

	if (follower.inotify >= 0)
		close(follower.inotify);
	free(follower.moves);
	free(follower.names);
}
