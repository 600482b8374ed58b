// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The two shortcuts of "uuid7 grep". For --id, the bytes are searched first, and only
 * the lines around a hit are read as records. For --sorted, a binary search finds the
 * start of the range.
 *
 * An ID has up to seven spellings, and one pass looks for them all. It takes the last
 * 11 characters of each as a needle. Wherever a needle lies, one of the text's samples,
 * which are 4 bytes long and 8 bytes apart, lies wholly inside it. So the pass only has
 * to look each sample up in a table of the needles' parts.
 */
#include <ctype.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "../formats/text.h"
#include "../formats/uuid.h"
#include "search.h"

/* A spelling this long is no part of another word by chance. */
#define DISTINCT_LENGTH 21
#define GRAM_LENGTH	4
#define GRAM_STRIDE	(NEEDLE_LENGTH - GRAM_LENGTH + 1)

/* Setting bit 5 of each byte gives a letter the same hash in either case. */
static inline uint32_t hash_gram(const char *gram)
{
	uint32_t word;

	memcpy(&word, gram, sizeof(word));
	return (word | 0x20202020) * 0x9e3779b1 >> (32 - GRAM_BITS);
}

/* Map the characters that spell one digit to one. A ULID may have O for 0, and I or L for 1. */
static char fold(char byte)
{
	byte |= 0x20;
	if (byte == 'o')
		return '0';
	return byte == 'i' || byte == 'l' ? '1' : byte;
}

/* Enter @gram in the table, with every choice of characters that fold() maps alike. */
static void add_gram(struct mention *mention, const char *gram)
{
	for (int choices = 0; choices < 3 * 3 * 3 * 3; choices++) {
		char variant[GRAM_LENGTH];

		for (int i = 0, rest = choices; i < GRAM_LENGTH; i++, rest /= 3)
			variant[i] = gram[i] == '0' ? "0oo"[rest % 3] :
				     gram[i] == '1' ? "1il"[rest % 3] :
						      gram[i];
		mention->grams[hash_gram(variant)] = true;
	}
}

static void add_needle(struct mention *mention, const char *spelling)
{
	char *needle = mention->needles[mention->needle_count++];

	spelling += strlen(spelling) - NEEDLE_LENGTH;
	for (int i = 0; i < NEEDLE_LENGTH; i++)
		needle[i] = fold(spelling[i]);
	for (int i = 0; i < GRAM_STRIDE; i++)
		add_gram(mention, needle + i);
}

static void add_uuid_spellings(struct mention *mention)
{
	static const enum form forms[ARRAY_SIZE(mention->encoded)] = {
		FORM_BASE64,	 FORM_BASE64URL, FORM_BASE58,
		FORM_GUID_BYTES, FORM_INT,
	};
	char scanned[FORM_TEXT_SIZE];

	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		char *text = mention->encoded[i];

		form_encode(&(struct style){ .form = forms[i] },
			    mention->id.bytes, UUID_SIZE, text);
		text[strcspn(text, "=")] = '\0';
		/* Any 0 would pass for the nil UUID. */
		if (strlen(text) < DISTINCT_LENGTH ||
		    (i && !strcmp(text, mention->encoded[0])))
			continue;
		mention->spellings[mention->count++] = text;
		add_needle(mention, text);
	}
	/* No hyphen or escape comes between a UUID's last 12 digits. */
	form_encode(&(struct style){ .form = FORM_HEX }, mention->id.bytes,
		    UUID_SIZE, scanned);
	add_needle(mention, scanned);
	form_encode(&(struct style){ .form = FORM_ULID }, mention->id.bytes,
		    UUID_SIZE, scanned);
	add_needle(mention, scanned);
}

