// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Fuzzes all that uuid7-lease reads: its configuration, its records and etcd's
 * replies. Each input goes to every parser. A record that is accepted must
 * encode to the same text. A state file that is accepted must be refused once
 * its last byte is cut off.
 */
#include "../../tools/common/layout.h"
#include "../../tools/lease/gateway.h"
#include "../../tools/lease/record.h"
#include "fuzz.h"

static void check_records(const char *text)
{
	struct state_record state;
	struct fleet_record fleet;
	struct node_record node;
	char again[RECORD_SIZE];

	if (state_decode(text, &state))
		state_encode(&state, again);
	else if (fleet_decode(text, &fleet))
		fleet_encode(&fleet, again);
	else if (node_decode(text, &node))
		node_encode(&node, again);
	else
		return;
	assert(!strcmp(text, again));
}

static void check_file(const char *data, size_t size)
{
	char body[DURABLE_MAX];

	if (durable_decode(data, size, &state_format, body))
		return;
	assert(durable_decode(data, size - 1, &state_format, body));
	check_records(body);
}

static void visit(struct etcd_reader *reader, const char *key,
		  const char *value, uint64_t revision)
{
	(void)reader;
	assert(revision && strlen(key) < ETCD_KEY_SIZE);
	check_records(value);
}

static void check_reply(const char *text)
{
	struct etcd_reader reader = { .visit = visit };
	json_object *reply = json_tokener_parse(text);

	reply_read(reply, 1, &reader);
	reply_read(reply, 2, &reader);
	if (!reply_swap(reply))
		assert(json_object_get_boolean(
			json_object_object_get(reply, "succeeded")));
	json_object_put(reply);
}

static void check_config(char *text, size_t size)
{
	struct config config = {};
	char why[WHY_SIZE] = "";

	if (!config_parse(&config, text, size, why)) {
		assert(*why);
		return;
	}
	if (config_finish(&config))
		return;
	assert(!config.init && !config.force && !config.not_before_ms);
	assert(!*config.state != !config.nr_endpoints);
	assert(config.node <= layout_max_node(&config.layout) ||
	       (config.node == ANY_NODE && config.nr_endpoints));
	assert(config.prefix[strlen(config.prefix) - 1] == '/');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = calloc(1, size + 1);

	assert(text);
	memcpy(text, data, size);
	check_records(text);
	check_file((const char *)data, size);
	check_reply(text);
	check_config(text, size);
	free(text);
	return 0;
}
