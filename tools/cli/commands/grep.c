// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 grep": pass on lines byte for byte. By default any ID in a line makes it
 * match. With --first, --field, --sorted or --id only the line's own ID does.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../logs/mention.h"
#include "../logs/print.h"
#include "../logs/seek.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

struct grep {
	struct pick pick;
	/* Finds the IDs of the range, unless only a line's @own ID counts. */
	struct scan scan;
	bool own;
	int64_t since_ms, until_ms, window_ms;
	const struct mention *mention;
	bool records, only_ids, counting, sorted;
	/* What -H prints for the current file, or NULL. */
	const char *label;
	uint64_t matches;
	/* The current record: whether it may match, whether it has, and its lines until then. */
	bool may_match, matched;
	struct buffer held;
	bool overflowed;
};

/* What --sorted has seen of one file. */
struct order {
	/* False once the file has proved not to be in order. */
	bool holds;
	bool sought;
	int64_t newest_ms;
	/* How many IDs in a row were past the range by more than the window. */
	int past;
};

static void print(const struct grep *grep, const char *text, size_t length)
{
	if (!grep->counting)
		print_lines(grep->label, text, length);
}

/* With -o, print the IDs of the range. Returns whether there is one. */
static bool find_in_range(const struct grep *grep, const char *line,
			  size_t length)
{
	struct scan_text text = scan_text(line, length);
	bool found = false;
	int64_t unix_ms;
	struct id id;

	while ((!found || grep->only_ids) &&
	       scan_next(&grep->scan, &text, &id, &unix_ms)) {
		found = true;
		if (grep->only_ids)
			print(grep, id.text, id.length);
	}
	return found;
}

static bool holds_any(const struct grep *grep, const struct entry *entry)
{
	if (entry->text != entry->raw &&
	    find_in_range(grep, entry->text, entry->length))
		return true;
	return find_in_range(grep, entry->raw, entry->raw_length);
}

static bool is_in_range(const struct grep *grep, const struct entry *entry)
{
	return entry->kind == ENTRY_ID &&
	       entry->rank.unix_ms >= grep->since_ms &&
	       entry->rank.unix_ms < grep->until_ms;
}

static void match_line(struct grep *grep, const struct entry *entry)
{
	if (!(grep->own ? is_in_range(grep, entry) : holds_any(grep, entry)))
		return;
	grep->matches++;
	if (!grep->only_ids)
		print(grep, entry->raw, entry->raw_length);
	else if (grep->own)
		print(grep, entry->id->text, entry->id->length);
}

/* A later line may still make the record match. */
static void hold_line(struct grep *grep, const struct entry *entry)
{
	grep->overflowed |= grep->held.length + entry->raw_length >=
			    RECORD_LIMIT;
	if (!grep->overflowed && !grep->counting)
		buffer_add_line(&grep->held, entry->raw, entry->raw_length);
}

/* Above a file's first record, each line stands for itself. */
static void match_record(struct grep *grep, struct log *log,
			 const struct entry *entry)
{
	if (entry->kind == ENTRY_ID || !log->has_ids) {
		grep->may_match = !grep->own || is_in_range(grep, entry) ||
				  (grep->since_ms == INT64_MIN &&
				   grep->until_ms == INT64_MAX);
		grep->matched = false;
		grep->overflowed = false;
		grep->held.length = 0;
	}
	if (!grep->may_match)
		return;
	if (!grep->matched) {
		grep->matched = grep->mention ?
					mention_is_in(grep->mention, entry) :
					grep->own || holds_any(grep, entry);
		if (!grep->matched) {
			hold_line(grep, entry);
			return;
		}
		if (grep->overflowed)
			die("%s: a record that matches is longer than the limit of 64 MiB",
			    log_name(log));
		grep->matches++;
		if (grep->held.length)
			print(grep, grep->held.bytes, grep->held.length - 1);
	}
	print(grep, entry->raw, entry->raw_length);
}

/* Take in the time of an ID. False once the rest of the file is past the range. */
static bool follow_order(const struct grep *grep, struct log *log,
			 struct order *order, int64_t unix_ms)
{
	if (!order->sought) {
		order->sought = true;
		order->newest_ms = unix_ms;
		order->holds = seek_time(log, unix_ms, grep->since_ms,
					 grep->window_ms);
	}
	order->newest_ms = MAX(order->newest_ms, unix_ms);
	if (order->newest_ms - unix_ms > grep->window_ms)
		order->holds = false;
	order->past = unix_ms - grep->window_ms >= grep->until_ms ?
			      order->past + 1 :
			      0;
	return !order->holds || order->past < SEEK_WITNESSES;
}

/* Returns the exit status for a file that --sorted does not fit. */
static int grep_entries(struct grep *grep, struct log *log)
{
	struct order order = { .holds = true };
	struct id id;
	struct entry entry = { .id = &id };

	while (log_next(log, &entry)) {
		if (entry.kind == ENTRY_BAD)
			log_warn(log, &entry);
		if (grep->records)
			match_record(grep, log, &entry);
		else
			match_line(grep, &entry);
		if (grep->sorted && entry.kind == ENTRY_ID &&
		    !follow_order(grep, log, &order, entry.rank.unix_ms))
			break;
	}
	if (order.holds)
		return EXIT_SUCCESS;
	complain(
		"%s: is not in ID order within --window, so lines may be missing; drop --sorted, or sort it with 'uuid7 merge'",
		log_name(log));
	return EXIT_TROUBLE;
}

