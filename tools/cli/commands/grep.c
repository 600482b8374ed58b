// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 grep" prints the lines or records that match, byte for byte. By default, any
 * ID in a line can put it in the range. With --first, --field, --sorted or --id, only
 * the own ID can.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>

#include "../logs/search.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

/* A record that may have more lines, or that waits for an earlier one to be printed. */
struct candidate {
	TAILQ_ENTRY(candidate) link;
	/* Its lines that have not been printed. */
	struct buffer held;
	unsigned int source;
	uint64_t last_line;
	bool in_range, matched;
	/* It has no more lines. */
	bool ended;
	/* It is too long to hold, which is an error only if it matches. */
	bool overflowed;
};

TAILQ_HEAD(candidates, candidate);

struct grep {
	struct selector selector;
	/* Finds the IDs of the range, unless only a line's @own ID counts. */
	struct scan scan;
	bool own;
	int64_t since_ms, until_ms, window_ms;
	const struct mention *mention;
	bool records, only_ids, counting, sorted;
	/* What -H prints for the current file, or NULL. */
	const char *label;
	uint64_t matches;
	/* Whether the last own ID was in the range. A record without one goes by that. */
	bool in_range;
	/* The records in the order of their first lines, and spare ones. */
	struct candidates queue, spare;
	/* Each source's last record, until it ends. */
	struct candidate *open[SOURCES];
	/* How many records in the queue have matched. */
	size_t queued_matches;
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

static void dequeue(struct grep *grep, struct candidate *record)
{
	grep->queued_matches -= record->matched;
	TAILQ_REMOVE(&grep->queue, record, link);
	TAILQ_INSERT_HEAD(&grep->spare, record, link);
}

static void end_record(struct grep *grep, struct candidate *record)
{
	grep->open[record->source] = NULL;
	record->ended = true;
	if (!record->matched)
		dequeue(grep, record);
}

static struct candidate *begin_record(struct grep *grep,
				      const struct entry *entry)
{
	struct candidate *record = TAILQ_FIRST(&grep->spare);
	struct buffer held = { 0 };

	if (record) {
		TAILQ_REMOVE(&grep->spare, record, link);
		held = record->held;
		held.length = 0;
	} else {
		record = resize(NULL, 1, sizeof(*record));
	}
	if (entry->kind == ENTRY_ID)
		grep->in_range = is_in_range(grep, entry);
	*record = (struct candidate){
		.held = held,
		.source = entry->source,
		.in_range = grep->in_range || !grep->own,
	};
	TAILQ_INSERT_TAIL(&grep->queue, record, link);
	grep->open[entry->source] = record;
	return record;
}

static void print_held(const struct grep *grep, struct candidate *record)
{
	if (record->matched && record->held.length) {
		print(grep, record->held.bytes, record->held.length - 1);
		record->held.length = 0;
	}
}

/*
 * Print the matches at the front of the queue, up to a record that could still be
 * continued by the line after @line. The lines of several sources may alternate in the
 * file, and waiting for that record keeps each one's lines together.
 */
static void print_queue(struct grep *grep, uint64_t line)
{
	struct candidate *record;

	while (grep->queued_matches && (record = TAILQ_FIRST(&grep->queue))) {
		print_held(grep, record);
		if (record->ended)
			dequeue(grep, record);
		else if (line - record->last_line >= RECORD_REACH)
			end_record(grep, record);
		else
			break;
	}
}

/* Print every match now, because the input may keep us waiting. */
static void print_all_held(struct grep *grep)
{
	struct candidate *record;

	TAILQ_FOREACH(record, &grep->queue, link)
	print_held(grep, record);
}

static void add_line(struct grep *grep, const struct log *log,
		     struct candidate *record, const struct entry *entry)
{
	if (!record->matched &&
	    (grep->mention ? mention_is_in(grep->mention, entry) :
			     grep->own || holds_any(grep, entry))) {
		record->matched = true;
		grep->matches++;
		grep->queued_matches++;
	}
	record->overflowed |= record->held.length + entry->raw_length >=
			      RECORD_LIMIT;
	if (record->overflowed && record->matched)
		die("%s: a record that matches is longer than the limit of 64 MiB",
		    log_name(log));
	if (!record->overflowed && !grep->counting)
		buffer_add_line(&record->held, entry->raw, entry->raw_length);
}

static void match_record(struct grep *grep, const struct log *log,
			 const struct entry *entry)
{
	struct candidate *record = grep->open[entry->source];
	const struct lines *lines = &log->lines;

	if (record && entry->starts)
		end_record(grep, record);
	if (!record || entry->starts)
		record = begin_record(grep, entry);
	record->last_line = lines->number;
	if (record->in_range)
		add_line(grep, log, record, entry);
	print_queue(grep, lines->number);
	if (lines->start == lines->end && !input_is_regular(&lines->input))
		print_all_held(grep);
}

/* End all the records at the end of a file, and print those that match. */
static void end_records(struct grep *grep)
{
	for (size_t i = 0; i < SOURCES; i++)
		if (grep->open[i])
			end_record(grep, grep->open[i]);
	print_queue(grep, UINT64_MAX);
}

/*
 * For --sorted, take in the time of an own ID. The first makes the log seek to the
 * range. Returns false once the rest of the file is past the range.
 */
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

/* Search a file by own IDs or by records. It is an error if --sorted does not fit it. */
static int grep_entries(struct grep *grep, struct log *log)
{
	struct order order = { .holds = true };
	struct id id;
	struct entry entry = { .id = &id };
	size_t until_skip = 0;

	grep->in_range = grep->since_ms == INT64_MIN &&
			 grep->until_ms == INT64_MAX;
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
		until_skip -= MIN(until_skip, entry.raw_length + 1);
		if (grep->selector.only_boundaries && !until_skip &&
		    !grep->queued_matches)
			until_skip = skip_to_mention(log, grep->mention);
	}
	end_records(grep);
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

	log_open(&log, path, &grep->selector);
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
	selector_init_timed(&grep->selector, args, type, grep->since_ms,
			    grep->until_ms);
	grep->selector.records = grep->records || grep->sorted;
	/* Without a range, no ID's time matters, and a field may hold one that has none. */
	grep->selector.only_boundaries = !ranged;
	grep->selector.needs_time = ranged;
	grep->selector.scan.timeless = !ranged && option[OPT_FIELD];
	TAILQ_INIT(&grep->queue);
	TAILQ_INIT(&grep->spare);
	if (!grep->own)
		option_check(args, OPT_AS,
			     scan_init(&grep->scan, type, grep->since_ms,
				       grep->until_ms, time_to_ms(when_now())));
}

static int run(const struct args *args)
{
	bool labelled = args->option[OPT_WITH_FILENAME];
	int status = EXIT_SUCCESS;
	struct candidate *record;
	struct grep grep;

	configure(&grep, args);
	for (int i = 0; i < MAX(args->count, 1); i++)
		if (grep_file(&grep, args->count ? args->operands[i] : "-",
			      labelled))
			status = EXIT_TROUBLE;
	if (grep.counting && !labelled)
		out_printf("%" PRIu64 "\n", grep.matches);
	while ((record = TAILQ_FIRST(&grep.spare))) {
		TAILQ_REMOVE(&grep.spare, record, link);
		free(record->held.bytes);
		free(record);
	}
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
		SELECTOR_OPTIONS,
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