/* Other kinds are looked for as they were typed, and in their own spelling. */
static void add_typed_spelling(struct mention *mention)
{
	const struct id *id = &mention->id;
	static char typed[ID_MAX_SIZE];
	char own[FORM_TEXT_SIZE];

	snprintf(typed, sizeof(typed), "%.*s", (int)id->length, id->text);
	mention->spellings[mention->count++] = typed;
	if (strlen(typed) < NEEDLE_LENGTH)
		return;
	add_needle(mention, typed);
	if (id->kind == ID_KSUID || id->kind == ID_SNOWFLAKE) {
		struct style style = id_style(id->kind);

		if (form_encode(&style, id->bytes, id->size, own) >=
		    NEEDLE_LENGTH)
			add_needle(mention, own);
	}
}

const struct mention *mention_from(const struct args *args,
				   const struct id_type *type)
{
	static struct mention mention;
	static struct id_type any;
	const char *text = args->option[OPT_ID];

	if (!text)
		return NULL;
	memset(&mention, 0, sizeof(mention));
	nanoid_init(&any.nanoid, NULL, 0);
	/* --as is about the records' own IDs, and a request's may be of another type. */
	if (id_parse(type, text, strlen(text), &mention.id))
		option_check(args, OPT_ID,
			     id_parse(&any, text, strlen(text), &mention.id));
	scan_init_all(&mention.scan, &any);
	mention.scan.numbers = mention.id.kind == ID_SNOWFLAKE;

	if (id_kinds[mention.id.kind]->size == UUID_SIZE)
		add_uuid_spellings(&mention);
	else
		add_typed_spelling(&mention);
	return &mention;
}

/* Whether the sample at @gram is part of a needle that lies between @text and @end. */
static NOINLINE bool is_in_needle(const struct mention *mention,
				  const char *text, const char *gram,
				  const char *end)
{
	const char *start = gram - MIN(gram - text, GRAM_STRIDE - 1);

	for (; start <= gram && end - start >= NEEDLE_LENGTH; start++) {
		char first = fold(*start);

		for (size_t n = 0; n < mention->needle_count; n++) {
			const char *needle = mention->needles[n];
			int same = 1;

			if (*needle != first)
				continue;
			while (same < NEEDLE_LENGTH &&
			       fold(start[same]) == needle[same])
				same++;
			if (same == NEEDLE_LENGTH)
				return true;
		}
	}
	return false;
}

/* A place within the first stretch of text that may spell the ID, or NULL. */
static const char *find_hit(const struct mention *mention, const char *text,
			    const char *end)
{
	const bool *grams = mention->grams;
	const char *at = text;

	if (!mention->needle_count)
		return memmem(text, end - text, mention->spellings[0],
			      strlen(mention->spellings[0]));
	while (end - at >= GRAM_LENGTH) {
		/* Four samples share one branch, which nearly always goes the same way. */
		while (end - at >= 4 * GRAM_STRIDE + GRAM_LENGTH &&
		       !(grams[hash_gram(at)] |
			 grams[hash_gram(at + GRAM_STRIDE)] |
			 grams[hash_gram(at + 2 * GRAM_STRIDE)] |
			 grams[hash_gram(at + 3 * GRAM_STRIDE)]))
			at += 4 * GRAM_STRIDE;
		if (grams[hash_gram(at)] &&
		    is_in_needle(mention, text, at, end))
			return at;
		at += MIN(GRAM_STRIDE, end - at);
	}
	return NULL;
}

/* A short spelling counts only as a whole word. */
static bool holds_spelling(const char *text, size_t length,
			   const char *spelling)
{
	const char *end = text + length, *at = text;
	size_t size = strlen(spelling);

	for (; (at = memmem(at, end - at, spelling, size)); at++)
		if (size >= DISTINCT_LENGTH ||
		    ((at == text || !isalnum((unsigned char)at[-1])) &&
		     (at + size == end || !isalnum((unsigned char)at[size]))))
			return true;
	return false;
}

static bool is_in_text(const struct mention *mention, const char *text,
		       size_t length)
{
	struct scan_text line = scan_text(text, length);
	int64_t unix_ms;
	struct id id;

	if (!find_hit(mention, text, text + length))
		return false;
	while (scan_next(&mention->scan, &line, &id, &unix_ms))
		if (id.size == mention->id.size &&
		    !memcmp(id.bytes, mention->id.bytes, id.size))
			return true;
	for (size_t i = 0; i < mention->count; i++)
		if (holds_spelling(text, length, mention->spellings[i]))
			return true;
	return false;
}

