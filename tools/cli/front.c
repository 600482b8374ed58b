// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The program that is installed as uuid7.
 *
 * A script runs the command once for each ID, so the time to start is most of
 * the cost, and each shared library adds nearly a tenth to it. This program
 * therefore links only libc. It reads its options, and if they ask for one v7,
 * ULID or v4, it prints that ID. For anything else it executes uuid7-full, which
 * is the whole command and starts in main.c.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <uuid7.h>

#include "../../userspace/lib/random.h"
#include "../common/flags.h"
#include "formats/uuid.h"
#include "output.h"

/* Relative to this program's folder, so that an installed tree can be moved. */
#define FULL_PROGRAM "/../libexec/uuid7/uuid7-full"

static int make_v4(uuid7_t *id)
{
	int error = uuid7_random(id, sizeof(*id));

	if (!error)
		uuid_set_version(id->bytes, 4);
	return error;
}

/* The types that this program makes itself. The first is the default. */
static const struct simple_type {
	const char *name;
	int (*make)(uuid7_t *id);
	unsigned int format;
} simple_types[] = {
	{ "v7", uuid7_next, UUID7_FORMAT_TEXT },
	{ "ulid", uuid7_next, UUID7_FORMAT_ULID },
	{ "v4", make_v4, UUID7_FORMAT_TEXT },
};

/* Returns the type of the one ID that is wanted, or NULL if more is asked. */
static const struct simple_type *parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "type", required_argument, NULL, 't' },
		{ 0 },
	};
	/* "+" leaves @argv in order, and ":" leaves the messages to uuid7-full. */
	int code = next_flag(argc, argv, "+:t:", options, NULL);

	if (optind < argc)
		return NULL;
	if (code == -1)
		return &simple_types[0];
	for (size_t i = 0; code == 't' && i < ARRAY_SIZE(simple_types); i++)
		if (!strcmp(optarg, simple_types[i].name))
			return &simple_types[i];
	return NULL;
}

static _Noreturn void run_full_program(char **argv)
{
	char path[PATH_MAX + sizeof(FULL_PROGRAM)] = "";

	/* A chroot may lack /proc, so the path given to execve() is a second try. */
	if (readlink("/proc/self/exe", path, PATH_MAX) < 0 &&
	    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	    !realpath((const char *)getauxval(AT_EXECFN), path))
		die("cannot find its own folder: %s", strerror(errno));
	stpcpy(strrchr(path, '/'), FULL_PROGRAM);
	execv(path, argv);
	die("cannot run %s: %s", path, strerror(errno));
}

int main(int argc, char **argv)
{
	const struct simple_type *type = parse_options(argc, argv);
	char text[UUID7_SIZE_TEXT];
	uuid7_t id;
	int error;

	if (!type)
		run_full_program(argv);

	error = type->make(&id);
	if (error)
		die("cannot make IDs: %s", uuid7_strerror(error));
	uuid7_format(&id, type->format, text, sizeof(text));
	out_line(text, strlen(text));
	out_close();
	return EXIT_SUCCESS;
}
