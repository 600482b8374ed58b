// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The input is a log, a table or gzip. However its IDs are picked, reading and
 * sorting it must lose no byte. It is also one line for "tag --json", whose check
 * must accept what Jansson does.
 */
#include "../../tools/cli/logs/inject.h"
#include "../../tools/cli/logs/jsonl.h"
#include "../../tools/cli/logs/sorter.h"
#include "../../tools/cli/output.h"
#include "fuzz.h"
#include "memfile.h"

static const char *const fields[] = { NULL, "id", "a.id", "1", "2" };

/* A sum that does not depend on the order of lines, or on how they end. */
static uint64_t weigh(const char *text, size_t length)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < length; i++)
		if (text[i] != '\r' && text[i] != '\n')
			sum += (1ULL << 32) + (uint8_t)text[i];
	return sum;
}

static void check_sorter(const char *path, const struct pick *pick,
			 const char *text, size_t size)
{
	struct record *record, previous = { .unix_ms = INT64_MIN };
	uint64_t sum = weigh(text, bom_length(text, size));
	const struct entry *entry;
	struct sorter sorter;

	sorter_open(&sorter, path, 0, pick, size % 3 * DEFAULT_WINDOW_MS);
	while ((entry = sorter_next_leading(&sorter)))
		sum += weigh(entry->text, entry->length);
	while ((record = sorter_next(&sorter))) {
		assert(sorter.late || record_is_before(&previous, record));
		sum += weigh(record->text, record->length);
		previous = *record;
		store_release(record);
	}
	if (!sorter.log.lines.input.error && !sorter.log.lines.input.gzip)
		assert(sum == weigh(text, size));
	sorter_close(&sorter);
	assert(!store_total);
}

static void check_json(const char *text, size_t size)
{
	json_t *parsed = json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
	json_t *member = json_object_get(parsed, "id");
	struct injector injector;
	struct value value;

	if (json_is_object(parsed)) {
		enum jsonl_result wanted = member ? JSONL_FOUND : JSONL_ABSENT;

		assert(jsonl_check(text, size, "id") == wanted);
		assert(jsonl_find(text, size, "id", &value) == wanted);
		if (json_is_string(member))
			assert(value.length == json_string_length(member) &&
			       !memcmp(value.text, json_string_value(member),
				       value.length));
	}
	json_decref(parsed);

	assert(!inject_init(&injector, "id"));
	inject_line(&injector, text, size, "X");
	inject_end(&injector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct id_type any;
	const char *text = (const char *)data, *path = put_file(data, size);
	struct args args = { .option[OPT_FIELD] =
				     fields[size % COUNT_OF(fields)] };
	struct pick pick;

	assert(!nanoid_init(&any.nanoid, NULL, 0));
	pick_timed(&pick, &args, &any, INT64_MIN, INT64_MAX);
	check_sorter(path, &pick, text, size);
	check_json(text, size);
	return 0;
}
