// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Parses the configuration file, which has "name = value" lines. A value may be
 * quoted. A # that starts a line or follows a space starts a comment. Nothing
 * is expanded, and an unknown name is an error. A file that names no version is
 * of version 1.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "config.h"

#define BLANKS	 " \t"
#define UTF8_BOM "\xef\xbb\xbf"
#define STORES	 (1U << SET_STATE | 1U << SET_ETCD)
#define PATHS \
	(1U << SET_STATE | 1U << SET_CACERT | 1U << SET_CERT | 1U << SET_KEY)

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length && strchr(BLANKS, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, BLANKS);
}

/*
 * Returns the value in @text without its blanks, quotes and trailing comment,
 * or NULL if it has quotes that do not enclose all of it.
 */
static char *unquote_value(char *text)
{
	char *value = trim(text), *end;

	if (*value != '"' && *value != '\'') {
		for (end = value; *end; end++)
			if (*end == '#' && end > text &&
			    strchr(BLANKS, end[-1]))
				break;
		*end = '\0';
		return trim(value);
	}
	end = strchr(value + 1, *value);
	if (!end)
		return NULL;
	*end++ = '\0';
	end += strspn(end, BLANKS);
	return !*end || *end == '#' ? value + 1 : NULL;
}

/*
 * Looks up @name, which may be in any case, have underscores for dashes, or
 * start with dashes. Returns SETTINGS if there is no such setting.
 */
static enum setting find_setting(char *name)
{
	enum setting setting = 0;

	for (char *c = name; *c; c++)
		if (*c == '_')
			*c = '-';
	name += strspn(name, "-");
	while (setting < SETTINGS && strcasecmp(name, setting_names[setting]))
		setting++;
	return setting;
}

/*
 * Parses one line. Returns NULL, or what is wrong with it.
 *
 * Every setting goes into @file, so that it is checked even if the command line
 * overrides it. It also goes into @config unless its bit is set in @overridden.
 */
static const char *parse_line(struct config *config, struct config *file,
			      unsigned int overridden, char *line)
{
	char *name = strsep(&line, "="), *value;
	enum setting setting = find_setting(trim(name));
	const char *error;

	if (!line)
		return "expected name = value";
	value = unquote_value(line);
	if (!value)
		return "quotes must enclose the whole value";
	if (!strcasecmp(trim(name), "version"))
		return strcmp(value, "1") ? "only version 1 is known" : NULL;
	if (setting == SETTINGS)
		return "the settings are layout, node, state, etcd, prefix, cacert, cert, key, term, timeout, max-skew and identity";
	if (file->given & 1U << setting)
		return "this is set twice";
	error = config_set(file, setting, value);
	if (error)
		return error;
	if (PATHS & 1U << setting && *value != '/')
		return "a path in this file must start with /";
	return overridden & 1U << setting ? NULL :
					    config_set(config, setting, value);
}

/*
 * Returns a remark for the error message if @line has a character that is not
 * ASCII. The reader could not see a pasted no-break space or curly quote.
 */
static const char *non_ascii_hint(const char *line)
{
	for (; *line && *line != '#'; line++)
		if (*line & 0x80)
			return " (the line has a character that is not ASCII)";
	return "";
}

/* Cuts off the next line, which may end in LF, CRLF or CR. */
static char *next_line(char **text)
{
	char *line = *text, *end = line + strcspn(line, "\r\n");

	*text = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
	*end = '\0';
	return line;
}

bool config_parse(struct config *config, char *text, size_t size,
		  char why[WHY_SIZE])
{
	unsigned int overridden = config->given;
	struct config file = {};

	if (memchr(text, '\0', size)) {
		snprintf(why, WHY_SIZE, "this is not text; save it as UTF-8");
		return false;
	}
	text[size] = '\0';
	if (!strncmp(text, UTF8_BOM, strlen(UTF8_BOM)))
		text += strlen(UTF8_BOM);
	/* A store on the command line overrides either store in the file. */
	if (overridden & STORES)
		overridden |= STORES;

	for (unsigned int number = 1; text; number++) {
		char *line = trim(next_line(&text));
		const char *hint = non_ascii_hint(line), *error;
		int used;

		if (!*line || *line == '#' || *line == ';')
			continue;
		/* Quote the line now: parsing cuts it up. */
		used = snprintf(why, WHY_SIZE, "line %u: %.200s: ", number,
				line);
		error = parse_line(config, &file, overridden, line);
		if (error) {
			snprintf(why + used, WHY_SIZE - used, "%s%s", error,
				 hint);
			return false;
		}
	}
	return true;
}
