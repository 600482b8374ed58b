// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Taking off what a container runtime, journald or syslog puts around a program's
 * lines. The wrapper tells which process, container or stream wrote a line, and whether
 * the line is only a piece of a longer one. Each line is judged by itself, because the
 * output of merge mixes wrappers.
 *
 *   Docker   {"log":"text\n","stream":"stdout","time":"..."}
 *   CRI      2026-01-31T12:00:00.5Z stdout F text
 *   journal  {"__CURSOR":"...","_PID":"7","MESSAGE":"text"}
 *
 * These only put a prefix before the text, and never split a line:
 *
 *   syslog   Jan 31 12:00:00 host shop[7]: text
 *   Compose  shop-1  | text
 *   kubectl  [pod/shop/web] text
 */
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../formats/text.h"
#include "log.h"

/* Docker splits a line after this many bytes. */
#define DOCKER_PIECE  16384
#define DOCKER_START  "{\"log\":"
#define ISO_TIME_SIZE sizeof("2026-01-31T12:00:00.123456789+01:00")
#define HASH_FACTOR   0x9e3779b97f4a7c15
#define MESSAGE_KEY   "MESSAGE\""

void wrapper_init(struct wrapper *wrapper, enum log_format format)
{
	*wrapper = (struct wrapper){
		.format = format,
		.sources = resize(NULL, SOURCE_FIRST_NAMED,
				  sizeof(*wrapper->sources)),
		.source_count = SOURCE_FIRST_NAMED,
	};
	memset(wrapper->sources, 0,
	       SOURCE_FIRST_NAMED * sizeof(*wrapper->sources));
}

void wrapper_free(struct wrapper *wrapper)
{
	for (unsigned int i = 0; i < wrapper->source_count; i++) {
		free(wrapper->sources[i].raw.bytes);
		free(wrapper->sources[i].text.bytes);
	}
	free(wrapper->sources);
	free(wrapper->bytes.bytes);
	json_object_put(wrapper->object);
}

void wrapper_reset(struct wrapper *wrapper)
{
	for (unsigned int i = 0; i < wrapper->source_count; i++) {
		wrapper->sources[i].raw.length = 0;
		wrapper->sources[i].text.length = 0;
	}
	wrapper->split_lines = 0;
}

/* Add a name to @hash, eight bytes at a time. Its length keeps two names apart. */
static inline uint64_t hash_name(uint64_t hash, const char *name,
				 const char *end)
{
	uint64_t word = 0;

	for (hash += end - name; end - name > 8; name += 8) {
		memcpy(&word, name, sizeof(word));
		hash = (hash ^ word) * HASH_FACTOR;
		hash ^= hash >> 32;
	}
	for (word = 0; name < end; name++)
		word = word << 8 | (uint8_t)*name;
	hash = (hash ^ word) * HASH_FACTOR;
	return hash ^ hash >> 32;
}

/* Whether @a should be reused before @b. One that holds pieces is the last resort. */
static bool is_staler(const struct log_source *a, const struct log_source *b)
{
	if (!a->raw.length != !b->raw.length)
		return !a->raw.length;
	return a->seen < b->seen;
}

/* Search all the sources for @key, and failing that add one or reuse the stalest. */
static NOINLINE unsigned int search_sources(struct wrapper *wrapper,
					    uint64_t key)
{
	struct log_source *sources = wrapper->sources;
	unsigned int index = SOURCE_FIRST_NAMED;

	for (unsigned int i = index; i < wrapper->source_count; i++) {
		if (sources[i].key == key)
			return i;
		if (is_staler(&sources[i], &sources[index]))
			index = i;
	}
	if (wrapper->source_count < SOURCES) {
		index = wrapper->source_count++;
		sources = resize(sources, index + 1, sizeof(*sources));
		sources[index] = (struct log_source){ 0 };
		wrapper->sources = sources;
	}
	sources[index].key = key;
	sources[index].records = (struct records){ 0 };
	return index;
}

static void set_source(struct wrapper *wrapper, struct entry *entry,
		       uint64_t key)
{
	uint8_t *recent = &wrapper->recent[key % sizeof(wrapper->recent)];

	if (!*recent || wrapper->sources[*recent].key != key)
		*recent = search_sources(wrapper, key);
	entry->source = *recent;
	wrapper->sources[*recent].seen = entry->line;
}

static inline bool has_iso_time(const char *text, const char *end)
{
	return end - text > 10 && text[10] == 'T' && text[4] == '-' &&
	       text[7] == '-' && isdigit((unsigned char)*text);
}

