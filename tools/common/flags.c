// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* getopt_long() without its acceptance of abbreviated options. */
#include <err.h>
#include <string.h>

#include "flags.h"

int next_flag(int argc, char **argv, const char *letters,
	      const struct option *options, int *index)
{
	int found = -1,
	    code = getopt_long(argc, argv, letters, options, &found);
	const char *word;
	size_t length;

	if (found < 0)
		return code;
	/*
	 * The option is the last argument that was read, unless its value came
	 * apart.
	 */
	word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
	length = strcspn(word, "=");
	if (length != strlen("--") + strlen(options[found].name))
		errx(2, "%.*s is not an option; write --%s in full",
		     (int)length, word, options[found].name);
	if (index)
		*index = found;
	return code;
}
