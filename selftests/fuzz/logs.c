// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The input is a log, a table or a compressed file. However its IDs are picked, and
 * whether or not it is followed as it grows, reading and sorting it must lose no
 * byte. It is also one line for "tag --json".
 */
#include <fcntl.h>
#include <sys/param.h>

#include "../../tools/cli/formats/text.h"
#include "../../tools/cli/logs/inject.h"
#include "../../tools/cli/logs/jsonl.h"
#include "../../tools/cli/logs/sorter.h"
#include "../../tools/cli/output.h"
#include "fuzz.h"
#include "memfile.h"

static const char *const fields[] = { NULL, "id", "a.id", "1", "2" };
static const char *const formats[] = { NULL,  NULL,   NULL,    NULL,  NULL,
				       NULL,  "text", "json",  "csv", "tsv",
				       "w3c", "cri",  "docker" };

/* A sum that does not depend on the order of lines, or on how they end. */
static uint64_t weigh(const char *text, size_t length)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < length; i++)
		if (text[i] && text[i] != '\r' && text[i] != '\n')
			sum += (1ULL << 32) + (uint8_t)text[i];
	return sum;
}

static uint64_t weigh_output(struct sorter *sorter)
{
	struct record *record, previous = { .rank.unix_ms = INT64_MIN };
	const struct entry *entry;
	uint64_t sum = 0;

	sorter->drained = false;
	while ((entry = sorter_next_leading(sorter)))
		sum += weigh(entry->raw, entry->raw_length);
	while (sorter->begun && (record = sorter_next(sorter))) {
		assert(sorter->late || record_is_before(&previous, record));
		sum += weigh(record->text, record->length);
		previous = *record;
		store_release(record);
	}
	return sum;
}

/* A live file gets its second half after the first has been read. */
static void check_sorter(const struct sorting *sorting, const char *text,
			 size_t size)
{
	size_t first = sorting->pick.live ? size / 2 : size, hole = 0;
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
	assert(!store_total);
}

/* A key that "tag --json" sees is one that --field finds. */
static void check_json(const char *text, size_t size)
{
	struct injector injector;
	struct value value;
	const char *rest;

	if (jsonl_check(text, size, "id") == JSONL_FOUND)
		assert(jsonl_find(text, size, "id", &value, &rest) ==
		       JSONL_FOUND);
	assert(!inject_init(&injector, "id"));
	inject_line(&injector, text, size, "X");
	inject_end(&injector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct id_type any;
	struct args args = {
		.option[OPT_FIELD] = fields[size % COUNT_OF(fields)],
		.option[OPT_FORMAT] = formats[size % COUNT_OF(formats)],
		.option[OPT_ID] = "017f22e2-79b0-7cc3-98c4-dc0c0c07398f",
	};
	struct sorting sorting = {
		.window_ms = size % 3 * DEFAULT_WINDOW_MS,
		.since_ms = INT64_MIN,
		.until_ms = INT64_MAX,
		.horizon_ms = INT64_MAX,
		.printed_ms = INT64_MIN,
	};
	const char *text = (const char *)data;

	assert(!nanoid_init(&any.nanoid, NULL, 0));
	pick_timed(&sorting.pick, &args, &any, INT64_MIN, INT64_MAX);
	sorting.pick.records = true;
	sorting.pick.field_is_optional = true;
	sorting.pick.live = size % 2;
	check_sorter(&sorting, text, size);
	mention_is_in(mention_from(&args, &any),
		      &(struct entry){
			      .raw = text, .raw_length = size, .text = text });
	check_json(text, size);
	return 0;
}