static int grep_file(struct grep *grep, const char *path, bool labelled)
{
	uint64_t matches_before = grep->matches;
	int status = EXIT_SUCCESS, closed;
	struct entry entry;
	struct log log;

	log_open(&log, path, &grep->pick);
	grep->label = labelled ? log_name(&log) : NULL;
	if (grep->own || grep->records)
		status = grep_entries(grep, &log);
	else
		while (log_next_text(&log, &entry))
			match_line(grep, &entry);
	closed = log_report(&log, NEED_NOTHING);
	log_close(&log);
	if (grep->counting && labelled && closed != EXIT_TROUBLE)
		out_printf("%s:%" PRIu64 "\n", grep->label,
			   grep->matches - matches_before);
	return MAX(status, closed);
}

static void configure(struct grep *grep, const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	const char *const *option = args->option;
	bool ranged = option[OPT_SINCE] || option[OPT_UNTIL] || option[OPT_FOR];

	*grep = (struct grep){
		.own = option[OPT_FIRST] || option[OPT_FIELD] ||
		       option[OPT_SORTED] || option[OPT_ID],
		.since_ms = INT64_MIN,
		.until_ms = INT64_MAX,
		.mention = mention_from(args, type),
		.window_ms = settings_duration_ms(args, OPT_WINDOW,
						  DEFAULT_WINDOW_MS),
		.records = option[OPT_RECORDS] || option[OPT_ID],
		.only_ids = option[OPT_ONLY_MATCHING],
		.counting = option[OPT_COUNT_MATCHES],
		.sorted = option[OPT_SORTED],
	};
	option_exclude(args, OPT_ONLY_MATCHING, OPT_RECORDS);
	option_exclude(args, OPT_ONLY_MATCHING, OPT_COUNT_MATCHES);
	option_exclude(args, OPT_ONLY_MATCHING, OPT_ID);
	option_only_for(args, OPT_WINDOW, grep->sorted, "--sorted");
	if (!ranged && !grep->mention)
		die("give --since TIME, --until TIME or --id ID");
	option_only_for(args, OPT_SORTED, ranged, "--since and --until");
	option_only_for(args, OPT_ZONE, ranged, "--since and --until");
	option_only_for(args, OPT_LOCAL, ranged, "--since and --until");
	if (ranged)
		when_range(args, type, &grep->since_ms, &grep->until_ms);
	pick_timed(&grep->pick, args, type, grep->since_ms, grep->until_ms);
	grep->pick.records = grep->records || grep->sorted;
	if (!grep->own)
		option_check(args, OPT_AS,
			     scan_init(&grep->scan, type, grep->since_ms,
				       grep->until_ms, time_to_ms(when_now())));
}

static int run(const struct args *args)
{
	bool labelled = args->option[OPT_WITH_FILENAME];
	int status = EXIT_SUCCESS;
	struct grep grep;

	configure(&grep, args);
	for (int i = 0; i < MAX(args->count, 1); i++)
		if (grep_file(&grep, args->count ? args->operands[i] : "-",
			      labelled))
			status = EXIT_TROUBLE;
	if (grep.counting && !labelled)
		out_printf("%" PRIu64 "\n", grep.matches);
	free(grep.held.bytes);
	return status ?: grep.matches ? EXIT_SUCCESS : EXIT_FAULT;
}

const struct command grep_command = {
	.name = "grep",
	.synopsis = "uuid7 grep --since TIME --until TIME [OPTION...] [FILE...]\n"
		    "       uuid7 grep --id ID [OPTION...] [FILE...]",
	.summary = "Print the lines of a time range, or the records with an ID",
	.details = "It finds v1, v6 and v7 UUIDs, ULIDs and KSUIDs anywhere in a line, and\n"
		   "Snowflakes if --as names their layout. Either end may be left open.\n\n" HELP_FIELD HELP_LAYOUTS HELP_WHEN,
	.examples = "  echo started | uuid7 tag | uuid7 grep --since -5m --for 10m\n"
		    "  echo 'msg 175928847299117063' | uuid7 grep --as discord --until 2017-01-01\n",
	.operands = OPERANDS_WORDS,
	.options = {
		RANGE_OPTIONS,
		{ .id = OPT_ID },
		PICK_OPTIONS,
		{ .id = OPT_RECORDS },
		{ .id = OPT_WITH_FILENAME },
		{ OPT_COUNT_MATCHES, "print only how many lines match" },
		{ .id = OPT_ONLY_MATCHING },
		{ .id = OPT_SORTED },
		{ .id = OPT_WINDOW },
		{ OPT_AS, "find only this type, or Snowflakes of this layout" },
		{ .id = OPT_LAYOUT },
	},
	.run = run,
};
