// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The status as one JSON object. A key that does not apply is left out. */
#include <uuid7.h>

#include "../../common/layout.h"
#include "../../common/times.h"
#include "../formats/describe.h"
#include "../output.h"
#include "status.h"

/* A NULL @value adds nothing. */
static void add(json_t *object, const char *key, json_t *value)
{
	if (value)
		json_object_set_new(object, key, value);
}

static json_t *counters_json(const struct counter *counters, size_t count)
{
	json_t *object = counters->known ? json_object() : NULL;

	for (size_t i = 0; i < count && counters[i].known; i++)
		add(object, counters[i].name,
		    describe_number(counters[i].value, 64));
	return object;
}

static void add_device(json_t *root, const struct status *status)
{
	const struct uuid7_info *info = &status->info;
	char last_id[UUID7_SIZE_TEXT];

	uuid7_format((const uuid7_t *)info->last_id, UUID7_FORMAT_TEXT, last_id,
		     sizeof(last_id));
	add(root, "lead_seconds", json_real(info->lead_ns / 1e9));
	add(root, "floor", json_string(last_id));
	add(root, "hold_us", json_integer(info->hold_us));
	add(root, "windows",
	    json_pack("{ss ss*}", "state", status->windows, "reason",
		      status->windows_reason));
	add(root, "clone_protection",
	    json_string(status_clone_protection(status)));
	add(root, "vm_forks", json_integer(info->vm_forks));
	add(root, "counters", counters_json(status->counters, STATUS_COUNTERS));
}

static void add_grant(json_t *object, const struct status *status)
{
	const struct uuid7_grant *grant = &status->info.grant;
	int64_t end_ms = layout_end_ms(&grant->layout);
	char text[LAYOUT_TEXT_SIZE];

	add(object, "node",
	    describe_number(grant->node, grant->layout.node_bits));
	add(object, "layout", json_string(format_layout(text, &grant->layout)));
	if (status->has_lease)
		add(object, "lease_left_seconds",
		    json_real(status->lease_left_ms / 1e3));
	add(object, "lead_seconds",
	    json_real(status->info.snowflake_lead_ms / 1e3));
	if (end_ms != INT64_MAX)
		add(object, "epoch_end",
		    json_string(format_time(text, time_from_ms(end_ms), 3)));
}

static json_t *snowflake_json(const struct status *status)
{
	json_t *object = json_pack("{ss ss* ss*}", "state",
				   status->snowflake_state, "cause",
				   status->snowflake_diagnosis.cause, "reason",
				   status->snowflake_reason);

	if (status->has_grant)
		add_grant(object, status);
	add(object, "counters",
	    counters_json(status->snowflake_counters,
			  ARRAY_SIZE(status->snowflake_counters)));
	add(object, "refusals",
	    counters_json(status->refusals, STATUS_REFUSALS));
	return object;
}

void status_print_json(const struct status *status)
{
	json_t *root = json_pack("{ss ss}", "backend",
				 status->on_device ? "device" : "process",
				 "order", status->order);

	if (status->on_device) {
		add_device(root, status);
	} else {
		add(root, "cause", json_string(status->diagnosis.cause));
		add(root, "reason", json_string(status->diagnosis.text));
	}
	add(root, "stream",
	    json_pack("{ss ss*}", "transport", status->transport, "reason",
		      status->transport_reason));
	add(root, "snowflake", snowflake_json(status));
	out_json(root);
	json_decref(root);
}
