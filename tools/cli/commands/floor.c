// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 floor" prints, raises, saves or restores the floor, which is an ID that
 * all new ones sort after.
 *
 * Setting a floor never lowers the module's IDs, and saving one never lowers the
 * file's. Otherwise a module that was loaded under a wrong clock, and never
 * restored, would wipe out the last boot's floor. The exception is a save after
 * "uuid7 reset", by which the operator has said that the old floor is wrong.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "../../common/durable.h"
#include "../../common/times.h"
#include "../admin/device.h"
#include "../admin/floor_file.h"
#include "../formats/id.h"
#include "../output.h"
#include "commands.h"

/* Get an ID that no ID issued so far exceeds. */
static void read_last(uuid7_t *id)
{
	struct uuid7_info info;

	device_require(UUID7_FORMAT_RAW, &info);
	memcpy(id, info.last_id, sizeof(*id));
}

static int print_floor(void)
{
	uuid7_t last;

	read_last(&last);
	out_ids(&(struct style){ .form = FORM_TEXT }, &last, sizeof(last), 1);
	return EXIT_SUCCESS;
}

/* Raise the floor to @id, which messages call @origin. Returns the exit status. */
static int set_floor(const uint8_t *id, const char *origin)
{
	char lead[DURATION_TEXT_SIZE];
	struct uuid7_floor_args floor;
	struct uuid7_info info;
	int error;

	memcpy(floor.id, id, sizeof(floor.id));
	device_require(UUID7_FORMAT_RAW, &info);
	error = device_administer(DEVICE_UUID7, UUID7_IOC_SET_FLOOR, &floor);
	if (error == EINVAL || error == ERANGE) {
		complain(
			"%s: a floor must be a version 7 UUID, or such a ULID, from before the year 2248",
			origin);
		return EXIT_FAULT;
	}
	if (error)
		die("cannot set the floor: %s", strerror(error));

	device_require(UUID7_FORMAT_RAW, &info);
	if (info.lead_ns > 1000000000)
		complain(
			"IDs are %s ahead of the clock, and their time holds still until it catches up; if the clock is right, 'uuid7 reset' ends that",
			format_duration(lead, info.lead_ns / 1000000));
	return EXIT_SUCCESS;
}

static int set_from_operand(const char *text)
{
	static const struct id_type any;
	struct id id;
	const char *error = id_parse(&any, text, strlen(text), &id);

	if (!id_same_family(id.kind, ID_UUID))
		error = "not a UUID or a ULID";
	if (!error)
		return set_floor(id.bytes, quote_string(text));
	complain("%s: %s", quote_string(text), error);
	return EXIT_FAULT;
}

static _Noreturn void die_unreadable(const char *path, int error)
{
	bool unusable = error == -EBADMSG || error == -ENOMSG ||
			error == -EPROTONOSUPPORT;

	die("%s: %s%s", path, durable_strerror(error),
	    unusable ?
		    "; once the clock is right, replace it with 'uuid7 floor --force --save FILE'" :
		    "");
}

static int restore_floor(const char *path)
{
	uuid7_t stored;
	int error = floor_file_read(path, &stored);

	if (error == -ENOENT) {
		complain(
			"%s: no floor has been saved yet, so there is none to restore",
			path);
		return EXIT_SUCCESS;
	}
	if (error)
		die_unreadable(path, error);
	return set_floor(stored.bytes, path);
}

/*
 * Lock PATH.lock until the program exits. Without that, two saves could each
 * read the floor, and the one with the older floor could write last.
 */
static void lock_file(const char *path)
{
	char *name;
	int fd;

	if (asprintf(&name, "%s.lock", path) < 0)
		die("out of memory");
	fd = open(name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (fd < 0 || flock(fd, LOCK_EX))
		die("%s: %s", name, strerror(errno));
	free(name);
}

/* Whether "uuid7 reset" has run since the module was loaded. */
static bool was_reset(void)
{
	uint64_t resets;

	return device_counter("uuid7", "resets", &resets) && resets;
}

static int save_floor(const char *path, bool force)
{
	uuid7_t last, stored;
	int error;

	lock_file(path);
	read_last(&last);
	error = force ? -ENOENT : floor_file_read(path, &stored);
	if (error && error != -ENOENT)
		die_unreadable(path, error);
	if (!error && memcmp(&stored, &last, sizeof(last)) > 0 &&
	    !was_reset()) {
		complain(
			"%s: kept, as its floor is above every ID so far; --restore applies it, and --force replaces it",
			path);
		return EXIT_SUCCESS;
	}

	error = floor_file_write(path, &last);
	if (error)
		die("%s: %s", path, durable_strerror(error));
	return EXIT_SUCCESS;
}

static int run(const struct args *args)
{
	const char *save_path = args->option[OPT_SAVE],
		   *restore_path = args->option[OPT_RESTORE];

	if (args->count + !!save_path + !!restore_path > 1)
		die("give one ID, or --save, or --restore");
	option_only_for(args, OPT_FORCE, save_path, "--save");
	if ((save_path && !*save_path) || (restore_path && !*restore_path))
		die("the file's name is empty");

	if (save_path)
		return save_floor(save_path, args->option[OPT_FORCE]);
	if (restore_path)
		return restore_floor(restore_path);
	return args->count ? set_from_operand(args->operands[0]) :
			     print_floor();
}

const struct command floor_command = {
	.name = "floor",
	.synopsis = "uuid7 floor [ID | --save FILE [--force] | --restore FILE]",
	.summary = "Raise, save or restore the floor that new v7s and ULIDs sort after",
	.details = "Alone, it prints an ID that none so far sorts after.\n\n"
		   "Save it before an unload or a shutdown, and restore it after the load: order\n"
		   "then holds even if the clock went back. A save keeps a higher stored floor,\n"
		   "unless 'uuid7 reset' has run since the load. Raising the floor needs root.\n",
	.examples = "  uuid7 floor\n"
		    "  sudo uuid7 floor 017f22e2-79b0-7cc3-98c4-dc0c0c07398f\n"
		    "  sudo uuid7 floor --save /var/lib/uuid7/floor\n"
		    "  sudo uuid7 floor --restore /var/lib/uuid7/floor\n",
	.operands = OPERANDS_WORDS,
	.options = {
		{ .id = OPT_SAVE },
		{ .id = OPT_RESTORE },
		{ OPT_FORCE, "save even over a higher floor or a damaged file" },
	},
	.run = run,
};
