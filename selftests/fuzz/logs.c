// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Fuzzes the log commands. The input is read as a log, a table or a compressed
 * file. Reading and sorting it must lose no byte, however its IDs are selected,
 * and whether or not it is followed as it grows. The fast search of "grep --id"
 * must skip no record that mentions the ID. The input also serves as one line
 * for "tag --json".
 */
#include <fcntl.h>
#include <sys/param.h>

#include "../../tools/cli/formats/text.h"
#include "../../tools/cli/logs/merge.h"
#include "fuzz.h"
#include "memfile.h"

static const char *const fields[] = { NULL, "id", "a.id", "1", "2" };
static const char *const formats[] = { NULL,  NULL,   NULL,    NULL,  NULL,
				       NULL,  "text", "json",  "csv", "tsv",
				       "w3c", "cri",  "docker" };

/* Returns a checksum that ignores the order of lines and how they end. */
static uint64_t weigh(const char *text, size_t length)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < length; i++)
		if (text[i] && text[i] != '\r' && text[i] != '\n')
			sum += (1ULL << 32) + (uint8_t)text[i];
	return sum;
}

/*
 * Takes all that the sorter has ready, checks its order, and returns its sum.
 */
static uint64_t weigh_output(struct sorter *sorter)
{
	struct record *record, previous = { .rank.unix_ms = INT64_MIN };
	const struct entry *entry;
	bool in_order = true;
	uint64_t sum = 0;

	sorter->drained = false;
	while ((entry = sorter_next_leading(sorter)))
		sum += weigh(entry->raw, entry->raw_length);
	while (sorter->begun && (record = sorter_peek(sorter))) {
		/*
		 * Above the first ID, a record is given out as soon as it is
		 * whole. A split line may therefore follow later lines.
		 */
		in_order &= record_is_before(&previous, record) ||
			    (previous.rank.unix_ms == NO_ID_MS &&
			     record->rank.unix_ms == NO_ID_MS);
		sum += weigh(record->text, record->length);
		previous = *record;
		sorter_pop(sorter, record);
	}
	assert(in_order || sorter->late || sorter->sorting->selector.live);
	return sum;
}

/* A live file gets its second half after the first has been read. */
static void check_sorter(const struct sorting *sorting, const char *text,
			 size_t size)
{
	size_t first = sorting->selector.live ? size / 2 : size, hole = 0;
	const char *path = put_file(text, first);
	int fd = open(path, O_WRONLY | O_APPEND);
	struct sorter sorter;
	struct input *input = &sorter.log.lines.input;
	uint64_t sum;

	sorter_open(&sorter, path, 0, sorting);
	sum = weigh_output(&sorter);
	assert(write(fd, text + first, size - first) ==
	       (ssize_t)(size - first));
	close(fd);
	input->finishing = true;
	sum += weigh_output(&sorter);

	/* A byte order mark is dropped. */
	while (hole < size && !text[hole])
		hole++;
	sum += weigh(text + hole, bom_length(text + hole, size - hole));
	assert(input->error || input->unpacker || sum == weigh(text, size) ||
	       bom_length(text + hole + 3, MAX(size - hole, 3) - 3));
	log_report(&sorter.log, NEED_ID_IN_TEXT);
	sorter_close(&sorter);
	assert(!sorter_memory);
}

/*
 * Counts the lines that mention the ID, using the fast search if @skip is set.
 */
static uint64_t count_mentions(const struct selector *selector,
			       const struct mention *mention, const char *path,
			       bool skip)
{
	struct id id;
	struct entry entry = { .id = &id };
	uint64_t count = 0;
	struct log log;

	log_open(&log, path, selector);
	while (log_next(&log, &entry)) {
		count += mention_is_in(mention, &entry);
		if (skip)
			skip_to_mention(&log, mention);
	}
	log_close(&log);
	return count;
}

/*
 * Checks that the fast search finds as many lines as reading each one does.
 * That search starts only once the log's layout has been learned, so we put 100
 * plain records before the input.
 */
static void check_search(const struct mention *mention,
			 const struct selector *selector, const char *text,
			 size_t size)
{
	struct buffer log = { 0 };
	const char *path;

	for (int i = 0; i < 100; i++)
		buffer_add_line(&log, "INFO up", strlen("INFO up"));
	buffer_add(&log, text, size);
	path = put_file(log.bytes, log.length);
	free(log.bytes);
	assert(count_mentions(selector, mention, path, true) ==
	       count_mentions(selector, mention, path, false));
}

/* If "tag --json" sees a key in the line, then --field must find it too. */
static void check_json(const char *text, size_t size)
{
	struct value value;
	const char *rest;

	if (json_line_check(text, size, "id") == KEY_FOUND)
		assert(json_line_find(text, size, "id", &value, &rest) ==
		       KEY_FOUND);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct mention *mention;
	static struct id_type any;
	/* The input's size picks the options, so a seed's size matters. */
	struct args args = {
		.option[OPT_FIELD] = fields[size % COUNT_OF(fields)],
		.option[OPT_FORMAT] = formats[size % COUNT_OF(formats)],
		.option[OPT_ID] = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
	};
	struct sorting sorting = {
		.window_ms = size % 3 * DEFAULT_WINDOW_MS,
		.since_ms = INT64_MIN,
		.until_ms = INT64_MAX,
		.printed_ms = INT64_MIN,
	};
	const char *text = (const char *)data;

	assert(!nanoid_init(&any.nanoid, NULL, 0));
	selector_init_timed(&sorting.selector, &args, &any, INT64_MIN,
			    INT64_MAX);
	sorting.selector.records = true;
	sorting.selector.field_is_optional = true;
	sorting.selector.live = size % 2;
	check_sorter(&sorting, text, size);
	mention = mention ?: mention_from(&args, &any);
	sorting.selector.live = false;
	sorting.selector.only_boundaries = true;
	check_search(mention, &sorting.selector, text, size);
	check_json(text, size);
	return 0;
}
