// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Prints the status in Prometheus's text format. The labels' values are our own
 * words and numbers, so none needs escaping.
 */
#include <inttypes.h>
#include <stdio.h>

#include "../../common/layout.h"
#include "../output.h"
#include "status.h"

/*
 * Print a metric's HELP and TYPE, and then its name. The caller adds labels and
 * a value.
 */
static void begin(const char *name, const char *type, const char *help)
{
	out_printf("# HELP %s %s.\n# TYPE %s %s\n%s", name, help, name, type,
		   name);
}

static void print_gauge(const char *name, const char *help, double value)
{
	begin(name, "gauge", help);
	out_printf(" %.15g\n", value);
}

static void print_counters(const char *prefix, const struct counter *counters,
			   size_t count)
{
	for (size_t i = 0; i < count && counters[i].known; i++) {
		char name[64];

		snprintf(name, sizeof(name), "%s_%s_total", prefix,
			 counters[i].name);
		begin(name, "counter", counters[i].help);
		out_printf(" %" PRIu64 "\n", counters[i].value);
	}
}

static void print_device(const struct status *status)
{
	const struct counter forks = { "vm_forks", "VM forks seen",
				       status->info.vm_forks, true };

	begin("uuid7_device_info", "gauge", "The module's settings");
	out_printf("{hold_us=\"%u\",clone_protection=\"%s\"} 1\n",
		   status->info.hold_us, status_clone_protection(status));
	begin("uuid7_windows_info", "gauge",
	      "Whether callers may make IDs from the clock, or why not");
	out_printf("{state=\"%s\"} 1\n", status->windows);
	print_gauge("uuid7_lead_seconds",
		    "How far 128-bit IDs are ahead of the clock",
		    status->info.lead_ns / 1e9);
	print_counters("uuid7", &forks, 1);
	print_counters("uuid7", status->counters, STATUS_COUNTERS);
}

static void print_grant(const struct status *status)
{
	const struct uuid7_grant *grant = &status->info.grant;
	char layout[LAYOUT_TEXT_SIZE];

	begin("uuid7_snowflake_grant_info", "gauge",
	      "The node and layout in use");
	out_printf("{node=\"%" PRIu64 "\",layout=\"%s\"} 1\n",
		   (uint64_t)grant->node,
		   format_layout(layout, &grant->layout));
	if (status->has_lease)
		print_gauge("uuid7_snowflake_lease_left_seconds",
			    "ID time left in the lease, negative once expired",
			    status->lease_left_ms / 1e3);
	print_gauge("uuid7_snowflake_lead_seconds",
		    "How far Snowflakes are ahead of the clock",
		    status->info.snowflake_lead_ms / 1e3);
	print_gauge("uuid7_snowflake_epoch_end_timestamp_seconds",
		    "When the time field runs out",
		    layout_end_ms(&grant->layout) / 1e3);
}

static void print_refusals(const struct counter *refusals)
{
	static const char name[] = "uuid7_snowflake_refusals_total";

	begin(name, "counter", "Requests and grants refused");
	for (size_t i = 0; i < STATUS_REFUSALS; i++)
		out_printf("%s{cause=\"%s\"} %" PRIu64 "\n", i ? name : "",
			   refusals[i].name, refusals[i].value);
}

void status_print_prometheus(const struct status *status)
{
	print_gauge("uuid7_device_up",
		    "Whether 128-bit IDs come from the module",
		    status->on_device);
	begin("uuid7_order_info", "gauge",
	      "How far the order of 128-bit IDs reaches");
	out_printf("{order=\"%s\"} 1\n", status->order);
	if (status->on_device) {
		print_device(status);
	} else {
		begin("uuid7_fallback_info", "gauge",
		      "Why the module is not used");
		out_printf("{cause=\"%s\"} 1\n", status->diagnosis.cause);
	}

	print_gauge("uuid7_snowflake_up", "Whether Snowflakes can be issued",
		    !status->snowflake_reason);
	if (status->has_grant)
		print_grant(status);
	print_counters("uuid7_snowflake", status->snowflake_counters,
		       ARRAY_SIZE(status->snowflake_counters));
	if (status->refusals->known)
		print_refusals(status->refusals);
}
