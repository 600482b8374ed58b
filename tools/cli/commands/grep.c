// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* "uuid7 grep": pass on the lines that formats/scan.c picks, byte for byte. */
#include <stdlib.h>

#include "../../common/times.h"
#include "../formats/scan.h"
#include "../lines.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

#define LINE_LIMIT (16 << 20)

static bool grep_file(const struct scan *scan, const char *path)
{
	bool matched = false;
	struct lines lines;
	const char *line;
	size_t length;

	lines_open(&lines, path, LINE_LIMIT, LINES_LOG);
	while ((line = lines_next(&lines, &length))) {
		struct scan_text text = scan_text(line, length);
		int64_t unix_ms;
		struct id id;

		if (scan_next(scan, &text, &id, &unix_ms)) {
			out_line(line, length);
			matched = true;
		}
	}
	lines_close(&lines);
	return matched;
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	int64_t since_ms, until_ms;
	struct scan scan;
	bool matched;

	when_range(args, type, &since_ms, &until_ms);
	option_check(args, OPT_AS,
		     scan_init(&scan, type, since_ms, until_ms,
			       time_to_ms(when_now())));

	matched = !args->count && grep_file(&scan, "-");
	for (int i = 0; i < args->count; i++)
		matched |= grep_file(&scan, args->operands[i]);
	return matched ? EXIT_SUCCESS : EXIT_FAULT;
}

const struct command grep_command = {
	.name = "grep",
	.synopsis = "uuid7 grep --since TIME --until TIME [--as TYPE] [FILE...]",
	.summary = "Print the lines that hold an ID from a time range",
	.details = "It finds v1, v6 and v7 UUIDs, ULIDs and KSUIDs anywhere in a line, and\n"
		   "Snowflakes if --as names their layout. Either end may be left open.\n\n" HELP_LAYOUTS HELP_WHEN,
	.examples = "  echo started | uuid7 tag | uuid7 grep --since -5m\n"
		    "  echo 'msg 175928847299117063' | uuid7 grep --as discord --until 2017-01-01\n",
	.operands = OPERANDS_WORDS,
	.options = {
		{ .id = OPT_SINCE },
		{ .id = OPT_UNTIL },
		{ OPT_AS, "find only this type, or Snowflakes of this layout" },
		{ .id = OPT_LAYOUT },
	},
	.run = run,
};
