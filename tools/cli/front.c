// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The program that is installed as uuid7. Scripts run it once for each ID, and
 * loading the libraries for JSON, hashes and compressed files would take most of
 * that time. So it links none, only makes IDs, and leaves all else to uuid7-full,
 * which is the whole command.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "commands/commands.h"
#include "commands/named.h"
#include "formats/digits.h"
#include "output.h"
#include "when.h"

/* From this program's folder, so that an installed tree can be moved. */
#define FULL_PROGRAM "/../libexec/uuid7/uuid7-full"
#define MAX_WORDS    64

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

/*
 * In place of named.c and digits.c, which need libraries. A run that calls them does
 * so for its first ID, before it has printed anything.
 */
#pragma GCC diagnostic ignored "-Wunused-parameter"

void named_make(const struct args *args, int version, uint8_t *uuid)
{
	run_full_program();
}

bool hex_read(const char *text, size_t length, const char *ignored,
	      uint8_t *bytes, size_t size)
{
	run_full_program();
}

bool base64url_read(const char *text, size_t length, uint8_t *bytes,
		    size_t size)
{
	run_full_program();
}

size_t hex_write(const uint8_t *bytes, size_t size, char *text)
{
	run_full_program();
}

size_t base64_write(const uint8_t *bytes, size_t size, bool for_url, char *text)
{
	run_full_program();
}

int main(int argc, char **argv)
{
	/* The parser reorders its copy. */
	char *words[MAX_WORDS];
	struct args args;
	int status;

	arguments = argv;
	if (argc >= MAX_WORDS || (argc > 1 && argv[1][0] != '-'))
		run_full_program();
	memcpy(words, argv, (argc + 1) * sizeof(*argv));
	options_parse(&make_command, argc, words, &args);
	if (args.count || args.option[OPT_HELP] || args.option[OPT_VERSION])
		run_full_program();

	when_set_zone(&args);
	status = make_command.run(&args);
	out_close();
	return status;
}
