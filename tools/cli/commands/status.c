// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* "uuid7 status" prints what admin/status.c has found out, or judges it for --check. */
#include <stdlib.h>

#include "../../common/times.h"
#include "../admin/status.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

/* The module logs a warning at the same lead. */
#define DEFAULT_MAX_LEAD_MS 1000

/*
 * Print one line for --check, as monitoring plugins do, and return the exit
 * status. It ignores how far Snowflakes are ahead of the clock, because a lease
 * always starts ahead after a reload.
 */
static int check(const struct args *args, const struct status *status)
{
	int64_t max_lead_ms = settings_duration_ms(args, OPT_MAX_LEAD,
						   DEFAULT_MAX_LEAD_MS);
	int64_t lead_ms = status->info.lead_ns / 1000000;
	bool needs_snowflakes = status->has_grant ||
				args->option[OPT_REQUIRE_GRANT];
	char lead[DURATION_TEXT_SIZE];

	if (!status->on_device) {
		out_printf("failed: the module is not in use: %s\n",
			   status->diagnosis.text);
	} else if (needs_snowflakes && status->snowflake_reason) {
		out_printf("failed: no Snowflakes: %s\n",
			   status->snowflake_reason);
	} else if (lead_ms > max_lead_ms) {
		out_printf(
			"failed: IDs have a lead of %s over the clock; correct the clock, or see 'uuid7 reset --help'\n",
			format_duration(lead, lead_ms));
	} else {
		out_printf("ok\n");
		return EXIT_SUCCESS;
	}
	return EXIT_FAULT;
}

static int run(const struct args *args)
{
	bool checking = args->option[OPT_CHECK];
	struct status status;

	option_exclude(args, OPT_JSON, OPT_PROMETHEUS);
	option_exclude(args, OPT_JSON, OPT_CHECK);
	option_exclude(args, OPT_PROMETHEUS, OPT_CHECK);
	option_only_for(args, OPT_MAX_LEAD, checking, "--check");
	option_only_for(args, OPT_REQUIRE_GRANT, checking, "--check");

	status_gather(&status);
	if (checking)
		return check(args, &status);
	if (args->option[OPT_PROMETHEUS]) {
		status_print_prometheus(&status);
		return EXIT_SUCCESS;
	}
	status_probe_stream(&status);
	if (args->option[OPT_JSON])
		status_print_json(&status);
	else
		status_print_text(&status);
	return EXIT_SUCCESS;
}

const struct command status_command = {
	.name = "status",
	.synopsis = "uuid7 status [--json | --prometheus | --check]",
	.summary = "Show the back end, the order that holds, the lead and the counters",
	.details = "Without the module, it names the cause and the cure. --check prints one line,\n"
		   "and fails if the module is not in use, if IDs lead the clock by too much, or\n"
		   "if a Snowflake grant no longer gives IDs. Only root sees the counters.\n",
	.examples = "  uuid7 status\n"
		    "  uuid7 status --prometheus\n"
		    "  uuid7 status --check --max-lead 5s || echo 'look at this host'\n",
	.options = {
		{ .id = OPT_JSON },
		{ .id = OPT_PROMETHEUS },
		{ .id = OPT_CHECK },
		{ .id = OPT_MAX_LEAD },
		{ .id = OPT_REQUIRE_GRANT },
	},
	.run = run,
};