/* The read_ functions return false for a line that does not have their wrapper. */
static NOINLINE bool read_cri(struct entry *entry, bool *partial)
{
	const char *end = entry->raw + entry->raw_length, *at;
	bool is_stderr;

	at = memchr(entry->raw, ' ', MIN(entry->raw_length, ISO_TIME_SIZE));
	if (!at)
		return false;
	is_stderr = starts_with(at, end, " stderr ");
	if (!is_stderr && !starts_with(at, end, " stdout "))
		return false;
	at += strlen(" stdout ");
	/* P marks a piece and F a line's end. Further tags may follow a colon. */
	if (at == end || (*at != 'P' && *at != 'F') ||
	    (at + 1 < end && !strchr(" :\r", at[1])))
		return false;
	*partial = *at == 'P';
	at = memchr(at, ' ', end - at);
	entry->text = at ? at + 1 : end;
	entry->length = end - entry->text;
	entry->length -= entry->length && end[-1] == '\r';
	entry->source = is_stderr ? SOURCE_STDERR : SOURCE_STDOUT;
	return true;
}

static void take_string(struct entry *entry, json_object *string)
{
	entry->text = json_object_get_string(string);
	entry->length = json_object_get_string_len(string);
}

/* Returns whether the text ended in a newline. */
static bool drop_newline(struct entry *entry)
{
	bool found = entry->length && entry->text[entry->length - 1] == '\n';

	entry->length -= found;
	return found;
}

/* The member @key of the line's object, as text. It is empty if there is none. */
static const char *member_of(const struct wrapper *wrapper, const char *key)
{
	return json_object_get_string(json_object_object_get(wrapper->object, key)) ?:
		       "";
}

static NOINLINE bool read_docker(struct wrapper *wrapper, struct entry *entry,
				 bool *partial)
{
	const char *stream;
	json_object *log;

	if (wrapper->lazy && entry->raw_length < DOCKER_PIECE &&
	    !wrapper->split_lines)
		return true;
	wrapper->object = json_line_parse(entry->raw, entry->raw_length, NULL);
	log = json_object_object_get(wrapper->object, "log");
	stream = member_of(wrapper, "stream");
	if (!json_object_is_type(log, json_type_string) || !*stream)
		return false;
	take_string(entry, log);
	*partial = !drop_newline(entry) && entry->length >= DOCKER_PIECE;
	entry->source = strcmp(stream, "stderr") ? SOURCE_STDOUT :
						   SOURCE_STDERR;
	entry->wrapper = wrapper->object;
	return true;
}

/* journalctl writes a message with control characters, such as colours, as bytes. */
static void take_bytes(struct buffer *bytes, struct entry *entry,
		       json_object *array)
{
	bytes->length = 0;
	buffer_add(bytes, "", 0);
	for (size_t i = 0; i < json_object_array_length(array); i++) {
		char byte = json_object_get_int(
			json_object_array_get_idx(array, i));

		buffer_add(bytes, &byte, 1);
	}
	entry->text = bytes->bytes;
	entry->length = bytes->length;
}

/*
 * A program that calls sd_journal_send() puts a whole record in each entry. Standard
 * output gets an entry for each line, and so does a container, whose runtime tells
 * its two streams apart by their priority.
 */
static void set_journal_source(struct wrapper *wrapper, struct entry *entry)
{
	static const char *const keys[] = {
		"_PID",		  "_STREAM_ID",	       "CONTAINER_ID",
		"CONTAINER_NAME", "CONTAINER_ID_FULL", "SYSLOG_IDENTIFIER",
		"_SYSTEMD_UNIT",  "_BOOT_ID",
	};
	bool is_container = false;
	const char *name;
	uint64_t key = 0;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		name = member_of(wrapper, keys[i]);
		key = hash_name(key, name, strchr(name, '\0'));
		is_container |= *name && *keys[i] == 'C';
	}
	if (is_container) {
		name = member_of(wrapper, "PRIORITY");
		key = hash_name(key, name, strchr(name, '\0'));
	}
	if (!is_container &&
	    !strcmp(member_of(wrapper, "_TRANSPORT"), "journal"))
		entry->source = SOURCE_WHOLE;
	else
		set_source(wrapper, entry, key);
}

/*
 * Find a member of a JSON object without parsing the line, which must not be empty.
 * @start is the text that follows the opening quote of the member's key. We search for
 * that text and then check for the quote, because quotes are everywhere in JSON.
 */
static const char *find_member(const char *line, const char *end,
			       const char *start)
{
	do
		line = find_word(line + 1, end, start);
	while (line && line[-1] != '"');
	return line;
}

