// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 verify" checks that IDs are valid, unique and rising. Each good ID is compared
 * by value with the good one before it. So one stray ID counts as one fault, and the
 * memory is constant. With --unordered, each is looked up among all before it instead.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../formats/bytes.h"
#include "../formats/uuid.h"
#include "../input/seen.h"
#include "../input/source.h"
#include "../logs/log.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

#define LISTED_FAULTS 100
/* This many IDs are looked up together, so that their cache misses overlap. */
#define BATCH	      16

enum fault {
	BAD,
	DUPLICATE,
	DISORDER,
	FAULTS
};

struct verifier {
	struct source source;
	/* The input is logs, and not lists of IDs. */
	bool reads_logs;
	/* NULL unless --unordered. */
	struct seen *seen;
	/* The last good ID and its line, or 0. Its text is gone. */
	struct id previous;
	uint64_t previous_serial;
	size_t nanoid_length;
	uint64_t ids, faults[FAULTS], max_listed;
	/* In logs: the lines that hold text but no ID. */
	uint64_t passed_over;
};

static bool holds_any(const struct id *id, const char *set)
{
	for (; *set; set++)
		if (memchr(id->text, *set, id->length))
			return true;
	return false;
}

/* The kind of an ID with other words beside it, or ID_ANY if there is none. */
static enum id_kind kind_among_words(const struct id_type *type,
				     const struct id *line)
{
	struct scan_text text = scan_text(line->text, line->length);
	struct scan scan;
	int64_t unix_ms;
	struct id id;

	if (!holds_any(line, " \t,;|=:/") ||
	    scan_init_pasted(&scan, type, time_to_ms(when_now())) ||
	    !scan_next(&scan, &text, &id, &unix_ms))
		return ID_ANY;
	return id.kind;
}

/*
 * What to add to the message about a line of a list that is no ID. A hint starts with a
 * space, or is empty. The @item's header_line is cleared if --skip would be no cure.
 */
static const char *hint_for_bad_line(const struct id_type *type,
				     struct source_item *item)
{
	enum id_kind kind = kind_among_words(type, &item->id);
	bool has_columns = item->header_line && holds_any(&item->id, "\t,;|");

	if (kind != ID_ANY || resembles_id(item->id.text, item->id.length))
		item->header_line = 0;
	if (kind == ID_SNOWFLAKE && type->kind != ID_SNOWFLAKE)
		return " (to read each line's ID, use --first --as snowflake, or --field)";
	if (kind != ID_ANY)
		return " (to read each line's ID, use --first or --field)";
	if (!has_columns || !item->header_line)
		return "";
	item->header_line = 0;
	return " (if it is a header, name the IDs' column with --field)";
}

/* Likewise for an ID that sorts before the one above it. */
static const char *hint_for_disorder(const struct id *id,
				     const struct id *previous)
{
	int version = id->kind == ID_UUID ? uuid_version(id->bytes) : 0;
	const char *tie_hint = id_kinds[id->kind]->tie_hint;
	int64_t unix_ms, previous_ms;

	if (version == 1)
		return " (v1 does not sort by time; use --unordered)";
	if (id->kind == ID_SNOWFLAKE || id->kind == ID_SQIDS)
		return "";
	if (!id_time(id, NULL, &unix_ms))
		return " (such IDs hold no time to sort by; use --unordered)";
	if (tie_hint && id_time(previous, NULL, &previous_ms) &&
	    unix_ms == previous_ms)
		return tie_hint;
	return "";
}

/* Count a fault, and list it. @other is the line that @problem refers to, or 0. */
static void report(struct verifier *verifier, enum fault fault,
		   struct source_item *item, const char *problem,
		   uint64_t other)
{
	char place[SOURCE_PLACE_SIZE], text[SOURCE_PLACE_SIZE + 256];
	const char *message, *hint = "";

	if (++verifier->faults[fault] > verifier->max_listed)
		return;
	if (fault == DISORDER)
		hint = hint_for_disorder(&item->id, &verifier->previous);
	else if (item->error && !verifier->reads_logs)
		hint = hint_for_bad_line(verifier->source.type, item);
	snprintf(text, sizeof(text), "%s%s%s", problem,
		 other ? source_refer(&verifier->source, other, place) : "",
		 hint);
	message = source_explain(&verifier->source, item, text);
	out_line(message, strlen(message));
}

/*
 * Whether an ID can be compared with those before it. UUIDs, ULIDs and TypeIDs compare
 * with each other, and the other kinds only with their own.
 */
