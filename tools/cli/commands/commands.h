/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Declares the commands. main.c has the table from which one is picked. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "../options.h"

extern const struct command bounds_command;
extern const struct command convert_command;
extern const struct command decrypt_command;
extern const struct command encrypt_command;
extern const struct command floor_command;
extern const struct command grep_command;
extern const struct command inspect_command;
extern const struct command keygen_command;
extern const struct command make_command;
extern const struct command merge_command;
extern const struct command odds_command;
extern const struct command reset_command;
extern const struct command snowflake_command;
extern const struct command status_command;
extern const struct command tag_command;
extern const struct command verify_command;

#endif
