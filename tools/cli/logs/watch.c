// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "../output.h"
#include "watch.h"

#define FILE_EVENTS (IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF)
#define FOLDER_EVENTS \
	(IN_CREATE | IN_MOVE | IN_ATTRIB | IN_MOVE_SELF | IN_ONLYDIR)

/* A file that has left a followed name, and the name that it has now. */
struct move {
	int index, folder;
	uint32_t cookie;
	char name[NAME_MAX + 1];
};

void watch_init(struct watch *watch)
{
	watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	watch->blind = watch->fd < 0;
	watch->moves = (struct moves){ 0 };
}

void watch_close(struct watch *watch)
{
	if (watch->fd >= 0)
		close(watch->fd);
	free(watch->moves.list);
}

/* inotify takes a watch there, but never tells what another host does. */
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

static int add(struct watch *watch, const char *path, uint32_t events)
{
	int added = inotify_add_watch(watch->fd, path, events);

	watch->blind |= added < 0 || is_remote(path);
	return added;
}

void watch_file(struct watch *watch, int fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	add(watch, path, FILE_EVENTS);
}

static int folder_length(const char *path)
{
	return basename(path) - path;
}

/* Adding a folder again gives the number that it has already. */
static int add_folder(struct watch *watch, const char *path)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", folder_length(path), path);
	return add(watch, folder, FOLDER_EVENTS);
}

void watch_name(struct watch *watch, const char *path)
{
	char target[PATH_MAX];

	add_folder(watch, path);
	if (realpath(path, target))
		add_folder(watch, target);
}

static void note_departure(struct watch *watch, struct moves *moves,
			   const struct inotify_event *event,
			   const char *const *paths, int count)
{
	for (struct move *move = moves->list; move < moves->list + moves->count;
	     move++)
		if (move->folder == event->wd &&
		    !strcmp(move->name, event->name))
			move->cookie = event->cookie;
	for (int i = 0; i < count; i++) {
		if (strcmp(basename(paths[i]), event->name) ||
		    add_folder(watch, paths[i]) != event->wd)
			continue;
		moves->list = resize(moves->list, moves->count + 1,
				     sizeof(*moves->list));
		moves->list[moves->count++] = (struct move){
			.index = i, .folder = event->wd, .cookie = event->cookie
		};
	}
}

static void note_arrival(struct moves *moves, const struct inotify_event *event)
{
	for (struct move *move = moves->list; move < moves->list + moves->count;
	     move++)
		if (move->cookie == event->cookie && move->folder == event->wd)
			snprintf(move->name, sizeof(move->name), "%s",
				 event->name);
}

/* A file can come and be rotated away between two looks. Its renames tell where to. */
bool watch_read(struct watch *watch, const char *const *paths, int count,
		void (*moved)(void *context, int index, const char *path),
		void *context)
{
	char events[16384]
		__attribute__((__aligned__(__alignof__(struct inotify_event))));
	const struct inotify_event *event;
	struct moves *moves = &watch->moves;
	size_t kept = 0;
	bool changed = watch->blind;
	ssize_t got;

	do {
		got = read(watch->fd, events, sizeof(events));
		for (ssize_t at = 0; at < got;
		     at += sizeof(*event) + event->len) {
			event = (const struct inotify_event *)(events + at);
			changed |= event->mask != IN_MODIFY;
			if (event->mask == IN_MOVED_FROM)
				note_departure(watch, moves, event, paths,
					       count);
			if (event->mask == IN_MOVED_TO)
				note_arrival(moves, event);
		}
		/* Busy writers would keep us here, with an event or two each time. */
	} while (got > (ssize_t)sizeof(events) / 2);

	for (size_t i = 0; i < moves->count; i++) {
		const struct move *move = &moves->list[i];
		char path[PATH_MAX + NAME_MAX];

		snprintf(path, sizeof(path), "%.*s%s",
			 folder_length(paths[move->index]), paths[move->index],
			 move->name);
		if (*move->name)
			moved(context, move->index, path);
		else if (moves->count - i <= (size_t)count)
			moves->list[kept++] = *move;
	}
	/* A rename's second event can come in a later read, or never. */
	moves->count = kept;
	return changed;
}
