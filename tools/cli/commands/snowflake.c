// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 snowflake grant" lets the host issue Snowflakes with no time limit. It
 * is for hosts that do not run the lease agent.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../../common/layout.h"
#include "../../common/number.h"
#include "../admin/device.h"
#include "../output.h"
#include "../settings.h"
#include "../when.h"
#include "commands.h"

static void read_grant(const struct args *args, struct uuid7_grant *grant)
{
	uint64_t node;

	option_require(args, OPT_NODE);
	option_check(args, OPT_LAYOUT,
		     parse_layout(args->option[OPT_LAYOUT] ?: "twitter",
				  &grant->layout));
	option_check(args, OPT_NODE, parse_u64(args->option[OPT_NODE], &node));
	if (node > layout_max_node(&grant->layout))
		die("--node %" PRIu64
		    ": too large; the layout's nodes are 0 to %" PRIu64,
		    node, layout_max_node(&grant->layout));

	grant->node = node;
	/*
	 * Start at the present, and not at 0. The module may have issued IDs in
	 * the current unit of time before it was reloaded, and must not repeat
	 * them.
	 */
	grant->from_ms = time_to_ms(when_now());
	grant->until_ms = UUID7_GRANT_NO_END;
	grant->flags = args->option[OPT_FORCE] ? UUID7_GRANT_FORCE : 0;
}

/*
 * Warn if the layout's IDs reach 2^63, which is negative in SQL's BIGINT and
 * Java's long.
 */
static void warn_of_sign_bit(const struct uuid7_grant *grant)
{
	struct uuid7_snowflake_fields first;
	char time[TIME_TEXT_SIZE];

	if (uuid7_snowflake_decode(&grant->layout, 1ULL << 63, &first) ||
	    first.unix_ms >= UUID7_TIME_LIMIT_MS)
		return;
	complain(
		"warning: IDs of this layout %s 2^63 on %s, and from then on do not fit signed 64-bit columns such as BIGINT",
		first.unix_ms <= grant->from_ms ? "passed" : "pass",
		format_time(time, time_from_ms(first.unix_ms), 0));
}

static int run(const struct args *args)
{
	struct uuid7_grant grant = { 0 };
	char layout[LAYOUT_TEXT_SIZE];
	struct uuid7_info info;
	int error;

	if (args->count != 1 || strcmp(args->operands[0], "grant"))
		die("did you mean 'uuid7 snowflake grant --node N', or 'uuid7 -t snowflake' to make one?");
	read_grant(args, &grant);
	device_require(UUID7_FORMAT_U64, &info);
	grant.nonce = info.grant.nonce;

	error = device_administer(DEVICE_SNOWFLAKE, UUID7_IOC_GRANT, &grant);
	if (error == EBUSY)
		die("this host %s node %" PRIu64
		    " of layout %s; a change can repeat or reorder IDs, so it needs --force",
		    info.grant.until_ms == UUID7_GRANT_NO_END ?
			    "is" :
			    "has a lease on",
		    (uint64_t)info.grant.node,
		    format_layout(layout, &info.grant.layout));
	if (error)
		die("the grant was refused: %s", uuid7_strerror(error));
	out_printf("granted node %" PRIu64 " of layout %s\n",
		   (uint64_t)grant.node, format_layout(layout, &grant.layout));
	warn_of_sign_bit(&grant);
	return EXIT_SUCCESS;
}

const struct command snowflake_command = {
	.name = "snowflake",
	.synopsis = "uuid7 snowflake grant [--layout LAYOUT] --node N [--force]",
	.summary = "Let this host issue Snowflakes, until the module is unloaded",
	.details = "Such a grant is as safe as the clock and your choice of node. uuid7-lease(8)\n"
		   "stays safe through reboots and wrong clocks. It needs root.\n\n" HELP_LAYOUTS,
	.examples = "  sudo uuid7 snowflake grant --layout twitter --node 2\n"
		    "  sudo uuid7 snowflake grant --node 2 --force \\\n"
		    "      --layout time=41,node=4,sequence=8,epoch=2025-01-01\n",
	.operands = OPERANDS_WORDS,
	.options = {
		{ OPT_LAYOUT, "a preset or a custom layout (twitter)" },
		{ .id = OPT_NODE },
		{ OPT_FORCE, "replace a lease, or another layout or node" },
	},
	.run = run,
};
