// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Checks the value of each setting, and which settings go together. The layout,
 * the node and the store have no defaults, because a wrong guess could repeat
 * IDs.
 */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "../common/layout.h"
#include "../common/number.h"
#include "../common/times.h"
#include "config.h"

const char *const setting_names[SETTINGS] = {
	[SET_LAYOUT] = "layout",     [SET_NODE] = "node",
	[SET_STATE] = "state",	     [SET_ETCD] = "etcd",
	[SET_PREFIX] = "prefix",     [SET_CACERT] = "cacert",
	[SET_CERT] = "cert",	     [SET_KEY] = "key",
	[SET_TERM] = "term",	     [SET_TIMEOUT] = "timeout",
	[SET_MAX_SKEW] = "max-skew", [SET_IDENTITY] = "identity",
};

static bool given(const struct config *config, enum setting setting)
{
	return config->given & 1U << setting;
}

static const char *set_path(char path[PATH_MAX], const char *value)
{
	if (value[strlen(value) - 1] == '/')
		return "give a file, not a folder";
	if (snprintf(path, PATH_MAX, "%s", value) >= PATH_MAX)
		return "the path is too long";
	return NULL;
}

/*
 * Whether @text is printable ASCII without spaces or quotes. A stray quote or
 * an invisible character would silently name another fleet or host.
 */
static bool is_plain(const char *text)
{
	for (; *text; text++)
		if (*text <= ' ' || *text > '~' || strchr("\"'", *text))
			return false;
	return true;
}

static const char *set_name(char name[NAME_SIZE], const char *value)
{
	if (!is_plain(value))
		return "use printable ASCII without spaces or quotes";
	if (snprintf(name, NAME_SIZE, "%s", value) >= NAME_SIZE)
		return "longer than 127 characters";
	return NULL;
}

static const char *set_prefix(struct config *config, const char *value)
{
	const char *error = set_name(config->prefix, value);
	size_t length = strlen(config->prefix);

	if (!error && config->prefix[length - 1] != '/')
		memcpy(config->prefix + length, "/", 2);
	return error;
}

bool is_tls(const char *url)
{
	return !strncasecmp(url, "https://", strlen("https://"));
}

static const char *check_endpoint(const char *url)
{
	if (!is_tls(url) && strncasecmp(url, "http://", strlen("http://")))
		return "start each endpoint with http:// or https://";
	if (strchr(url, '@'))
		return "a user name or password is not supported; use a client certificate";
	if (!is_plain(url) || strpbrk(url, "?#;"))
		return "give URLs such as https://HOST:2379, with commas between them";
	return NULL;
}

/* Splits a list of URLs at commas and blanks, and drops trailing slashes. */
static const char *set_endpoints(struct config *config, const char *value)
{
	static const char between[] = ", \t";

	config->nr_endpoints = 0;
	for (value += strspn(value, between); *value;
	     value += strspn(value, between)) {
		size_t length = strcspn(value, between);
		const char *error;
		char *url;

		if (config->nr_endpoints == MAX_ENDPOINTS)
			return "more than 9 endpoints";
		if (length >= URL_SIZE)
			return "an endpoint is longer than 255 characters";
		url = config->endpoints[config->nr_endpoints++];
		snprintf(url, URL_SIZE, "%.*s", (int)length, value);
		value += length;
		while (length && url[length - 1] == '/')
			url[--length] = '\0';
		error = check_endpoint(url);
		if (error)
			return error;
	}
	return config->nr_endpoints ? NULL : "there is no endpoint";
}

static const char *set_duration(uint64_t *ms, const char *value, uint64_t min,
				uint64_t max, const char *out_of_range)
{
	int64_t duration;
	const char *error = parse_duration(value, &duration);

	if (error)
		return error;
	*ms = duration;
	return *ms < min || *ms > max ? out_of_range : NULL;
}

const char *config_set(struct config *config, enum setting setting,
		       const char *value)
{
	if (!*value)
		return "the value is empty";
	config->given |= 1U << setting;

	switch (setting) {
	case SET_LAYOUT:
		return parse_layout(value, &config->layout);
	case SET_NODE:
		return parse_u64(value, &config->node);
	case SET_STATE:
		return set_path(config->state, value);
	case SET_ETCD:
		return set_endpoints(config, value);
	case SET_PREFIX:
		return set_prefix(config, value);
	case SET_CACERT:
		return set_path(config->cacert, value);
	case SET_CERT:
		return set_path(config->cert, value);
	case SET_KEY:
		return set_path(config->key, value);
	case SET_TERM:
		return set_duration(&config->term_ms, value, SECOND_MS, DAY_MS,
				    "the term is 1s to 24h");
	case SET_TIMEOUT:
		return set_duration(&config->timeout_ms, value, 10, MINUTE_MS,
				    "the timeout is 10ms to 1m");
	case SET_MAX_SKEW:
		return set_duration(&config->max_skew_ms, value, 2 * SECOND_MS,
				    36500 * DAY_MS, "the skew is 2s to 36500d");
	default:
		return set_name(config->identity, value);
	}
}

static const char *check_etcd(const struct config *config)
{
	if (config->init)
		return "--init is for a state file; etcd needs no setting up";
	if (given(config, SET_CERT) != given(config, SET_KEY))
		return "a client certificate needs both --cert and --key";
	if (!given(config, SET_CACERT) && !given(config, SET_CERT))
		return NULL;
	for (unsigned int i = 0; i < config->nr_endpoints; i++)
		if (!is_tls(config->endpoints[i]))
			return "certificates are given, so every endpoint must start with https://";
	return NULL;
}

static void set_defaults(struct config *config)
{
	if (!given(config, SET_NODE))
		config->node = ANY_NODE;
	if (!given(config, SET_PREFIX))
		set_prefix(config, "/uuid7/");
	if (!given(config, SET_TERM))
		config->term_ms = MINUTE_MS;
	if (!given(config, SET_TIMEOUT))
		config->timeout_ms = 3 * SECOND_MS;
	/* Without etcd's clock, a long shutdown looks just like a fast clock. */
	if (!given(config, SET_MAX_SKEW))
		config->max_skew_ms = given(config, SET_STATE) ? 365 * DAY_MS :
								 5 * MINUTE_MS;
}

const char *config_finish(struct config *config)
{
	set_defaults(config);
	if (!given(config, SET_LAYOUT))
		return "no layout is set; give --layout, such as --layout twitter";
	if (given(config, SET_STATE) == given(config, SET_ETCD))
		return "give one of --state FILE (this host alone) and --etcd URL (a fleet)";
	if (given(config, SET_NODE) &&
	    config->node > layout_max_node(&config->layout))
		return "the node does not fit the layout's node field";
	if (config->term_ms < 10ULL * config->layout.unit_ms)
		return "the term must be at least 10 of the layout's time units";
	if (given(config, SET_ETCD))
		return check_etcd(config);
	if (!given(config, SET_NODE))
		return "--state needs --node: a node is never guessed";
	return NULL;
}
