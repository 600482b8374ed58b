// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints the status for people. Its wording may change, so programs should read
 * the JSON.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "../../common/layout.h"
#include "../../common/times.h"
#include "../output.h"
#include "status.h"

#define LABEL "%-18s"

static void print_counters(const char *label, const struct counter *counters,
			   size_t count)
{
	out_printf(LABEL "%s", label,
		   counters->known ? "" : "only root can read them, from /sys");
	for (size_t i = 0; i < count && counters[i].known; i++)
		out_printf("%s%s %" PRIu64, i ? ", " : "", counters[i].name,
			   counters[i].value);
	out_printf("\n");
}

static const char *clone_words(const struct uuid7_info *info)
{
	if (info->clone_protection & UUID7_CLONE_GENERATION_ID)
		return "each request reads the VM generation id";
	if (info->clone_protection & UUID7_CLONE_NOTIFIER)
		return "the kernel tells of a clone, a little late";
	return "none but the CPU's random generator, if it has one";
}

static void print_device(const struct status *status)
{
	const struct uuid7_info *info = &status->info;
	char lead[DURATION_TEXT_SIZE];

	out_printf(LABEL "%s\n", "clock lead",
		   format_duration(lead, info->lead_ns / 1000000));
	if (info->features & UUID7_FEATURE_PREFETCH)
		out_printf(LABEL "up to %u us\n", "prefetch", info->hold_us);
	else
		out_printf(LABEL "off\n", "prefetch");
	out_printf(LABEL "%s%s\n", "windows",
		   status->windows_reason ? "not in use: " : "in use",
		   status->windows_reason ?: "");
	out_printf(LABEL "%s%s%s\n", "library streams", status->transport,
		   status->transport_reason ? ": " : "",
		   status->transport_reason ?: "");
	out_printf(LABEL "%s\n", "clone protection", clone_words(info));
	out_printf(LABEL "%" PRIu64 "\n", "VM forks", (uint64_t)info->vm_forks);
	print_counters("counters", status->counters, STATUS_COUNTERS);
}

static void print_grant(const struct status *status)
{
	const struct uuid7_grant *grant = &status->info.grant;
	int64_t end_ms = layout_end_ms(&grant->layout);
	char text[LAYOUT_TEXT_SIZE];

	out_printf(LABEL "%" PRIu64 "\n", "  node", (uint64_t)grant->node);
	out_printf(LABEL "%s\n", "  layout",
		   format_layout(text, &grant->layout));
	if (!status->has_lease)
		out_printf(LABEL "no end\n", "  grant");
	else if (status->lease_left_ms > 0)
		out_printf(LABEL "a lease, with %s left\n", "  grant",
			   format_duration(text, status->lease_left_ms));
	else
		out_printf(LABEL "a lease that expired %s ago\n", "  grant",
			   format_duration(text, -status->lease_left_ms));
	out_printf(LABEL "%s\n", "  clock lead",
		   format_duration(text, status->info.snowflake_lead_ms));
	out_printf(LABEL "%s\n", "  epoch runs out",
		   end_ms == INT64_MAX ?
			   "never" :
			   format_time(text, time_from_ms(end_ms), 0));
}

void status_print_text(const struct status *status)
{
	out_printf(LABEL "%s\n", "back end",
		   status->on_device ?
			   "device: the kernel module, through /dev/uuid7" :
			   "process: a fallback without the kernel module");
	out_printf(LABEL "%s: %s\n", "order", status->order,
		   status->order_words);
	if (status->on_device)
		print_device(status);
	else
		out_printf(LABEL "%s\n", "why", status->diagnosis.text);

	if (!status->on_device && !status->has_snowflake) {
		out_printf(LABEL "none, as they have no fallback\n",
			   "snowflakes");
		return;
	}
	out_printf(LABEL "%s\n", "snowflakes",
		   status->snowflake_reason ?: "ok");
	if (status->has_grant)
		print_grant(status);
	if (status->has_snowflake) {
		print_counters("  counters", status->snowflake_counters,
			       ARRAY_SIZE(status->snowflake_counters));
		print_counters("  refusals", status->refusals, STATUS_REFUSALS);
	}
}
