/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Parses options in the same way for all our programs. */
#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include <getopt.h>

/*
 * Like getopt_long(), but an abbreviated option ends the program with status 2.
 * A later release could make the abbreviation ambiguous, and so break a script.
 */
int next_flag(int argc, char **argv, const char *letters,
	      const struct option *options, int *index);

#endif
