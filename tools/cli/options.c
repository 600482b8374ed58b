// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Parses the command line, and prints --help.
 *
 * An option is spelled the same in every command, so one table holds them all.
 * Each command lists the options that it takes, and that list drives both
 * getopt_long() and --help. An option that would have no effect is an error.
 */
#include <stdio.h>
#include <string.h>

#include "../common/flags.h"
#include "options.h"
#include "output.h"

/* getopt_long() returns this plus the id for an option without a letter. */
#define LONG_ONLY	   256
/* getopt_long() returns this for an operand, if its letters start with "-". */
#define OPERAND		   1
#define HELP_COLUMN	   24
/* The usual length of a NanoID. */
#define SHORTEST_RANDOM_ID 21

static const struct {
	const char *name;
	char letter;
	const char *value;
	const char *help;
} table[OPTIONS] = {
	[OPT_AFTER] = { "after", 0, "ID",
			"wait until the IDs sort after this v7 UUID" },
	[OPT_ALL] = { "all", 0, NULL,
		      "list every fault, not 100 of each kind" },
	[OPT_ALPHABET] = { "alphabet", 0, "CHARS",
			   "nanoid, sqids: the characters to use" },
	[OPT_AS] = { "as", 0, "TYPE",
		     "read IDs as this type, form or Snowflake layout" },
	[OPT_AT] = { "at", 0, "TIME",
		     "give the IDs this time, as for a backfill" },
	[OPT_BITS] = { "bits", 0, "HEX",
		       "v8: 32 hex digits; version and variant are set" },
	[OPT_BLOCKLIST] = { "blocklist", 0, "FILE",
			    "sqids: words to avoid, in place of the default" },
	[OPT_CHECK] = { "check", 0, NULL,
			"exit 1 if something needs attention" },
	[OPT_COUNT] = { "count", 'n', "COUNT",
			"how many IDs, such as 500 or 10M" },
	[OPT_COUNT_MATCHES] = { "count", 'c', NULL,
				"print only how many there are" },
	[OPT_DIALECT] = { "dialect", 0, "NAME",
			  "standard (the default), postgresql, mysql or sqlite" },
	[OPT_FIELD] = { "field", 0, "NAME",
			"the ID is in this JSON key, logfmt key or column" },
	[OPT_FILE] = { "file", 'f', "FILE", "read IDs from FILE, one a line" },
	[OPT_FIND] = { "find", 0, NULL,
		       "find the IDs in text, such as a URL or a log line" },
	[OPT_FIRST] = { "first", 0, NULL,
			"the ID is the first one in each line" },
	[OPT_FOLLOW] = { "follow", 'f', NULL,
			 "go on as the files grow, and through rotation" },
	[OPT_FOR] = { "for", 0, "DURATION",
		      "the length of the range, in place of one end" },
	[OPT_FORCE] = { "force", 0, NULL, NULL },
	[OPT_FORMAT] = { "format", 0, "FORMAT",
			 "the files' format, where it is misjudged" },
	[OPT_GET] = { "get", 0, "KEY",
		      "print only the value of this key, such as time" },
	[OPT_HELP] = { "help", 'h', NULL, "show this help" },
	[OPT_ID] = { "id", 0, "ID", "only the records that mention this ID" },
	[OPT_JSON] = { "json", 0, NULL, "print JSON, one object a line" },
	[OPT_JSON_KEY] = { "json", 0, "KEY",
			   "add the ID to each JSON object, under this key" },
	[OPT_KEY_FILE] = { "key-file", 0, "FILE",
			   "the key, in a file that 'uuid7 keygen' made" },
	[OPT_LAYOUT] = { "layout", 0, "LAYOUT",
			 "snowflake: a preset or a custom layout" },
	[OPT_LENGTH] = { "length", 0, "N",
			 "nanoid: characters in an ID, 1 to 1024" },
	[OPT_LOCAL] = { "local", 0, NULL,
			"times are in this host's time zone" },
	[OPT_LOWER] = { "lower", 0, NULL, "write letters in lower case" },
	[OPT_MAX_LEAD] = { "max-lead", 0, "DURATION",
			   "the clock lead that --check allows (1s)" },
	[OPT_MIN_LENGTH] = { "min-length", 0, "N",
			     "sqids: pad to this length, 0 to 255" },
	[OPT_NAME] = { "name", 0, "TEXT",
		       "v3, v5, v8: the name, hashed as it is given" },
	[OPT_NAMESPACE] = { "namespace", 0, "NS",
			    "v3, v5, v8: dns, url, oid, x500 or a UUID" },
	[OPT_NAME_FILE] = { "name-file", 0, "FILE",
			    "v3, v5, v8: the name is every byte of FILE" },
	[OPT_NODE] = { "node", 0, "N",
		       "this host's number, which no other host may have" },
	[OPT_ONLY_MATCHING] = { "only-matching", 'o', NULL,
				"print only the IDs, one a line" },
	[OPT_OVER] = { "over", 0, "DURATION",
		       "spread IDs that hold a time evenly over this long" },
	[OPT_PAD] = { "pad", 0, NULL,
		      "zero-pad numbers, so that their text sorts" },
	[OPT_PRECISE] = { "precise", 0, NULL,
			  "read a fraction of the millisecond from a v7" },
	[OPT_PREFIX] = { "prefix", 0, "WORD",
			 "typeid: the type's name, such as user" },
	[OPT_PROMETHEUS] = { "prometheus", 0, NULL,
			     "print Prometheus metrics" },
	[OPT_QUIET] = { "quiet", 'q', NULL,
			"print nothing; the exit status tells the result" },
	[OPT_RECORDS] = { "records", 0, NULL,
			  "print whole records, with their stack traces" },
	[OPT_REQUIRE_DEVICE] = { "require-device", 0, NULL,
				 "fail unless the kernel module makes the IDs" },
	[OPT_REQUIRE_GRANT] = { "require-grant", 0, NULL,
				"make --check fail without a Snowflake grant" },
	[OPT_RESTORE] = { "restore", 0, "FILE",
			  "set the floor from FILE, if that exists" },
	[OPT_SAVE] = { "save", 0, "FILE", "store the floor in FILE" },
	[OPT_SEPARATOR] = { "separator", 0, "TEXT",
			    "what follows the ID (a space); \\t is a tab" },
	[OPT_SINCE] = { "since", 0, "TIME", "the start of the range" },
	[OPT_SKIP] = { "skip", 0, "N",
		       "skip N header lines at the top of each input" },
	[OPT_SORTED] = { "sorted", 0, NULL,
			 "the files are in ID order: seek to the range" },
	[OPT_SQL] = { "sql", 0, "COLUMN",
		      "print a condition for a WHERE clause" },
	[OPT_TIMEOUT] = { "timeout", 0, "DURATION",
			  "the longest wait for --after (5s)" },
	[OPT_TO] = { "to", 0, "FORM", "write IDs in this form" },
	[OPT_TYPE] = { "type", 't', "TYPE", "the type of ID (v7)" },
	[OPT_UNORDERED] = { "unordered", 0, NULL,
			    "allow any order; find duplicates anywhere" },
	[OPT_UNTIL] = { "until", 0, "TIME",
			"the end of the range, which is not part of it" },
	[OPT_UPPER] = { "upper", 0, NULL, "write letters in upper case" },
	[OPT_VERSION] = { "version", 'V', NULL, "show the version" },
	[OPT_WINDOW] = { "window", 0, "DURATION",
			 "how far out of order a file may be (5s)" },
	[OPT_WITH_FILENAME] = { "with-filename", 'H', NULL,
				"put the file's name before each line" },
	[OPT_ZONE] = { "zone", 0, "NAME",
		       "times are in this zone, such as Europe/Paris" },
};

