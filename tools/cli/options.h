/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Describes a command, and parses its command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>

enum option_id {
	OPT_NONE,
	OPT_AFTER,
	OPT_ALL,
	OPT_ALPHABET,
	OPT_AS,
	OPT_AT,
	OPT_BITS,
	OPT_BLOCKLIST,
	OPT_CHECK,
	OPT_COUNT,
	OPT_COUNT_MATCHES,
	OPT_DIALECT,
	OPT_FIELD,
	OPT_FILE,
	OPT_FIND,
	OPT_FIRST,
	OPT_FOLLOW,
	OPT_FOR,
	OPT_FORCE,
	OPT_FORMAT,
	OPT_GET,
	OPT_HELP,
	OPT_ID,
	OPT_JSON,
	OPT_JSON_KEY,
	OPT_KEY_FILE,
	OPT_LAYOUT,
	OPT_LENGTH,
	OPT_LOCAL,
	OPT_LOWER,
	OPT_MAX_LEAD,
	OPT_MIN_LENGTH,
	OPT_NAME,
	OPT_NAMESPACE,
	OPT_NAME_FILE,
	OPT_NODE,
	OPT_ONLY_MATCHING,
	OPT_OVER,
	OPT_PAD,
	OPT_PRECISE,
	OPT_PREFIX,
	OPT_PROMETHEUS,
	OPT_QUIET,
	OPT_RECORDS,
	OPT_REQUIRE_DEVICE,
	OPT_REQUIRE_GRANT,
	OPT_RESTORE,
	OPT_SAVE,
	OPT_SEPARATOR,
	OPT_SINCE,
	OPT_SKIP,
	OPT_SORTED,
	OPT_SQL,
	OPT_TIMEOUT,
	OPT_TO,
	OPT_TYPE,
	OPT_UNORDERED,
	OPT_UNTIL,
	OPT_UPPER,
	OPT_VERSION,
	OPT_WINDOW,
	OPT_WITH_FILENAME,
	OPT_ZONE,
	OPTIONS,
};

/* A parsed command line. */
struct args {
	/* Each option's value: "" if it takes none, and NULL if it was not given. */
	const char *option[OPTIONS];
	const char **operands;
	int count;
};

/* One of the options that a command takes. */
struct option_use {
	enum option_id id;
	/* Its line in this command's --help, or NULL for the usual one. */
	const char *help;
};

/* What a command takes besides options. An ID may start with a hyphen. */
enum operands {
	OPERANDS_NONE,
	OPERANDS_WORDS,
	OPERANDS_IDS
};

#define COMMAND_MAX_OPTIONS 32

/* A command. Its first five members make up its --help. */
struct command {
	const char *name;
	const char *synopsis;
	const char *summary;
	const char *details;
	const char *examples;
	enum operands operands;
	/* Keep whatever could be a secret key out of the messages. */
	bool handles_keys;
	struct option_use options[COMMAND_MAX_OPTIONS];
	/* Returns the exit status. */
	int (*run)(const struct args *args);
};

/* Fill in @args, or exit on bad usage. This skips @argv[0], and overwrites @argv. */
void options_parse(const struct command *command, int argc, char **argv,
		   struct args *args);
void options_print_help(const struct command *command);

/* Unless @error is NULL, exit with it as a message about the option's value. */
void option_check(const struct args *args, enum option_id id,
		  const char *error);

/* Exit if the option was not given. */
void option_require(const struct args *args, enum option_id id);

/* Exit if both options were given. */
void option_exclude(const struct args *args, enum option_id a,
		    enum option_id b);

/*
 * Exit if the option was given although it is not @allowed. The message says
 * that the option "is only for" @purpose.
 */
void option_only_for(const struct args *args, enum option_id id, bool allowed,
		     const char *purpose);

#endif
