// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the status as one JSON object. A key that does not apply is left out. */
#include <uuid7.h>

#include "../../common/layout.h"
#include "../../common/times.h"
#include "../formats/describe.h"
#include "../jsonout.h"
#include "../output.h"
#include "status.h"

/*
 * Add a number that has up to @bits bits, as a string if JSON readers could
 * round it.
 */
static void add_number_of(json_object *object, const char *key, uint64_t value,
			  unsigned int bits)
{
	json_object *number = json_made(json_object_new_uint64(value));

	if (bits <= DOUBLE_BITS) {
		json_add(object, key, number);
		return;
	}
	json_add_text(object, key, json_text(number));
	json_object_put(number);
}

/* Add an empty object under @key, and return it. */
static json_object *add_object(json_object *object, const char *key)
{
	json_object *inner = json_object_new_object();

	json_add(object, key, inner);
	return inner;
}

/* Add an object of counters under @key, unless they could not be read. */
static void add_counters(json_object *object, const char *key,
			 const struct counter *counters, size_t count)
{
	if (counters->known)
		object = add_object(object, key);
	for (size_t i = 0; i < count && counters[i].known; i++)
		add_number_of(object, counters[i].name, counters[i].value, 64);
}

/* Add "@key": { "@name": @state, "reason": @reason }. */
static void add_state(json_object *object, const char *key, const char *name,
		      const char *state, const char *reason)
{
	object = add_object(object, key);
	json_add_text(object, name, state);
	json_add_text(object, "reason", reason);
}

static void add_device(json_object *root, const struct status *status)
{
	const struct uuid7_info *info = &status->info;
	char last_id[UUID7_SIZE_TEXT];

	uuid7_format((const uuid7_t *)info->last_id, UUID7_FORMAT_TEXT, last_id,
		     sizeof(last_id));
	json_add_real(root, "lead_seconds", info->lead_ns / 1e9);
	json_add_text(root, "floor", last_id);
	add_number_of(root, "hold_us", info->hold_us, DOUBLE_BITS);
	add_state(root, "windows", "state", status->windows,
		  status->windows_reason);
	json_add_text(root, "clone_protection",
		      status_clone_protection(status));
	add_number_of(root, "vm_forks", info->vm_forks, DOUBLE_BITS);
	add_counters(root, "counters", status->counters, STATUS_COUNTERS);
}

static void add_grant(json_object *object, const struct status *status)
{
	const struct uuid7_grant *grant = &status->info.grant;
	int64_t end_ms = layout_end_ms(&grant->layout);
	char text[LAYOUT_TEXT_SIZE];

	add_number_of(object, "node", grant->node, grant->layout.node_bits);
	json_add_text(object, "layout", format_layout(text, &grant->layout));
	if (status->has_lease)
		json_add_real(object, "lease_left_seconds",
			      status->lease_left_ms / 1e3);
	json_add_real(object, "lead_seconds",
		      status->info.snowflake_lead_ms / 1e3);
	if (end_ms != INT64_MAX)
		json_add_text(object, "epoch_end",
			      format_time(text, time_from_ms(end_ms), 3));
}

static void add_snowflake(json_object *object, const struct status *status)
{
	json_add_text(object, "state", status->snowflake_state);
	json_add_text(object, "cause", status->snowflake_diagnosis.cause);
	json_add_text(object, "reason", status->snowflake_reason);
	if (status->has_grant)
		add_grant(object, status);
	add_counters(object, "counters", status->snowflake_counters,
		     ARRAY_SIZE(status->snowflake_counters));
	add_counters(object, "refusals", status->refusals, STATUS_REFUSALS);
}

void status_print_json(const struct status *status)
{
	json_object *root = json_object_new_object();

	json_add_text(root, "backend",
		      status->on_device ? "device" : "process");
	json_add_text(root, "order", status->order);
	if (status->on_device) {
		add_device(root, status);
	} else {
		json_add_text(root, "cause", status->diagnosis.cause);
		json_add_text(root, "reason", status->diagnosis.text);
	}
	add_state(root, "stream", "transport", status->transport,
		  status->transport_reason);
	add_snowflake(add_object(root, "snowflake"), status);
	json_print(root);
}
