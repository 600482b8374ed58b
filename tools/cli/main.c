// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The entry point of uuid7-full, which is the whole command. The first argument
 * picks a command from the table below; without one, the program makes IDs. The
 * commands are in commands/, each with its own help text.
 */
#include <stdlib.h>
#include <string.h>

#include "commands/commands.h"
#include "output.h"
#include "when.h"

#ifndef UUID7_VERSION
#define UUID7_VERSION "unknown"
#endif

/* In the order in which --help lists them. */
static const struct command *const commands[] = {
	&inspect_command, &convert_command, &verify_command,	&bounds_command,
	&keygen_command,  &encrypt_command, &decrypt_command,	&grep_command,
	&merge_command,	  &tag_command,	    &odds_command,	&status_command,
	&floor_command,	  &reset_command,   &snowflake_command,
};

/* Returns the command called @name, or else the one that makes IDs. */
static const struct command *find_command(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	return &make_command;
}

static int print_help(const struct command *command)
{
	options_print_help(command);
	if (command != &make_command)
		return EXIT_SUCCESS;

	out_printf("\nCommands, each with its own --help:\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		out_printf("  %-10s %s\n", commands[i]->name,
			   commands[i]->summary);
	out_printf(
		"\nExit status: 0 for success, 1 for a bad ID, a failed check or no match,\n"
		"2 for bad usage or an I/O error. See uuid7(1).\n");
	return EXIT_SUCCESS;
}

/* Parse the command line and run its command. Returns the exit status. */
static int run(int argc, char **argv)
{
	const struct command *command = find_command(argv[1]);
	/* 1 if argv[1] names a command, and the options start after it. */
	int named = command != &make_command;
	struct args args;

	if (argc > 1 && !strcmp(argv[1], "help")) {
		command = find_command(argv[2]);
		if (argc > 2 && command == &make_command)
			die("%s is not a command; see 'uuid7 --help'",
			    quote_string(argv[2]));
		return print_help(command);
	}

	if (command->handles_keys)
		messages_hide_keys();
	options_parse(command, argc - named, argv + named, &args);
	if (args.option[OPT_HELP])
		return print_help(command);
	if (args.option[OPT_VERSION]) {
		out_printf("uuid7 %s\n", UUID7_VERSION);
		return EXIT_SUCCESS;
	}
	if (!named && args.count &&
	    find_command(args.operands[0]) != &make_command)
		die("a command comes first, as in 'uuid7 %s [OPTION...]'",
		    args.operands[0]);
	when_set_zone(&args);
	return command->run(&args);
}

int main(int argc, char **argv)
{
	int status = run(argc, argv);

	out_close();
	return status;
}