static NOINLINE bool read_journal(struct wrapper *wrapper, struct entry *entry,
				  bool *partial)
{
	const char *end = entry->raw + entry->raw_length;
	const char *key = find_member(entry->raw, end, MESSAGE_KEY);
	json_object *message;

	if (!key)
		return false;
	if (wrapper->lazy && !wrapper->split_lines &&
	    starts_with(key, end, MESSAGE_KEY ":\"") &&
	    !find_word(entry->raw, end, "PARTIAL_MESSAGE\"") &&
	    !find_word(entry->raw, end, "BREAK\""))
		return true;
	wrapper->object = json_line_parse(entry->raw, entry->raw_length, NULL);
	if (!json_object_object_get_ex(wrapper->object, "MESSAGE", &message))
		return false;

	if (!message)
		entry->warning = WARNING_MESSAGE_OMITTED;
	else if (json_object_is_type(message, json_type_string))
		take_string(entry, message);
	else if (json_object_is_type(message, json_type_array) &&
		 json_object_is_type(json_object_array_get_idx(message, 0),
				     json_type_int))
		take_bytes(&wrapper->bytes, entry, message);
	/* Podman leaves the newline in the message. */
	drop_newline(entry);
	/* Docker and Podman set the first of these, and journald itself the second. */
	*partial = !strcmp(member_of(wrapper, "CONTAINER_PARTIAL_MESSAGE"),
			   "true") ||
		   !strcmp(member_of(wrapper, "_LINE_BREAK"), "line-max");
	set_journal_source(wrapper, entry);
	entry->wrapper = wrapper->object;
	return true;
}

static NOINLINE bool read_json(struct wrapper *wrapper, struct entry *entry,
			       bool *partial)
{
	const char *text = entry->raw, *end = text + entry->raw_length;

	/* Docker puts "log" first. If a tool has moved it, it has on every line. */
	if (entry->line == 1)
		wrapper->is_docker = find_word(text, end, "\"log\"") &&
				     find_word(text, end, "\"stream\"");
	if (starts_with(text, end, DOCKER_START) ||
	    (wrapper->is_docker && find_word(text, end, "\"log\"")))
		return read_docker(wrapper, entry, partial);
	return read_journal(wrapper, entry, partial);
}

/* Fill in @entry from its raw text. *@partial is set if more of the line will come. */
static __always_inline bool unwrap_line(struct wrapper *wrapper,
					struct entry *entry, bool *partial)
{
	const char *text = entry->raw, *end = text + entry->raw_length;

	if (wrapper->object) {
		json_object_put(wrapper->object);
		wrapper->object = NULL;
	}
	entry->text = text;
	entry->length = entry->raw_length;
	entry->wrapper = NULL;
	entry->source = SOURCE_UNWRAPPED;
	entry->warning = WARNING_NONE;

	switch (wrapper->format) {
	case FORMAT_AUTO:
		if (text < end && *text == '{')
			return read_json(wrapper, entry, partial);
		return has_iso_time(text, end) && read_cri(entry, partial);
	case FORMAT_DOCKER:
		return read_docker(wrapper, entry, partial);
	case FORMAT_CRI:
		return read_cri(entry, partial);
	case FORMAT_JOURNAL:
		return text < end && read_journal(wrapper, entry, partial);
	default:
		return false;
	}
}

bool wrapper_peek(struct wrapper *wrapper, struct entry *entry)
{
	bool partial = false;

	return unwrap_line(wrapper, entry, &partial);
}

unsigned int wrapper_stream_of(const char *line, const char *end)
{
	static const char stream[] = "\\n\",\"stream\":\"std";
	struct entry entry = { .raw = line, .raw_length = end - line };
	bool partial = false;

	if (has_iso_time(line, end))
		return read_cri(&entry, &partial) && !partial ? entry.source :
								0;
	if (!starts_with(line, end, DOCKER_START) || end - line >= DOCKER_PIECE)
		return 0;
	/* In the text itself, each of these quotes would have a backslash. */
	line = find_word(line, end, stream);
	if (!line)
		return 0;
	return starts_with(line + strlen(stream), end, "err\"") ?
		       SOURCE_STDERR :
		       SOURCE_STDOUT;
}

bool wrapper_is_whole_record(const char *line, const char *end)
{
	return *line == '{' &&
	       find_member(line, end, "_TRANSPORT\":\"journal\"") &&
	       find_member(line, end, MESSAGE_KEY ":\"") &&
	       !find_member(line, end, "CONTAINER_");
}

/* Make @entry the line that its source's pieces add up to. */
static void give_pieces(struct wrapper *wrapper, struct entry *entry)
{
	struct log_source *source = &wrapper->sources[entry->source];

	entry->raw = source->raw.bytes;
	entry->raw_length = source->raw.length - 1;
	entry->text = source->text.bytes;
	entry->length = source->text.length;
	entry->line = source->line;
	source->raw.length = 0;
	source->text.length = 0;
	wrapper->split_lines--;
}

