/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The agent's settings. The command line and the configuration file use the
 * same names and parsers. If both give a setting, the command line wins.
 */
#ifndef LEASE_CONFIG_H
#define LEASE_CONFIG_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <linux/uuid7.h>

#define CONFIG_PATH	"/etc/uuid7/lease.conf"
#define CONFIG_MAX_SIZE 65536
#define MAX_ENDPOINTS	9
#define URL_SIZE	256
#define NAME_SIZE	128
#define WHY_SIZE	1024

#define ANY_NODE UINT64_MAX

enum setting {
	SET_LAYOUT,
	SET_NODE,
	SET_STATE,
	SET_ETCD,
	SET_PREFIX,
	SET_CACERT,
	SET_CERT,
	SET_KEY,
	SET_TERM,
	SET_TIMEOUT,
	SET_MAX_SKEW,
	SET_IDENTITY,
	SETTINGS
};

struct config {
	unsigned int given; /* a bit for each enum setting that was set */
	struct uuid7_layout layout;
	uint64_t node;
	char state[PATH_MAX];
	char endpoints[MAX_ENDPOINTS][URL_SIZE];
	unsigned int nr_endpoints;
	char prefix[NAME_SIZE + 1]; /* ends in a slash */
	char cacert[PATH_MAX], cert[PATH_MAX], key[PATH_MAX];
	uint64_t term_ms, timeout_ms, max_skew_ms;
	char identity[NAME_SIZE];

	/* These apply to one run, so the configuration file cannot set them. */
	bool init, force, once;
	uint64_t not_before_ms;
};

extern const char *const setting_names[SETTINGS];

bool is_tls(const char *url);

/*
 * Sets one setting. Returns NULL, or a constant phrase that says what is wrong
 * with @value.
 */
const char *config_set(struct config *config, enum setting setting,
		       const char *value);

/* Fills in the defaults. Returns NULL, or what is missing or contradictory. */
const char *config_finish(struct config *config);

/*
 * Parses the @size bytes of a configuration file, and takes from it the
 * settings that @config does not have yet. @text must have room for one more
 * byte, and is overwritten. On failure, returns false with the line and the
 * cause in @why.
 */
bool config_parse(struct config *config, char *text, size_t size,
		  char why[WHY_SIZE]);

#endif