static bool check_kind(struct verifier *verifier, struct source_item *item)
{
	const struct id *id = &item->id, *previous = &verifier->previous;
	size_t length = id->kind == ID_NANOID ?
				nanoid_length(id->text, id->length) :
				0;
	char problem[64];

	if (!verifier->previous_serial) {
		verifier->nanoid_length = length;
		return true;
	}
	if (id->kind != previous->kind &&
	    !id_same_family(id->kind, previous->kind))
		snprintf(problem, sizeof(problem), "%s, but there is %s on ",
			 id_kinds[id->kind]->phrase,
			 id_kinds[previous->kind]->phrase);
	else if (length != verifier->nanoid_length)
		snprintf(problem, sizeof(problem),
			 "%zu characters, but there are %zu on ", length,
			 verifier->nanoid_length);
	else
		return true;
	report(verifier, BAD, item, problem, verifier->previous_serial);
	return false;
}

/* As memcmp(), which takes several times as long for the usual 16 bytes. */
static int compare(const struct id *a, const struct id *b)
{
	size_t size = MIN(a->size, b->size), at = 0;

	for (; at + 8 <= size; at += 8)
		if (load64(a->bytes + at) != load64(b->bytes + at))
			return load64(a->bytes + at) < load64(b->bytes + at) ?
				       -1 :
				       1;
	return memcmp(a->bytes + at, b->bytes + at, size - at) ?:
		       (int)a->size - (int)b->size;
}

static void check_order(struct verifier *verifier, struct source_item *item)
{
	int order = compare(&item->id, &verifier->previous);

	if (!order)
		report(verifier, DUPLICATE, item, "duplicate of ",
		       verifier->previous_serial);
	else if (order < 0)
		report(verifier, DISORDER, item,
		       "out of order: it sorts before ",
		       verifier->previous_serial);
}

static void check_unique(struct verifier *verifier, struct source_item *item,
			 const struct seen_probe *probe)
{
	uint32_t first;

	if (item->serial > UINT32_MAX)
		die("--unordered is limited to %" PRIu32 " lines", UINT32_MAX);
	first = seen_add(verifier->seen, probe, item->serial);
	if (first)
		report(verifier, DUPLICATE, item, "duplicate of ", first);
}

static void check_item(struct verifier *verifier, struct source_item *item,
		       const struct seen_probe *probe)
{
	if (item->error)
		report(verifier, BAD, item, item->error, 0);
	if (item->error || !check_kind(verifier, item))
		return;
	if (verifier->seen)
		check_unique(verifier, item, probe);
	else if (verifier->previous_serial)
		check_order(verifier, item);

	verifier->ids++;
	verifier->previous_serial = item->serial;
	verifier->previous.kind = item->id.kind;
	verifier->previous.size = item->id.size;
	/* A copy of a constant size needs no call. */
	if (item->id.size == UUID_SIZE)
		memcpy(verifier->previous.bytes, item->id.bytes, UUID_SIZE);
	else
		memcpy(verifier->previous.bytes, item->id.bytes, item->id.size);
}

/* Check files of one ID a line. The status that this returns ignores faults in IDs. */
static int check_lists(struct verifier *verifier)
{
	static struct source_item items[BATCH];
	struct seen_probe probes[BATCH];
	size_t count;

	while ((count = source_next_batch(&verifier->source, items, BATCH))) {
		for (size_t i = 0; verifier->seen && i < count; i++)
			if (!items[i].error)
				seen_prepare(verifier->seen, items[i].id.bytes,
					     items[i].id.size, &probes[i]);
		for (size_t i = 0; i < count; i++)
			check_item(verifier, &items[i], &probes[i]);
	}
	if (!verifier->source.without_ids)
		return EXIT_SUCCESS;
	complain("%s: has text, but no line was read as an ID",
		 file_name(verifier->source.without_ids));
	return EXIT_FAULT;
}

/* Check the next file as a log. The source only numbers its lines for the messages. */
static int check_log(struct verifier *verifier, const struct selector *selector)
{
	static struct source_item item;
	struct source *source = &verifier->source;
	struct entry entry = { .id = &item.id };
	uint64_t start = source->serial, passed_before = verifier->passed_over;
	int status;
	struct seen_probe probe;
	struct log log;

	source->starts[source->begun] = start;
	log_open(&log, source->names[source->begun++], selector);
	while (log.lines.number < source->skip &&
	       lines_try_next(&log.lines, &entry.length))
		continue;
	while (log_next(&log, &entry)) {
		/* Titles above a header are not rows. */
		if (entry.kind == ENTRY_HEADER && !log.has_ids)
			verifier->passed_over = passed_before;
		if (entry.kind != ENTRY_ID && entry.kind != ENTRY_BAD) {
			verifier->passed_over += entry.kind == ENTRY_TEXT;
			continue;
		}
		item.serial = start + entry.line;
		item.error = entry.kind == ENTRY_BAD ? entry.problem : NULL;
		if (verifier->seen && !item.error)
			seen_prepare(verifier->seen, item.id.bytes,
				     item.id.size, &probe);
		check_item(verifier, &item, &probe);
	}
	source->serial += log.lines.number;
	status = log_report(&log, NEED_ID_IN_TEXT);
	log_close(&log);
	return status;
}