bool mention_is_in(const struct mention *mention, const struct entry *entry)
{
	return is_in_text(mention, entry->raw, entry->raw_length) ||
	       (entry->text != entry->raw &&
		is_in_text(mention, entry->text, entry->length));
}

static uint64_t count_newlines(const char *text, const char *end)
{
	typedef uint8_t bytes16 __attribute__((__vector_size__(16)));
	uint64_t count = 0;

	while (end - text >= 32) {
		/* Each byte of @sums counts one lane, and must not pass 255. */
		size_t steps = MIN((end - text) / 32, 127);
		bytes16 sums = { 0 }, first, second;

		for (; steps; steps--, text += 32) {
			memcpy(&first, text, sizeof(first));
			memcpy(&second, text + 16, sizeof(second));
			sums -= (bytes16)((first == '\n') + (second == '\n'));
		}
		for (size_t i = 0; i < sizeof(sums); i++)
			count += sums[i];
	}
	while (text < end)
		count += *text++ == '\n';
	return count;
}

/* The start of the line that @at is in, which is not before @text. */
static const char *line_start(const char *text, const char *at)
{
	const char *newline = memrchr(text, '\n', at - text);

	return newline ? newline + 1 : text;
}

/*
 * Go forward through a container's lines, up to the first that has a hit or that must
 * be read: a piece, a line without the wrapper, or one whose stream has layouts still
 * to learn. Returns its start. *@sources gets a bit for each stream that was passed.
 */
static const char *pass_streams(const struct log *log,
				const struct mention *mention, const char *at,
				const char *end, unsigned int *sources)
{
	const char *newline;

	for (; (newline = memchr(at, '\n', end - at)); at = newline + 1) {
		unsigned int source = wrapper_stream_of(at, newline);

		if (!source ||
		    !records_are_learned(
			    &log->wrapper.sources[source].records) ||
		    find_hit(mention, at, newline))
			break;
		*sources |= 1U << source;
	}
	return at;
}

/*
 * Go back from @limit, line by line, until each of the @sources has been seen to start
 * a record. Reading can resume there, since every record that is open at @limit then
 * begins at or after that place. Returns @text if there is no such place.
 */
static const char *find_resumption(struct log *log, const char *text,
				   const char *limit, unsigned int sources)
{
	bool wrapped = sources != 1U << SOURCE_UNWRAPPED;
	const char *at = limit;

	while (sources && at > text) {
		struct entry entry = { .raw = line_start(text, at - 1) };
		enum layout layout;

		entry.raw_length = at - 1 - entry.raw;
		at = entry.raw;
		if (wrapper_peek(&log->wrapper, &entry) != wrapped || !*at)
			return text;
		layout = layout_of(entry.text, entry.text + entry.length);
		if (!wrapped)
			wrapper_skip_prefix(&log->wrapper, &entry);
		if (entry.source > SOURCE_STDERR)
			return text;
		if (records_always_start(
			    &log->wrapper.sources[entry.source].records,
			    layout))
			sources &= ~(1U << entry.source);
	}
	return at;
}

/*
 * Pass over journal entries that are whole records and have no hit. No other line can
 * continue such a record, so it need not be parsed.
 */
static void pass_whole_records(struct log *log, const struct mention *mention)
{
	struct lines *lines = &log->lines;
	const char *at = lines->start, *newline;
	uint64_t number = lines->number + 1;

	while ((newline = memchr(at, '\n', lines->end - at)) &&
	       wrapper_is_whole_record(at, newline) &&
	       !find_hit(mention, at, newline)) {
		at = newline + 1;
		number++;
		log->prefix_source = 0;
	}
	lines_rewind(lines, at, number);
}

