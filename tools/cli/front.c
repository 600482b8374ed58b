// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The program that is installed as uuid7. Scripts run it once for each ID, and
 * loading the libraries for JSON, hashes and compressed files would take most of
 * that time. So it only makes IDs, and leaves all else to uuid7-full, which is the
 * whole command.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "commands/commands.h"
#include "named.h"
#include "output.h"
#include "when.h"

/* From this program's folder, so that an installed tree can be moved. */
#define FULL_PROGRAM "/../libexec/uuid7/uuid7-full"

static char **arguments;

static _Noreturn void run_full_program(void)
{
	char path[PATH_MAX + sizeof(FULL_PROGRAM)];

	/* A chroot may lack /proc. */
	if (!realpath("/proc/self/exe", path) &&
	    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	    !realpath((const char *)getauxval(AT_EXECFN), path))
		die("cannot find its own folder: %s", strerror(errno));
	stpcpy(strrchr(path, '/'), FULL_PROGRAM);
	execv(path, arguments);
	die("cannot run %s: %s", path, strerror(errno));
}

/* In place of named.c, which needs the hashes. Nothing has been printed yet. */
void named_make(const struct args *args, int version, uint8_t *uuid)
{
	(void)args, (void)version, (void)uuid;
	run_full_program();
}

int main(int argc, char **argv)
{
	/* The parser reorders its copy. */
	char **words = resize(NULL, argc + 1, sizeof(*argv));
	struct args args;
	int status;

	arguments = argv;
	if (argc > 1 && argv[1][0] != '-')
		run_full_program();
	memcpy(words, argv, (argc + 1) * sizeof(*argv));
	options_parse(&make_command, argc, words, &args);
	if (args.count || args.option[OPT_HELP] || args.option[OPT_VERSION])
		run_full_program();

	when_set_zone(&args);
	status = make_command.run(&args);
	out_close();
	free(words);
	return status;
}
