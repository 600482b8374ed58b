// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Writes small files so that they survive a power cut.
 *
 * A file is never changed in place. The new content is written and synced under
 * another name, and then renamed over the old file. Lastly the folder is synced,
 * or a power cut could undo the rename.
 */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "durable.h"

#define TRAILER_LEN (sizeof("sha256 ") - 1 + 2 * SHA256_DIGEST_LENGTH + 1)

/* Make a file's last line, which has the checksum of the @size bytes before it. */
static void make_trailer(const char *data, size_t size,
			 char trailer[TRAILER_LEN + 1])
{
	char digest[SHA256_DIGEST_STRING_LENGTH];

	SHA256Data((const uint8_t *)data, size, digest);
	snprintf(trailer, TRAILER_LEN + 1, "sha256 %s\n", digest);
}

int durable_decode(const char *data, size_t size,
		   const struct durable_format *format, char body[DURABLE_MAX])
{
	size_t len, kind_len = strlen(format->kind);
	char trailer[TRAILER_LEN + 1], version[16];

	if (size <= TRAILER_LEN || size >= DURABLE_MAX || memchr(data, 0, size))
		return -EBADMSG;
	size -= TRAILER_LEN;
	make_trailer(data, size, trailer);
	if (memcmp(data + size, trailer, TRAILER_LEN))
		return -EBADMSG;

	if (size <= kind_len || memcmp(data, format->kind, kind_len) ||
	    data[kind_len] != ' ')
		return -ENOMSG;
	len = snprintf(version, sizeof(version), " %u\n", format->version);
	if (size < kind_len + len || memcmp(data + kind_len, version, len))
		return -EPROTONOSUPPORT;

	len += kind_len;
	memcpy(body, data + len, size - len);
	body[size - len] = '\0';
	return 0;
}

int durable_read(const char *path, const struct durable_format *format,
		 char body[DURABLE_MAX])
{
	char data[DURABLE_MAX];
	ssize_t size;
	int fd, err;

	/* O_NONBLOCK: a FIFO given by mistake must not hang the caller. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return -errno;
	size = read(fd, data, sizeof(data));
	err = size < 0 ? -errno : durable_decode(data, size, format, body);
	close(fd);
	return err;
}

/* Open the folder that holds @path, so that it can be synced. */
static int open_folder(const char *path)
{
	char copy[PATH_MAX];
	int fd;

	if (snprintf(copy, sizeof(copy), "%s", path) >= (int)sizeof(copy))
		return -ENAMETOOLONG;
	fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int write_synced(int fd, const char *data, size_t size)
{
	while (size) {
		ssize_t done = write(fd, data, size);

		if (done < 0)
			return -errno;
		data += done;
		size -= done;
	}
	return fsync(fd) ? -errno : 0;
}

/* Replace the file @name in the open @folder with one that holds @data. */
static int replace(int folder, const char *name, const char *data, size_t size)
{
	char next[NAME_MAX + 1];
	int fd, err;

	if (snprintf(next, sizeof(next), "%s.new", name) >= (int)sizeof(next))
		return -ENAMETOOLONG;
	/*
	 * The temporary name is always the same, so crashes leave at most one
	 * stray file.
	 */
	unlinkat(folder, next, 0);
	fd = openat(folder, next, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    0644);
	if (fd < 0)
		return -errno;
	err = write_synced(fd, data, size);
	if (close(fd) && !err)
		err = -errno;
	if (!err && renameat(folder, next, folder, name))
		err = -errno;
	if (err) {
		unlinkat(folder, next, 0);
		return err;
	}
	return fsync(folder) ? -errno : 0;
}

int durable_write(const char *path, const struct durable_format *format,
		  const char *body)
{
	char data[DURABLE_MAX], target[PATH_MAX];
	struct stat old;
	int folder, err;
	size_t size;

	/* The rename would replace a node such as /dev/null itself. */
	if (!stat(path, &old) && !S_ISREG(old.st_mode))
		return S_ISDIR(old.st_mode) ? -EISDIR : -ESPIPE;

	size = snprintf(data, sizeof(data), "%s %u\n%s", format->kind,
			format->version, body);
	if (size + TRAILER_LEN >= sizeof(data))
		return -EFBIG;
	if (data[size - 1] != '\n')
		return -EINVAL;
	make_trailer(data, size, data + size);

	if (!realpath(path, target) &&
	    snprintf(target, sizeof(target), "%s", path) >= (int)sizeof(target))
		return -ENAMETOOLONG;
	folder = open_folder(target);
	if (folder < 0)
		return folder;
	err = replace(folder, basename(target), data, size + TRAILER_LEN);
	close(folder);
	return err;
}

int durable_create_secret(const char *path, const char *data, size_t size)
{
	int folder = open_folder(path), fd, err;

	if (folder < 0)
		return folder;
	/* With O_EXCL, even a dangling symbolic link counts as an existing file. */
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0) {
		err = -errno;
		close(folder);
		return err;
	}
	/* The umask may have taken away the owner's own permissions. */
	err = fchmod(fd, 0600) ? -errno : write_synced(fd, data, size);
	if (close(fd) && !err)
		err = -errno;
	if (!err && fsync(folder))
		err = -errno;
	if (err)
		unlink(path);
	close(folder);
	return err;
}

const char *durable_strerror(int err)
{
	switch (err) {
	case -EBADMSG:
		return "the file is damaged";
	case -ENOMSG:
		return "the file holds another kind of record";
	case -EPROTONOSUPPORT:
		return "the file was written by another version of uuid7";
	case -ESPIPE:
		return "not a regular file";
	default:
		return strerror(-err);
	}
}