size_t skip_to_mention(struct log *log, const struct mention *mention)
{
	const struct wrapper *wrapper = &log->wrapper;
	const struct log_source *all = wrapper->sources;
	struct lines *lines = &log->lines;
	const char *text = lines->start, *limit, *resume;
	unsigned int sources = 0;

	if (log->table.width || lines->mode != LINES_LOG)
		return INPUT_READ_SIZE;
	if (wrapper->split_lines || (log->selector->field && !log->has_ids))
		return 0;
	if (all[SOURCE_WHOLE].records.last_line) {
		pass_whole_records(log, mention);
		return 0;
	}
	/*
	 * Syslog and the journal mix the lines of many processes. Any line could be a
	 * new process's first, which shows how its records start, so we skip none.
	 */
	if (wrapper->source_count > SOURCE_FIRST_NAMED)
		return INPUT_READ_SIZE;

	if (all[SOURCE_STDOUT].records.last_line ||
	    all[SOURCE_STDERR].records.last_line) {
		limit = pass_streams(log, mention, text, lines->end, &sources);
	} else if (records_are_learned(&all[SOURCE_UNWRAPPED].records)) {
		limit = line_start(text, find_hit(mention, text, lines->end) ?:
						 lines->end);
		sources = 1U << SOURCE_UNWRAPPED;
	} else {
		return 0;
	}
	resume = find_resumption(log, text, limit, sources);
	lines_rewind(lines, resume,
		     lines->number + 1 + count_newlines(text, resume));
	return limit - resume + 1;
}

/* The earliest and latest time among the first IDs from some place on. */
struct probe {
	off_t offset;
	int64_t earliest_ms, latest_ms;
};

/* Fill in @probe. Returns false if there is no ID between @offset and @limit. */
static bool take_probe(struct log *log, off_t offset, off_t limit,
		       struct probe *probe)
{
	struct id id;
	struct entry entry = { .id = &id };
	int count = 0;

	*probe = (struct probe){ offset, INT64_MAX, INT64_MIN };
	log_seek(log, offset);
	while (count < SEEK_WITNESSES && offset < limit &&
	       log_next(log, &entry)) {
		offset += entry.raw_length + 1;
		if (entry.kind != ENTRY_ID)
			continue;
		probe->earliest_ms = MIN(probe->earliest_ms,
					 entry.rank.unix_ms);
		probe->latest_ms = MAX(probe->latest_ms, entry.rank.unix_ms);
		count++;
	}
	return count;
}

/*
 * No ID is more than the window later than one below it in the file. So if a probe
 * finds a time more than the window before the range, all that is above it is before
 * the range too. The binary search finds the last such place.
 */
bool seek_time(struct log *log, int64_t first_ms, int64_t since_ms,
	       int64_t window_ms)
{
	off_t start = lines_tell(&log->lines);
	struct probe low = { start, first_ms, first_ms }, high, middle;
	struct id_history history = log->history;
	uint64_t number = log->lines.number;
	bool in_order = true;
	struct stat status;

	if (start < 0 || fstat(log->lines.input.fd, &status) ||
	    status.st_size - start <= INPUT_READ_SIZE)
		return true;

	/* The end is probed even if the range starts here, to see that times rise. */
	if (take_probe(log, status.st_size - INPUT_READ_SIZE / 2,
		       status.st_size, &high))
		in_order = high.latest_ms + window_ms >= first_ms;
	else
		high.latest_ms = INT64_MAX - window_ms;

	while (in_order && high.offset - low.offset > INPUT_READ_SIZE) {
		off_t offset = low.offset + (high.offset - low.offset) / 2;

		if (!take_probe(log, offset, high.offset, &middle)) {
			high.offset = offset;
			continue;
		}
		in_order = middle.latest_ms + window_ms >= low.earliest_ms &&
			   high.latest_ms + window_ms >= middle.earliest_ms;
		if (middle.latest_ms + window_ms < since_ms)
			low = middle;
		else
			high = middle;
	}
	log_seek(log, in_order ? low.offset : start);
	/* The first record may go on here, and the probes must not have ended it. */
	log->lines.number = number;
	log->history = history;
	log_set_after_seek(log, in_order && low.offset != start);
	return in_order;
}