/* Add @entry to its source's pieces. Returns whether it is now a whole line. */
static NOINLINE bool join(struct wrapper *wrapper, struct lines *lines,
			  struct entry *entry, bool partial)
{
	struct log_source *source = &wrapper->sources[entry->source];

	if (!source->raw.length && !partial)
		return true;
	if (!source->raw.length) {
		source->line = entry->line;
		wrapper->split_lines++;
	}
	buffer_add_line(&source->raw, entry->raw, entry->raw_length);
	buffer_add(&source->text, entry->text, entry->length);
	if (source->raw.length > LOG_LINE_LIMIT)
		lines_fail(
			lines,
			"the pieces of a split line pass the limit of 16 MiB");
	if (!partial)
		give_pieces(wrapper, entry);
	return !partial;
}

/* At the end of the file, give a split line whose last piece never came. */
static NOINLINE bool give_unfinished(struct wrapper *wrapper,
				     struct entry *entry)
{
	if (!wrapper->split_lines)
		return false;
	entry->wrapper = NULL;
	entry->warning = WARNING_NONE;
	entry->source = 0;
	while (!wrapper->sources[entry->source].raw.length)
		entry->source++;
	give_pieces(wrapper, entry);
	return true;
}

bool wrapper_next(struct wrapper *wrapper, struct lines *lines,
		  struct entry *entry)
{
	while ((entry->raw = lines_try_next(lines, &entry->raw_length))) {
		const char *end = entry->raw + entry->raw_length;
		bool partial = false;

		entry->line = lines->number;
		if (entry->line == 1) {
			entry->raw += bom_length(entry->raw, entry->raw_length);
			entry->raw_length = end - entry->raw;
		}
		if (!unwrap_line(wrapper, entry, &partial)) {
			if (wrapper->format >= FORMAT_DOCKER &&
			    skip_blanks(entry->raw, end) < end)
				entry->warning = WARNING_NOT_WRAPPED;
			return true;
		}
		if (entry->text == entry->raw ||
		    !(partial || wrapper->split_lines) ||
		    join(wrapper, lines, entry, partial))
			return true;
	}
	return !lines->input.waiting && give_unfinished(wrapper, entry);
}

/* The space behind the word at @text, or NULL. Words are too short to pay for memchr(). */
static inline const char *find_space(const char *text, const char *end)
{
	while (text < end && *text != ' ')
		text++;
	return text < end ? text : NULL;
}

/*
 * Returns the end of "host shop[7]:" at @host, or NULL. Loggers write "INFO shop:" in
 * the same place, so a name in capitals is no host.
 */
static const char *skip_syslog_names(const char *host, const char *end,
				     bool needs_pid)
{
	const char *tag, *tag_end;

	if (end - host < 2 || !isalnum((unsigned char)host[0]) ||
	    isupper((unsigned char)host[1]))
		return NULL;
	tag = find_space(host, end);
	if (!tag || ++tag == end || *tag == '[')
		return NULL;
	tag_end = find_space(tag, end) ?: end - (end[-1] == '\r');
	if (tag_end - tag < 2 || tag_end[-1] != ':' ||
	    (needs_pid && tag_end[-2] != ']'))
		return NULL;
	return tag_end;
}

/* Returns the end of "shop-1  |" at @text, or NULL. */
static const char *skip_compose_name(const char *text, const char *end)
{
	const char *at = text, *name_end;

	while (at < end &&
	       ((*at >= 'a' && *at <= 'z') || (*at >= '0' && *at <= '9') ||
		*at == '-' || *at == '_'))
		at++;
	name_end = at;
	while (at < end && *at == ' ')
		at++;
	if (at == name_end || at == end || *at != '|')
		return NULL;
	return at - name_end > 1 || isdigit((unsigned char)name_end[-1]) ?
		       at + 1 :
		       NULL;
}

void wrapper_skip_prefix(struct wrapper *wrapper, struct entry *entry)
{
	const char *text = entry->text, *end = text + entry->length;
	const char *name = text, *name_end = NULL;

	if (entry->length < 4 || wrapper->format != FORMAT_AUTO)
		return;
	if (has_iso_time(text, end)) {
		name = find_space(text + MIN(end - text, 19), end);
		name_end = name ? skip_syslog_names(++name, end, true) : NULL;
	} else if (has_syslog_time(text, end)) {
		name = find_space(text + 15, end);
		name_end = name ? skip_syslog_names(++name, end, false) : NULL;
	} else if (*text >= 'a' && *text <= 'z') {
		name_end = skip_compose_name(text, end);
	} else if (starts_with(text, end, "[pod/")) {
		name_end = find_space(text, end);
	}
	if (!name_end)
		return;
	set_source(wrapper, entry, hash_name(0, name, name_end));
	entry->prefix = name_end - text + (name_end < end && *name_end == ' ');
}
