/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef TOOLS_FLAGS_H
#define TOOLS_FLAGS_H

#include <getopt.h>

/*
 * getopt_long(), but an abbreviated option ends the program with status 2:
 * the next new option could make it ambiguous, and break a script.
 */
int next_flag(int argc, char **argv, const char *letters,
	      const struct option *options, int *index);

#endif
