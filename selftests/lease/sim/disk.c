// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A simulated disk that guarantees only what POSIX does. After a power cut,
 * data that was not synced may be there, be missing or be cut short. A file's
 * data and its name in the folder are synced separately, so either can survive
 * without the other. A descriptor is simply the file's number.
 */
#include <string.h>

#include "sim.h"
#include "syscalls.h"

#define FOLDER 100
#define LOCK   101

/* Starts a system call, and jumps out of it if the power is due to fail now. */
static struct disk *enter(void)
{
	struct disk *disk = &world.current->disk;

	if (disk->calls_to_cut && !--disk->calls_to_cut)
		longjmp(world.power_cut, 1);
	return disk;
}

static int fail(int err)
{
	errno = err;
	return -1;
}

static int name_of(const char *path)
{
	return strstr(path, ".new") ? NAME_NEW : NAME_STATE;
}

static bool in_use(const struct disk *disk, int file)
{
	for (int name = 0; name < NAMES; name++)
		if (disk->names[name] == file ||
		    disk->synced_names[name] == file)
			return true;
	return false;
}

int disk_open(const char *path, int flags)
{
	struct disk *disk = enter();
	int *name = &disk->names[name_of(path)], file = 1;

	if (flags & O_DIRECTORY)
		return FOLDER;
	if (strstr(path, ".lock"))
		return LOCK;
	if (!(flags & O_CREAT))
		return *name ? *name : fail(ENOENT);
	if (*name)
		return fail(EEXIST);
	while (in_use(disk, file))
		file++;
	disk->cached[file].size = 0;
	disk->synced[file].size = 0;
	*name = file;
	return file;
}

ssize_t disk_read(int fd, void *data, size_t size)
{
	const struct content *content = &enter()->cached[fd];

	size = uuid7_min(size, content->size);
	memcpy(data, content->data, size);
	return size;
}

ssize_t disk_write(int fd, const void *data, size_t size)
{
	struct disk *disk = enter();
	struct content *content = &disk->cached[fd];

	if (world.now < disk->full_until) {
		if (content->size)
			return fail(ENOSPC);
		size /= 2;
	}
	memcpy(content->data + content->size, data, size);
	content->size += size;
	return size;
}

int disk_fsync(int fd)
{
	struct disk *disk = enter();

	if (fd == FOLDER)
		memcpy(disk->synced_names, disk->names, sizeof(disk->names));
	else
		disk->synced[fd] = disk->cached[fd];
	return 0;
}

int disk_rename(int folder, const char *from, int same, const char *to)
{
	struct disk *disk = enter();

	if (folder != FOLDER || same != FOLDER)
		return fail(EBADF);
	disk->names[name_of(to)] = disk->names[name_of(from)];
	disk->names[name_of(from)] = 0;
	return 0;
}

int disk_unlink(int folder, const char *name, int flags)
{
	if (folder != FOLDER || flags)
		return fail(EINVAL);
	enter()->names[name_of(name)] = 0;
	return 0;
}

int disk_succeed(void)
{
	return 0;
}

/* Keeps all that was synced, and a random part of what was not. */
void disk_lose_power(struct disk *disk)
{
	if (one_in(2))
		memcpy(disk->names, disk->synced_names, sizeof(disk->names));
	memcpy(disk->synced_names, disk->names, sizeof(disk->names));
	for (int name = 0; name < NAMES; name++) {
		int file = disk->names[name];
		struct content *cached = &disk->cached[file];

		if (cached->size > disk->synced[file].size && one_in(2))
			cached->size = below(cached->size);
		disk->synced[file] = *cached;
	}
	disk->calls_to_cut = 0;
}
