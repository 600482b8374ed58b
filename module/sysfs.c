// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The statistics in sysfs, one to a file, counted since the module was loaded.
 * They reveal how busy other users are, so only root may read them.
 */
#include <linux/device.h>
#include <linux/sysfs.h>

#include "internal.h"

DEFINE_PER_CPU(u64, uuid7_stats[UUID7_NR_STATS]);

struct stat_attribute {
	struct device_attribute dev;
	enum uuid7_stat stat;
};

static ssize_t stat_show(struct device *dev, struct device_attribute *attr,
			 char *buf)
{
	enum uuid7_stat stat =
		container_of(attr, struct stat_attribute, dev)->stat;
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += READ_ONCE(per_cpu(uuid7_stats[stat], cpu));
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
	return sysfs_emit(buf, "%llu\n", uuid7_windows_opened());
}

static ssize_t writers_show(struct device *dev, struct device_attribute *attr,
			    char *buf)
{
	return sysfs_emit(buf, "%llu\n", uuid7_windows_writers());
}

static DEVICE_ATTR_ADMIN_RO(last_id);
static DEVICE_ATTR_ADMIN_RO(windows);
static DEVICE_ATTR_ADMIN_RO(writers);

/*
 * Defines the attribute for one statistic. A compound literal at file scope has
 * static storage, which sysfs and lockdep need.
 */
#define STAT(name, stat)                                                       \
	(&(struct stat_attribute){ __ATTR(name, 0400, stat_show, NULL), stat } \
		  .dev.attr)

static struct attribute *id_attrs[] = {
	&dev_attr_last_id.attr,
	&dev_attr_windows.attr,
	&dev_attr_writers.attr,
	STAT(ids, UUID7_STAT_IDS),
	STAT(requests, UUID7_STAT_REQUESTS),
	STAT(turns, UUID7_STAT_TURNS),
	STAT(prefetches, UUID7_STAT_PREFETCHES),
	STAT(resets, UUID7_STAT_RESETS),
	NULL,
};

static struct attribute *snowflake_attrs[] = {
	STAT(ids, UUID7_STAT_SNOWFLAKES),
	STAT(waits, UUID7_STAT_WAITS),
	STAT(refused_no_node, UUID7_STAT_NO_NODE),
	STAT(refused_expired, UUID7_STAT_EXPIRED),
	STAT(refused_time_used_up, UUID7_STAT_TIME_USED_UP),
	STAT(refused_future_epoch, UUID7_STAT_FUTURE_EPOCH),
	STAT(refused_node_too_large, UUID7_STAT_NODE_TOO_LARGE),
	NULL,
};

static const struct attribute_group id_group = { .attrs = id_attrs };
static const struct attribute_group snowflake_group = {
	.attrs = snowflake_attrs,
};

const struct attribute_group *uuid7_id_groups[] = { &id_group, NULL };
const struct attribute_group *uuid7_snowflake_groups[] = { &snowflake_group,
							   NULL };
