// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Gathers the host's status from the library, the module's devices and sysfs. It
 * takes no ID, so that looking at the counters does not change them.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <uuid7.h>

#include "../output.h"
#include "device.h"
#include "status.h"

/* The status before anything is gathered. It has the counters' names in sysfs. */
static const struct status blank = {
	.counters = {
		{ .name = "ids", .help = "128-bit IDs issued, but for those made in windows" },
		{ .name = "requests", .help = "Requests for 128-bit IDs" },
		{ .name = "turns", .help = "Turns taken from the shared counter" },
		{ .name = "prefetches", .help = "Batches prefetched" },
		{ .name = "resets", .help = "Resets by an administrator" },
		{ .name = "windows", .help = "Windows opened" },
		{ .name = "writers", .help = "Writer numbers handed out" },
	},
	.snowflake_counters = {
		{ .name = "ids", .help = "Snowflakes issued" },
		{ .name = "waits", .help = "Waits for the next time unit" },
	},
};

/* The errors with which the module refuses Snowflakes, and their names in sysfs. */
static const struct {
	int error;
	const char *name;
} refusals[STATUS_REFUSALS] = {
	{ ENODATA, "no_node" },	       { EKEYEXPIRED, "expired" },
	{ EOVERFLOW, "time_used_up" }, { EDOM, "future_epoch" },
	{ ERANGE, "node_too_large" },
};

/* A state's name for programs, and its explanation for people. */
struct state_name {
	const char *word, *phrase;
};

static const struct state_name orders[] = {
	[UUID7_ORDER_HOST] = { "host",
			       "across the host, whatever the wall clock does" },
	[UUID7_ORDER_CLOCK] = { "clock",
				"within each process, and between processes unless the wall clock steps back" },
	[UUID7_ORDER_PROCESS] = { "process", "within each process only" },
};

/* Indexed by UUID7_WINDOW_STATE(). */
static const struct state_name window_states[] = {
	[UUID7_WINDOWS_ON] = { "on", NULL },
	[UUID7_WINDOWS_OFF] = { "off",
				"the module was loaded with windows=0 or hold_us=0" },
	[UUID7_WINDOWS_CLOCK_UNFIT] = { "clock_unfit",
					"the clock source is too coarse, or has no vDSO; see /sys/devices/system/clocksource" },
	[UUID7_WINDOWS_CPUS_DISAGREE] = { "cpus_disagree",
					  "the clock was seen to differ between CPUs; see dmesg" },
};

static void gather_windows(struct status *status)
{
	const struct uuid7_info *info = &status->info;
	unsigned int number = UUID7_WINDOW_STATE(info->features);
	struct state_name state = { "other",
				    "the module gives no known reason" };

	if (number && number < ARRAY_SIZE(window_states))
		state = window_states[number];
	/*
	 * No window opens while IDs are ahead of the clock. A busy host is often
	 * a little ahead for a moment, so report only a lead of a millisecond or
	 * more.
	 */
	if (number == UUID7_WINDOWS_ON && info->lead_ns >= 1000000)
		state = (struct state_name){
			"ids_ahead",
			"none opens until the clock catches up with the IDs"
		};
	status->windows = state.word;
	status->windows_reason = state.phrase;
}

static void read_counters(const char *device, const char *prefix,
			  struct counter *counters, size_t count)
{
	for (struct counter *counter = counters; counter < counters + count;
	     counter++) {
		char name[32];

		snprintf(name, sizeof(name), "%s%s", prefix, counter->name);
		counter->known = device_counter(device, name, &counter->value);
	}
}

static void gather_snowflake(struct status *status)
{
	int error = device_info(UUID7_FORMAT_U64, &status->info);
	const struct uuid7_info *info = &status->info;

	if (error) {
		diagnose(DEVICE_SNOWFLAKE, -error,
			 &status->snowflake_diagnosis);
		status->snowflake_state = "no_device";
		status->snowflake_reason = status->snowflake_diagnosis.text;
		return;
	}

	status->has_snowflake = true;
	status->has_grant = info->grant.layout.time_bits;
	status->has_lease = status->has_grant &&
			    info->grant.until_ms != UUID7_GRANT_NO_END;
	status->lease_left_ms = info->grant.until_ms - info->snowflake_ms;
	status->snowflake_state = info->snowflake_error ? "other" : "ok";
	if (info->snowflake_error)
		status->snowflake_reason =
			uuid7_strerror(info->snowflake_error);
	for (size_t i = 0; i < STATUS_REFUSALS; i++) {
		status->refusals[i].name = refusals[i].name;
		if (refusals[i].error == (int)info->snowflake_error)
			status->snowflake_state = refusals[i].name;
	}
	read_counters("snowflake", "", status->snowflake_counters,
		      ARRAY_SIZE(status->snowflake_counters));
	read_counters("snowflake", "refused_", status->refusals,
		      STATUS_REFUSALS);
}

void status_gather(struct status *status)
{
	unsigned int backend, order;
	int reason = 0, error = uuid7_backend(&backend, &reason);

	if (!error)
		error = uuid7_order(&order);
	if (error)
		die("no back end works: %s", uuid7_strerror(error));
	*status = blank;
	if (backend == UUID7_BACKEND_DEVICE)
		reason = device_info(UUID7_FORMAT_RAW, &status->info);
	status->on_device = !reason;
	status->order = orders[order].word;
	status->order_words = orders[order].phrase;
	if (reason) {
		diagnose(DEVICE_UUID7, -reason, &status->diagnosis);
	} else {
		gather_windows(status);
		read_counters("uuid7", "", status->counters, STATUS_COUNTERS);
	}
	gather_snowflake(status);
}

/*
 * Open a stream. Returns 0 if it uses io_uring, or else the errno that prevented
 * that.
 */
static int try_stream(void)
{
	struct uuid7_stream *stream;
	unsigned int transport;
	int reason = 0, error = uuid7_stream_open(&stream, 0);

	if (!error)
		error = uuid7_stream_transport(stream, &transport, &reason);
	return -(error ?: reason);
}

/*
 * The trial runs in a child, because some sandboxes kill a process for trying
 * io_uring.
 */
void status_probe_stream(struct status *status)
{
	int result;
	pid_t child;

	status->transport = "process";
	if (!status->on_device)
		return;

	/* If our parent left SIGCHLD ignored, waitpid() could not get the result. */
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		/* Leave no core dump if the sandbox kills us. */
		prctl(PR_SET_DUMPABLE, 0);
		_exit(try_stream());
	}
	if (child < 0 || waitpid(child, &result, 0) < 0) {
		status->transport = "unknown";
		status->transport_reason = "cannot fork a process to try it";
		return;
	}

	status->transport = result ? "ioctl" : "io_uring";
	if (WIFSIGNALED(result))
		status->transport_reason =
			"this sandbox kills a process for trying io_uring; open streams with UUID7_STREAM_NO_URING";
	else if (result)
		status->transport_reason = uuid7_strerror(WEXITSTATUS(result));
}

const char *status_clone_protection(const struct status *status)
{
	if (status->info.clone_protection & UUID7_CLONE_GENERATION_ID)
		return "generation_id";
	return status->info.clone_protection & UUID7_CLONE_NOTIFIER ?
		       "notifier" :
		       "none";
}
