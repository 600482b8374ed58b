// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kernel's log, clocks, CPUs and the ioctls of administration. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/timex.h>
#include <unistd.h>

#include "admin.h"

const struct uuid7_layout twitter = {
	.epoch_ms = 1288834974657,
	.unit_ms = 1,
	.time_bits = 41,
	.node_bits = 10,
	.sequence_bits = 12,
};

int open_log(void)
{
	int log = open_device("/dev/kmsg", O_RDONLY | O_NONBLOCK);

	require(lseek(log, 0, SEEK_END) >= 0);
	return log;
}

int count_logged(int log, const char *text)
{
	char record[8192];
	int count = 0;
	ssize_t len;

	while ((len = read(log, record, sizeof(record) - 1)) > 0) {
		record[len] = '\0';
		count += strstr(record, ";uuid7: ") && strstr(record, text);
	}
	require(errno == EAGAIN);
	return count;
}

void drop_root(void)
{
	require(!setuid(65534));
	/* A change of user has cleared what spawn() set. */
	require(!prctl(PR_SET_PDEATHSIG, SIGKILL));
}

void step_clock(int64_t ns)
{
	int64_t rest = (ns % SEC + SEC) % SEC;
	struct timex step = {
		.modes = ADJ_SETOFFSET | ADJ_NANO,
		.time = { .tv_sec = (ns - rest) / SEC, .tv_usec = rest },
	};

	require(adjtimex(&step) >= 0);
}

void set_rate_ppm(int ppm)
{
	long tick = SEC / US / sysconf(_SC_CLK_TCK);
	bool by_tick = abs(ppm) > 500;
	struct timex rate = {
		.modes = ADJ_TICK | ADJ_FREQUENCY,
		.tick = by_tick ? tick + tick * ppm / 1000000 : tick,
		.freq = by_tick ? 0 : ppm * 65536L,
	};

	require(adjtimex(&rate) >= 0);
}

bool set_online(int nth, bool online)
{
	char path[64];
	int err;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online",
		 cpu_number(nth));
	await((err = put_text(path, online ? "1" : "0")) != -EBUSY);
	return !err;
}

int administer(unsigned long command, const void *arg)
{
	int fd = open_device(DEV_UUID7, O_RDWR);
	int ret = result(ioctl(fd, command, arg));

	close(fd);
	return ret;
}

struct uuid7_floor_args floor_of(struct id id)
{
	struct uuid7_floor_args args;

	encode_raw(id, args.id);
	return args;
}

int set_floor(struct id id)
{
	struct uuid7_floor_args args = floor_of(id);

	return administer(UUID7_IOC_SET_FLOOR, &args);
}

struct id id_at(int64_t ns)
{
	return (struct id){ .turn = (uint64_t)(ns / MS) << 20 };
}

void reset_under(struct load *load)
{
	checker_mark_reset(load->checker);
	require(!administer(UUID7_IOC_RESET, NULL));
	checker_mark_reset(load->checker);
}

int give_grant(struct uuid7_grant grant)
{
	return administer(UUID7_IOC_GRANT, &grant);
}

struct uuid7_grant plain_grant(struct uuid7_layout layout, uint64_t node)
{
	return (struct uuid7_grant){
		.layout = layout,
		.node = node,
		.until_ms = UUID7_GRANT_NO_END,
		.nonce = get_info().grant.nonce,
	};
}

struct uuid7_grant grant_counting(uint32_t unit_ms, int sequence_bits)
{
	/* With the node low, a unit skips no sequence numbers. */
	struct uuid7_layout layout = {
		.unit_ms = unit_ms,
		.time_bits = 40,
		.sequence_bits = sequence_bits,
		.flags = UUID7_LAYOUT_NODE_LOW,
	};
	struct uuid7_grant grant = plain_grant(layout, 0);

	/* Past the last millisecond that an earlier grant may have used. */
	sleep_ns(2 * MS);
	grant.layout.epoch_ms = wall_ms();
	grant.flags = UUID7_GRANT_FORCE;
	require(!give_grant(grant));
	return grant;
}

int64_t snowflake_ms(const struct uuid7_layout *layout, uint64_t id)
{
	return layout->epoch_ms +
	       (id >> (layout->node_bits + layout->sequence_bits)) *
		       layout->unit_ms;
}
