// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Counters since the module was loaded, each in a file of its own. They tell
 * how busy other users are, so only root may read them.
 */
#include <linux/device.h>
#include <linux/sysfs.h>

#include "internal.h"

DEFINE_PER_CPU(u64, uuid7_counters[UUID7_COUNTERS]);

struct counter_attribute {
	struct device_attribute dev;
	enum uuid7_counter counter;
};

static ssize_t counter_show(struct device *dev, struct device_attribute *attr,
			    char *buf)
{
	enum uuid7_counter counter =
		container_of(attr, struct counter_attribute, dev)->counter;
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(uuid7_counters[counter], cpu));
	return sysfs_emit(buf, "%llu\n", sum);
}

static ssize_t last_id_show(struct device *dev, struct device_attribute *attr,
			    char *buf)
{
	u8 id[16];

	uuid7_turn_last_id(id);
	return sysfs_emit(buf, "%pUb\n", id);
}

static ssize_t windows_show(struct device *dev, struct device_attribute *attr,
			    char *buf)
{
	return sysfs_emit(buf, "%llu\n", READ_ONCE(uuid7_window_ctl.opened));
}

static ssize_t writers_show(struct device *dev, struct device_attribute *attr,
			    char *buf)
{
	return sysfs_emit(buf, "%llu\n", READ_ONCE(uuid7_window_ctl.writers));
}

static DEVICE_ATTR_ADMIN_RO(last_id);
static DEVICE_ATTR_ADMIN_RO(windows);
static DEVICE_ATTR_ADMIN_RO(writers);

/* A literal at file scope has static storage, as sysfs and lockdep need. */
#define COUNTER(name, counter)                                                \
	(&(struct counter_attribute){ __ATTR(name, 0400, counter_show, NULL), \
				      counter }                               \
		  .dev.attr)

static struct attribute *id_attrs[] = {
	&dev_attr_last_id.attr,
	&dev_attr_windows.attr,
	&dev_attr_writers.attr,
	COUNTER(ids, UUID7_COUNT_IDS),
	COUNTER(requests, UUID7_COUNT_REQUESTS),
	COUNTER(turns, UUID7_COUNT_TURNS),
	COUNTER(prefetches, UUID7_COUNT_PREFETCHES),
	COUNTER(resets, UUID7_COUNT_RESETS),
	NULL,
};

static struct attribute *snowflake_attrs[] = {
	COUNTER(ids, UUID7_COUNT_SNOWFLAKES),
	COUNTER(waits, UUID7_COUNT_WAITS),
	COUNTER(refused_no_node, UUID7_COUNT_NO_NODE),
	COUNTER(refused_expired, UUID7_COUNT_EXPIRED),
	COUNTER(refused_time_used_up, UUID7_COUNT_TIME_USED_UP),
	COUNTER(refused_future_epoch, UUID7_COUNT_FUTURE_EPOCH),
	COUNTER(refused_node_too_large, UUID7_COUNT_NODE_TOO_LARGE),
	NULL,
};

static const struct attribute_group id_group = { .attrs = id_attrs };
static const struct attribute_group snowflake_group = {
	.attrs = snowflake_attrs,
};

const struct attribute_group *uuid7_id_groups[] = { &id_group, NULL };
const struct attribute_group *uuid7_snowflake_groups[] = { &snowflake_group,
							   NULL };
