// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A stand-in for the module, which is linked in place of tools/lease/device.c.
 * It runs the kernel's Snowflake core, and keeps its state and its clock's
 * error in the file that $UUID7_STANDIN names. Each such file is one host, so a
 * test can have many hosts without a guest.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "core/snowflake.h"
#include "flakes.h"

static struct {
	bool loaded, denied;
	int64_t clock_error_ms;
	uint64_t vm_forks;
	struct uuid7_flake flake;
} kernel;

static struct uuid7_clock now;
static int fd;

/* Locks and loads the host's state. Returns the errno that a device would. */
static int enter(void)
{
	const char *path = getenv("UUID7_STANDIN");
	struct timespec wall, boot;

	fd = path ? open(path, O_RDWR | O_CREAT, 0600) : -1;
	if (fd < 0 || flock(fd, LOCK_EX) ||
	    pread(fd, &kernel, sizeof(kernel), 0) < 0)
		err(EXIT_FAILURE, "UUID7_STANDIN");
	clock_gettime(CLOCK_REALTIME, &wall);
	clock_gettime(CLOCK_BOOTTIME, &boot);
	now.wall_ms = wall.tv_sec * 1000 + wall.tv_nsec / UUID7_NS_PER_MS +
		      kernel.clock_error_ms;
	now.wall_ns = wall.tv_nsec % UUID7_NS_PER_MS;
	now.boot_ns = boot.tv_sec * 1000 * UUID7_NS_PER_MS + boot.tv_nsec;
	if (kernel.denied)
		return -EPERM;
	return kernel.loaded ? 0 : -ENOENT;
}

/* Saves the state if @result is 0, unlocks it, and returns @result. */
static int leave(int result)
{
	if (!result && pwrite(fd, &kernel, sizeof(kernel), 0) < 0)
		err(EXIT_FAILURE, "UUID7_STANDIN");
	close(fd);
	return result;
}

int device_info(struct uuid7_info *info)
{
	int result = enter();

	*info = (struct uuid7_info){ .vm_forks = kernel.vm_forks };
	uuid7_flake_info(&kernel.flake, &now, info);
	close(fd);
	return result;
}

int device_grant(const struct uuid7_grant *grant)
{
	return leave(enter() ?: uuid7_flake_grant(&kernel.flake, grant, &now));
}

int device_take(uint64_t *id)
{
	struct uuid7_unit unit;
	int result = enter() ?: uuid7_flake_unit(&kernel.flake, &now, &unit);

	if (result || !unit.left)
		return leave(result ?: -EAGAIN);
	*id = uuid7_flake_take(&kernel.flake, &unit, 1).first;
	return leave(0);
}

int device_control(const char *command, const char *argument)
{
	uint64_t nonce;

	if (getrandom(&nonce, sizeof(nonce), 0) < 0)
		return -errno;
	enter();
	if (!strcmp(command, "load")) {
		uuid7_flake_init(&kernel.flake, nonce, &now);
		kernel.vm_forks = 0;
		kernel.loaded = true;
	} else if (!strcmp(command, "unload")) {
		kernel.loaded = false;
	} else if (!strcmp(command, "deny")) {
		kernel.denied = true;
	} else if (!strcmp(command, "fork")) {
		uuid7_flake_void(&kernel.flake, nonce);
		kernel.vm_forks++;
	} else if (!strcmp(command, "clock") && argument) {
		kernel.clock_error_ms = strtoll(argument, NULL, 10) * 1000;
	} else {
		return leave(-EINVAL);
	}
	return leave(0);
}
