// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Talks to the module's devices, and explains why one cannot be used.
 *
 * An errno alone would mislead. ENOENT may mean a module that was never built,
 * one that the kernel refused, or a container without the device. diagnose()
 * tells these apart by files that any user may read in /proc, /sys and
 * /lib/modules.
 *
 * libuuid7 opens a device for reading, and makes sure that it is the module's.
 * Only the writable descriptor for administration is opened here.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <uuid7.h>

#include "../../common/number.h"
#include "../output.h"
#include "device.h"

#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"

/* Fill in @diagnosis with a one-word cause and a message in the manner of printf(). */
#define conclude(diagnosis, word, ...)                           \
	({                                                       \
		struct diagnosis *d = (diagnosis);               \
		d->cause = (word);                               \
		snprintf(d->text, sizeof(d->text), __VA_ARGS__); \
	})

bool read_first_line(const char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");
	bool got = file && fgets(text, size, file);

	if (file)
		fclose(file);
	if (got)
		text[strcspn(text, "\n")] = '\0';
	return got;
}

/* Whether the file at @path can be read, and has a line that contains @needle. */
static bool file_holds(const char *path, const char *needle)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char *line = NULL;
	size_t size = 0;

	if (!file)
		return false;
	while (!found && getline(&line, &size, file) > 0)
		found = strstr(line, needle);
	free(line);
	fclose(file);
	return found;
}

static bool secure_boot(void)
{
	/* Four bytes of attributes come before the value. */
	char variable[6] = { 0 };

	return read_first_line(SECURE_BOOT, variable, sizeof(variable)) &&
	       variable[4] == 1;
}

/* The name of the setting that makes this kernel refuse unsigned modules, or NULL. */
static const char *signature_rule(void)
{
	static const char lockdown[] = "/sys/kernel/security/lockdown";
	const char *rule = NULL;

	if (file_holds(lockdown, "[integrity]") ||
	    file_holds(lockdown, "[confidentiality]"))
		rule = "lockdown";
	else if (file_holds("/sys/module/module/parameters/sig_enforce", "Y"))
		rule = "module.sig_enforce";
	return rule && secure_boot() ? "Secure Boot" : rule;
}

/* Explain why the module is not loaded. */
static void diagnose_unloaded(struct diagnosis *diagnosis)
{
	const char *rule = signature_rule();
	struct utsname host = { 0 };
	char index[128];
	bool installed;

	uname(&host);
	snprintf(index, sizeof(index), "/lib/modules/%s/modules.dep",
		 host.release);
	installed = file_holds(index, "/uuid7.ko");

	if (file_holds("/proc/sys/kernel/modules_disabled", "1"))
		conclude(
			diagnosis, "modules_disabled",
			"the module is not loaded, and kernel.modules_disabled forbids loading any; load it at boot, before that is set");
	else if (rule)
		conclude(
			diagnosis, "signature_required",
			"the module is not loaded, and under %s the kernel refuses unsigned modules; %senrol its signing key (for DKMS: mokutil --import /var/lib/dkms/mok.pub, or /var/lib/shim-signed/mok/MOK.der if that exists), reboot, and run 'modprobe uuid7'",
			rule, installed ? "" : "install uuid7-dkms, ");
	else if (installed)
		conclude(
			diagnosis, "not_loaded",
			"the module is installed but not loaded; run 'modprobe uuid7', and see dmesg if that fails");
	else
		conclude(
			diagnosis, "not_installed",
			"the module is not loaded, and is not installed for kernel %s; on the host, install uuid7-dkms and this kernel's headers",
			host.release);
}

/* Explain EACCES from opening @path. */
static void diagnose_denied(const char *path, struct diagnosis *diagnosis)
{
	struct statvfs mount;
	struct stat file;

	if (!statvfs(path, &mount) && mount.f_flag & ST_NODEV)
		conclude(
			diagnosis, "nodev_mount",
			"%s is on a file system mounted nodev; bind-mount the host's device over it",
			path);
	else if (!stat(path, &file) && !(file.st_mode & 0004))
		conclude(
			diagnosis, "file_mode",
			"not permitted: %s has mode %04o, owner %u and group %u; join that group, or change the udev rule that set it",
			path, file.st_mode & 07777, file.st_uid, file.st_gid);
	else
		conclude(
			diagnosis, "security_policy",
			"not permitted: the mode of %s allows reading, so see the AppArmor or SELinux log",
			path);
}

void diagnose(const char *path, int error, struct diagnosis *diagnosis)
{
	bool absent = error == ENOENT || error == ENXIO || error == ENODEV;

	/* Ask /proc/misc whether the module is loaded, as a container may hide /sys. */
	if (absent && !file_holds("/proc/misc", " uuid7\n"))
		diagnose_unloaded(diagnosis);
	else if (error == ENOENT)
		conclude(
			diagnosis, "node_absent",
			"the module is loaded, but %s is absent here; pass it into the container or chroot (--device %s)",
			path, path);
	else if (absent || error == ENOTTY)
		conclude(
			diagnosis, "wrong_node",
			"%s is not the module's device of that name; its number changes with each load, so make it anew or restart the container",
			path);
	else if (error == EACCES)
		diagnose_denied(path, diagnosis);
	else if (error == EPERM)
		conclude(
			diagnosis, "device_cgroup",
			"not permitted: the device cgroup, or a seccomp filter, denies %s; allow it with --device, or DeviceAllow= in a systemd unit",
			path);
	else
		conclude(diagnosis, "other", "%s: %s", path,
			 uuid7_strerror(error));
}

int device_info(unsigned int format, struct uuid7_info *info)
{
	int fd, error = uuid7_open(format, 0, &fd);

	if (error)
		return error;
	close(fd);
	return uuid7_get_info(info);
}

void device_fail(const char *path, int error)
{
	struct diagnosis diagnosis;

	diagnose(path, -error, &diagnosis);
	die("%s", diagnosis.text);
}

void device_require(unsigned int format, struct uuid7_info *info)
{
	int error = device_info(format, info);

	if (error)
		device_fail(format == UUID7_FORMAT_U64 ? DEVICE_SNOWFLAKE :
							 DEVICE_UUID7,
			    error);
}

int device_administer(const char *path, unsigned long request,
		      const void *argument)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	int error = fd < 0 || ioctl(fd, request, argument) ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (error == EACCES || error == EPERM)
		die("%s: not permitted; this needs root (CAP_SYS_ADMIN, outside any user namespace) and write access to the device",
		    path);
	return error;
}

bool device_counter(const char *device, const char *name, uint64_t *value)
{
	char path[96], text[32];

	snprintf(path, sizeof(path), "/sys/class/misc/%s/%s", device, name);
	return read_first_line(path, text, sizeof(text)) &&
	       !parse_u64(text, value);
}