/* The arguments for getopt_long(), built from one command's options. */
struct parser {
	const struct command *command;
	char letters[2 * COMMAND_MAX_OPTIONS + 4];
	struct option longs[COMMAND_MAX_OPTIONS + 1];
	int count;
};

/* The value that getopt_long() returns for an option. */
static int code_of(enum option_id id)
{
	return table[id].letter ?: LONG_ONLY + (int)id;
}

/* Make @parser accept an option. */
static void allow(struct parser *parser, enum option_id id)
{
	char *end = strchr(parser->letters, '\0');

	parser->longs[parser->count++] = (struct option){
		.name = table[id].name,
		.has_arg = table[id].value ? required_argument : no_argument,
		.val = code_of(id),
	};
	if (table[id].letter) {
		end[0] = table[id].letter;
		end[1] = table[id].value ? ':' : '\0';
	}
}

/* Exit with a message about one @word of the command line. */
static _Noreturn void refuse(const struct command *command, const char *word,
			     const char *problem)
{
	const char *equals = *word == '-' ? strchr(word, '=') : NULL;
	/* Leave out the value of a mistaken "--key=VALUE", which may be a secret. */
	size_t length = equals ? (size_t)(equals + 1 - word) : strlen(word);

	die("%s %s; see 'uuid7 %s%s--help'", quote(word, length), problem,
	    command->name, *command->name ? " " : "");
}