static int check_logs(struct verifier *verifier, const struct args *args)
{
	struct source *source = &verifier->source;
	int status = EXIT_SUCCESS;
	struct selector selector;

	/* Among rising IDs, one without a time is something that the line quotes. */
	selector_init_any(&selector, args, source->type,
			  verifier->seen || source->type->kind != ID_ANY);
	selector.records = args->option[OPT_RECORDS];
	while (source->begun < source->count && status != EXIT_TROUBLE) {
		int checked = check_log(verifier, &selector);

		status = MAX(status, checked);
	}
	/* A stack trace has no first ID, but a missing field may be a fault. */
	if (selector.field && verifier->passed_over && status != EXIT_TROUBLE)
		complain(
			"lines passed over for having no ID in that field: %" PRIu64,
			verifier->passed_over);
	return status;
}

static void print_count(const char *before, uint64_t count, const char *noun)
{
	out_printf("%s%" PRIu64 " %s%s", before, count, noun,
		   count == 1 ? "" : "s");
}

static void summarise(const struct verifier *verifier)
{
	const uint64_t *faults = verifier->faults;

	if (MAX(faults[BAD], MAX(faults[DUPLICATE], faults[DISORDER])) >
	    verifier->max_listed)
		out_printf(
			"... and more, which --all lists%s\n",
			faults[DISORDER] > verifier->max_listed ?
				"; if the IDs need not rise, use --unordered" :
				"");
	print_count("", verifier->ids, "ID");
	print_count(", ", faults[BAD], "bad line");
	print_count(", ", faults[DUPLICATE], "duplicate");
	if (!verifier->seen)
		out_printf(", %" PRIu64 " out of order", faults[DISORDER]);
	out_printf("\n");
}

/* The operands are files, but it is an easy mistake to give an ID in their place. */
static void refuse_ids_as_files(const struct args *args,
				const struct id_type *type)
{
	for (int i = 0; i < args->count; i++) {
		const char *word = args->operands[i];
		struct id id;

		if (access(word, F_OK) &&
		    !id_parse(type, word, strlen(word), &id) &&
		    (id.kind != ID_SNOWFLAKE ||
		     resembles_id(id.text, id.length)))
			die("%s: no such file; verify reads files, so to check one ID run: echo \"$id\" | uuid7 verify",
			    quote_string(word));
	}
}

static int run(const struct args *args)
{
	const struct id_type *type = settings_type(args, OPT_AS);
	bool quiet = args->option[OPT_QUIET];
	struct verifier verifier = { .max_listed = args->option[OPT_ALL] ?
							   UINT64_MAX :
							   LISTED_FAULTS };
	struct seen seen = { 0 };
	int status = EXIT_SUCCESS;

	option_exclude(args, OPT_QUIET, OPT_ALL);
	if (quiet)
		verifier.max_listed = 0;
	refuse_ids_as_files(args, type);
	source_open(&verifier.source, args, type, OPERANDS_WORDS);
	if (args->option[OPT_UNORDERED]) {
		seen_init(&seen);
		verifier.seen = &seen;
	}
	verifier.reads_logs = args->option[OPT_FIRST] ||
			      args->option[OPT_FIELD] ||
			      args->option[OPT_RECORDS] ||
			      args->option[OPT_FORMAT];
	if (verifier.reads_logs)
		status = check_logs(&verifier, args);
	else
		status = check_lists(&verifier);
	if (status != EXIT_TROUBLE && !quiet)
		summarise(&verifier);
	seen_free(&seen);
	source_close(&verifier.source);

	for (enum fault fault = BAD; fault < FAULTS; fault++)
		if (verifier.faults[fault])
			return MAX(status, EXIT_FAULT);
	return status;
}

const struct command verify_command = {
	.name = "verify",
	.synopsis = "uuid7 verify [--unordered] [--records] [OPTION...] [FILE...]",
	.summary = "Check that IDs are valid, unique and rising",
	.details = "The files, or standard input, hold one ID a line and are read as one list.\n"
		   "IDs compare by value, whatever their spelling. Faults are listed with their\n"
		   "line numbers, then counted. --unordered takes up to 48 bytes an ID.\n\n" HELP_FIELD HELP_FORMS,
	.examples = "  uuid7 -n 100k | uuid7 verify\n"
		    "  uuid7 -n 100k -t v4 | uuid7 verify --unordered --as v4\n"
		    "  uuid7 | uuid7 verify --quiet && echo valid\n"
		    "  seq 3 | uuid7 tag | uuid7 verify --records\n",
	.operands = OPERANDS_WORDS,
	.options = {
		{ .id = OPT_UNORDERED },
		{ OPT_RECORDS, "the input is a log: check each record's own ID" },
		SELECTOR_OPTIONS,
		{ .id = OPT_AS },
		{ .id = OPT_ALL },
		{ .id = OPT_QUIET },
		{ .id = OPT_SKIP },
		TYPE_OPTIONS,
	},
	.run = run,
};
