/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Learning without polling that files have grown, appeared or been renamed. */
#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct moves {
	struct move *list;
	size_t count;
};

struct watch {
	/* It can be read when something has happened. */
	int fd;
	/* Some file gives no events, and has to be looked at from time to time. */
	bool blind;
	/* Between reads, the last renames whose new name has not been told. */
	struct moves moves;
};

void watch_init(struct watch *watch);
void watch_close(struct watch *watch);

/* Watch an open file for writes. */
void watch_file(struct watch *watch, int fd);

/* Watch the folder of @path, and that of the file it links to, for new names. */
void watch_name(struct watch *watch, const char *path);

/*
 * Take the events so far. Returns whether a name may have changed. A file that had
 * one of the @paths and was renamed is given to @moved, with the name it has now.
 */
bool watch_read(struct watch *watch, const char *const *paths, int count,
		void (*moved)(void *context, int index, const char *path),
		void *context);

#endif