/*
 * The reverse of code_of(). It needs @command, as -f is --file in one and
 * --follow in another.
 */
static enum option_id id_of(const struct command *command, int code)
{
	for (const struct option_use *use = command->options; use->id; use++)
		if (code_of(use->id) == code)
			return use->id;
	return OPT_HELP;
}

/* Whether @word is a mistyped option, rather than an ID of random characters. */
static bool looks_like_option(const char *word)
{
	const char *end = word + strspn(word, "abcdefghijklmnopqrstuvwxyz-");

	return !*end || *end == '=' ||
	       (word[1] == '-' && strlen(word) < SHORTEST_RANDOM_ID);
}

/* Returns getopt_long()'s next result, or exits if that is an error. */
static int next_code(const struct parser *parser, int argc, char **argv)
{
	const char *word = optind < argc ? argv[optind] : "";
	bool may_be_id = parser->command->operands == OPERANDS_IDS &&
			 word[0] == '-';
	int code = '?';

	/*
	 * One NanoID in 64 starts with a hyphen. Keep such a word away from
	 * getopt_long(), which would read "-fx9..." as the option -f.
	 */
	if (!may_be_id || word[1] == '-' || strlen(word) <= 2)
		code = next_flag(argc, argv, parser->letters, parser->longs,
				 NULL);

	if (code == ':')
		refuse(parser->command, word, "needs a value");
	if (code == '?' && may_be_id && !looks_like_option(word))
		refuse(parser->command, word,
		       "is not an option; put -- before an ID that starts with a hyphen");
	if (code == '?')
		refuse(parser->command, word, "is not an option");
	return code;
}

static void set_option(struct args *args, enum option_id id)
{
	if (args->option[id] && table[id].value)
		die("--%s is given twice", table[id].name);
	args->option[id] = optarg ?: "";
}

void options_parse(const struct command *command, int argc, char **argv,
		   struct args *args)
{
	/*
	 * With "-", operands come back in their order. With ":", getopt_long()
	 * leaves the error messages to us.
	 */
	struct parser parser = { .command = command, .letters = "-:" };
	int code;

	for (const struct option_use *use = command->options; use->id; use++)
		allow(&parser, use->id);
	allow(&parser, OPT_HELP);

	/*
	 * Collect the operands at the start of @argv. They only overwrite
	 * arguments that getopt_long() has already read.
	 */
	*args = (struct args){ .operands = (const char **)argv };
	while ((code = next_code(&parser, argc, argv)) != -1) {
		if (code == OPERAND)
			args->operands[args->count++] = optarg;
		else
			set_option(args, id_of(command, code));
	}
	while (optind < argc)
		args->operands[args->count++] = argv[optind++];

	if (args->count && command->operands == OPERANDS_NONE)
		refuse(command, args->operands[0], "is not expected");
}

static void print_option(enum option_id id, const char *help)
{
	char letter[] = { '-', table[id].letter, ',', '\0' }, label[40];

	snprintf(label, sizeof(label), "%3s --%s %s",
		 table[id].letter ? letter : "", table[id].name,
		 table[id].value ?: "");
	out_printf("  %-*s %s\n", HELP_COLUMN, label, help ?: table[id].help);
}

void options_print_help(const struct command *command)
{
	out_printf("Usage: %s\n\n%s.\n%s\nOptions:\n", command->synopsis,
		   command->summary, command->details);
	for (const struct option_use *use = command->options; use->id; use++)
		print_option(use->id, use->help);
	print_option(OPT_HELP, NULL);
	out_printf("\nExamples:\n%s", command->examples);
}

void option_check(const struct args *args, enum option_id id, const char *error)
{
	if (error)
		die("--%s %s: %s", table[id].name,
		    quote_string(args->option[id] ?: ""), error);
}

void option_require(const struct args *args, enum option_id id)
{
	if (!args->option[id])
		die("--%s %s is required", table[id].name, table[id].value);
}

void option_exclude(const struct args *args, enum option_id a, enum option_id b)
{
	if (args->option[a] && args->option[b])
		die("--%s and --%s do not go together", table[a].name,
		    table[b].name);
}

void option_only_for(const struct args *args, enum option_id id, bool allowed,
		     const char *purpose)
{
	if (args->option[id] && !allowed)
		die("--%s is only for %s", table[id].name, purpose);
}
