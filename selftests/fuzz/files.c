// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Fuzzes the command's readers of files. The input is read as a list of IDs, as
 * raw records and as a floor file. A fuzzer cannot guess a checksum, so we also
 * try the input as the body of a floor file with a valid header and checksum.
 */
#include <sha2.h>
#include <stdio.h>

#include "../../tools/cli/admin/floor_file.h"
#include "../../tools/cli/input/seen.h"
#include "../../tools/cli/input/source.h"
#include "fuzz.h"
#include "memfile.h"

static struct id_type any, raw;
static const char *path;

static __attribute__((constructor)) void init(void)
{
	path = put_file("", 0);
	assert(!nanoid_init(&any.nanoid, NULL, 0));
	assert(!id_parse_type("raw", &raw));
}

/*
 * Checks that the lines make up the whole file, apart from runs of NUL bytes.
 */
static void check_lines(const uint8_t *data, size_t size)
{
	struct lines lines;
	size_t at = 0, length;
	const char *line;

	lines_open(&lines, path, SOURCE_LINE_LIMIT, LINES_LOG);
	while ((line = lines_next(&lines, &length))) {
		while (at < size && !data[at])
			at++;
		assert(at + length <= size && !memcmp(line, data + at, length));
		at += length;
		assert(at == size || data[at] == '\n' || data[at] == '\r');
		at += at < size;
	}
	while (at < size && !data[at])
		at++;
	assert(at == size);
	lines_close(&lines);
}

/* The file is read twice over, so each ID in the second pass has been seen. */
static void check_item(const struct source *source,
		       const struct source_item *item, struct seen *seen)
{
	struct seen_probe probe;

	if (item->error) {
		assert(!strpbrk(source_explain(source, item, item->error),
				"\n\033"));
		return;
	}
	seen_prepare(seen, item->id.bytes, item->id.size, &probe);
	assert(seen_add(seen, &probe, item->serial) || source->begun == 1);
}

static void check_source(const struct id_type *type)
{
	const char *paths[2] = { path, path };
	struct args args = { .operands = paths, .count = 2 };
	struct source_item items[3];
	struct source source;
	struct seen seen;
	size_t count;

	seen_init(&seen);
	source_open(&source, &args, type, OPERANDS_WORDS);
	while ((count = source_next_batch(&source, items, COUNT_OF(items))))
		for (size_t i = 0; i < count; i++)
			check_item(&source, &items[i], &seen);
	source_close(&source);
	seen_free(&seen);
}

static void check_floor(void)
{
	uuid7_t id;

	if (!floor_file_read(path, &id))
		assert(id.bytes[6] >> 4 == 7 && id.bytes[8] >> 6 == 2);
}

static void frame_as_floor(const uint8_t *data, size_t size)
{
	char file[2048], digest[SHA256_DIGEST_STRING_LENGTH];
	int length = snprintf(file, 1900, "uuid7-floor 1\n%.*s\n",
			      (int)(size % 1800),
			      size ? (const char *)data : "");

	SHA256Data((uint8_t *)file, length, digest);
	length += snprintf(file + length, sizeof(file) - length, "sha256 %s\n",
			   digest);
	put_file(file, length);
}

/*
 * Tells whether the file is uncompressed text that can be read to its end. The
 * command exits on purpose at binary data and at a line that is too long, and
 * the fuzzer would take that for a crash.
 */
static bool is_plain_text(void)
{
	struct lines lines;
	size_t length;
	bool plain;

	lines_try_open(&lines, path, SOURCE_LINE_LIMIT, LINES_LOG, false);
	while (lines_try_next(&lines, &length))
		continue;
	plain = !lines.input.error && !lines.input.unpacker;
	lines_close(&lines);
	return plain;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bool is_text;

	put_file(data, size);
	is_text = is_plain_text();
	if (is_text) {
		check_lines(data, size);
		check_source(&any);
	}
	check_source(&raw);
	check_floor();
	frame_as_floor(data, size);
	check_floor();
	return 0;
}
