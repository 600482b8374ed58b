// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 merge" prints the records of several logs in ID order. This file reads its
 * options, and logs/merge.h says where the work is done.
 */
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "../logs/merge.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

static void configure(struct sorting *sorting, const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	const char *const *option = args->option;
	bool ranged = option[OPT_SINCE] || option[OPT_UNTIL] || option[OPT_FOR];

	*sorting = (struct sorting){
		.window_ms = settings_duration_ms(args, OPT_WINDOW,
						  DEFAULT_WINDOW_MS),
		.since_ms = INT64_MIN,
		.until_ms = INT64_MAX,
		.mention = mention_from(args, type),
		.printed_ms = INT64_MIN,
	};
	option_only_for(args, OPT_ZONE, ranged, "--since and --until");
	option_only_for(args, OPT_LOCAL, ranged, "--since and --until");
	if (ranged)
		when_range(args, type, &sorting->since_ms, &sorting->until_ms);
	selector_init_timed(&sorting->selector, args, type, sorting->since_ms,
			    sorting->until_ms);
	sorting->selector.records = true;
	sorting->selector.field_is_optional = true;
	sorting->selector.live = option[OPT_FOLLOW];
}

/* Raise the soft limit on open files, which is low only for programs that use select(). */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* Every file is opened before any output, so that a wrong name costs nothing. */
static void merge(struct merger *merger, const char *const *paths, int count)
{
	for (int i = 0; i < count; i++) {
		const struct log *log =
			&merger_add(merger, paths[i])->sorter.log;

		if (log->lines.input.error)
			die("%s: %s", log_name(log), log->lines.input.error);
	}
	merger_print(merger, INT64_MAX);
}

static int run(const struct args *args)
{
	static const char *const standard_input = "-";
	const char *const *paths = args->count ? args->operands :
						 &standard_input;
	struct merger merger = { .labelled = args->option[OPT_WITH_FILENAME] };
	int count = MAX(args->count, 1), standard_inputs = 0;

	configure(&merger.sorting, args);
	for (int i = 0; i < count; i++)
		if (!strcmp(paths[i], "-") && standard_inputs++)
			die("standard input is given twice");
	allow_many_files();
	if (args->option[OPT_FOLLOW])
		follow(&merger, paths, count);
	else
		merge(&merger, paths, count);
	return merger_close(&merger);
}

const struct command merge_command = {
	.name = "merge",
	.synopsis = "uuid7 merge [--follow] [--id ID] [--since TIME] [OPTION...] [FILE...]",
	.summary = "Print the records of several logs in ID order",
	.details = "A record is a line and the further lines that belong to it, such as a stack\n"
		   "trace. It sorts by its own ID, by default the newest in its first line. A file\n"
		   "may be out of order within the window. Beyond that, its first late line is\n"
		   "named and the exit status is 1.\n\n" HELP_FIELD HELP_WHEN,
	.examples = "  uuid7 merge <(seq 3 | uuid7 tag) <(seq 3 | uuid7 tag -t ulid)\n"
		    "  id=$(uuid7); echo \"paid req=$id\" | uuid7 tag | uuid7 merge --id \"$id\"\n"
		    "  echo '{\"msg\":\"up\"}' | uuid7 tag --json id | uuid7 merge -H --field id\n",
	.operands = OPERANDS_WORDS,
	.options = {
		{ .id = OPT_ID },
		RANGE_OPTIONS,
		{ .id = OPT_FOLLOW },
		SELECTOR_OPTIONS,
		{ .id = OPT_WINDOW },
		{ .id = OPT_WITH_FILENAME },
		{ OPT_AS, "take only this type, or Snowflakes of this layout" },
		{ .id = OPT_LAYOUT },
	},
	.run = run,
};
