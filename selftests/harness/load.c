// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The callers of a load; see load.h. */
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "load.h"
#include "ring.h"
#include "writer.h"

/* The module reserves 4,096 IDs at a time, so the largest requests take two. */
#define REQUEST_MAX 4200

/* A caller's private state. struct caller is the part that the test sees. */
struct caller_state {
	struct caller *caller;
	uint64_t *seed;
	int fd;
	struct io_uring ring;
	struct writer writer;
	char buf[REQUEST_MAX * RECORD_MAX];
};

/* One way of getting IDs. @possible, if set, says whether this host has it. */
struct role {
	unsigned int group;
	enum order order;
	const char *device;
	void (*call)(struct caller_state *state, struct call *call);
	bool (*possible)(void);
};

/* Most requests are tiny, because races lie between calls and not inside them. */
static uint32_t pick_count(struct caller_state *state)
{
	if (!pick(state->seed, 512))
		return 1 + pick(state->seed, REQUEST_MAX);
	return 1 + pick(state->seed, pick(state->seed, 8) ? 2 : 48);
}

static void fill_from(struct caller_state *state, struct call *call, int fd,
		      int flags)
{
	int format = pick(state->seed, 4) ? UUID7_FORMAT_RAW :
					    pick(state->seed, UUID7_FORMAT_U64);

	call_end(call, format, state->buf,
		 fill(fd, state->buf, pick_count(state), format, flags));
}

static void by_fill(struct caller_state *state, struct call *call)
{
	fill_from(state, call, state->fd, 0);
}

static void by_file_order(struct caller_state *state, struct call *call)
{
	fill_from(state, call, state->caller->load->shared_fd,
		  UUID7_FILL_FILE_ORDER);
}

static void end_read(struct caller_state *state, struct call *call, int format,
		     long len)
{
	long size = record_size(format);

	require(len < 0 || len % size == 0);
	call_end(call, format, state->buf, len < 0 ? len : len / size);
}

static void by_read(struct caller_state *state, struct call *call)
{
	size_t len = pick_count(state) * UUID7_SIZE_ULID +
		     pick(state->seed, 27);

	end_read(state, call, UUID7_FORMAT_ULID,
		 result(read(state->fd, state->buf, len)));
}

#ifndef WITHOUT_LIBURING
static void by_ring(struct caller_state *state, struct call *call)
{
	if (!state->ring.ring_fd)
		require(!io_uring_queue_init(2, &state->ring, 0));
	ring_submit_read(&state->ring, state->fd, state->buf,
			 pick_count(state) * UUID7_SIZE_TEXT, 0);
	end_read(state, call, UUID7_FORMAT_TEXT, ring_reap(&state->ring));
}
#endif

static void by_prefetch(struct caller_state *state, struct call *call)
{
	fill_from(state, call, state->fd, UUID7_FILL_PREFETCH);
}

/*
 * Does what uuid7_next() and uuid7_fill() do: it makes the IDs itself where a
 * window allows that, and otherwise asks the module.
 */
static void by_window(struct caller_state *state, struct call *call)
{
	int count = pick(state->seed, 2) ? 1 : pick_fill_size(state->seed);
	struct id ids[WINDOW_FILL_MAX];

	if (!state->writer.shown)
		state->writer = writer_open();
	state->writer.by_counter = pick(state->seed, 2);
	if (count <= WINDOW_FILL_MAX &&
	    writer_fill(&state->writer, ids, count)) {
		for (int i = 0; i < count; i++)
			encode_raw(ids[i], state->buf + i * UUID7_SIZE_RAW);
		state->caller->window_ids++;
	} else {
		count = fill(state->fd, state->buf, count, UUID7_FORMAT_RAW, 0);
	}
	call_end(call, UUID7_FORMAT_RAW, state->buf, count);
}

static void fill_snowflakes(struct caller_state *state, struct call *call,
			    int format, int flags)
{
	int count = fill(state->fd, state->buf, pick_count(state), format,
			 flags);
	struct pollfd ready = { .fd = state->fd, .events = POLLIN };

	if (count == -EAGAIN && flags)
		require(poll(&ready, 1, PATIENCE / MS) == 1);
	else if (count == -EKEYEXPIRED &&
		 state->caller->load->flags & LOAD_MAY_EXPIRE)
		sleep_ns(MS);
	else
		call_end(call, format, state->buf, count);
}

static void by_blocking(struct caller_state *state, struct call *call)
{
	fill_snowflakes(state, call, UUID7_FORMAT_U64, 0);
}

static void by_polling(struct caller_state *state, struct call *call)
{
	fill_snowflakes(state, call, UUID7_FORMAT_DECIMAL, UUID7_FILL_NOWAIT);
}

static const struct role roles[LOAD_MAX] = {
	{ LOAD_HOST_ORDER, HOST_ORDER, DEV_UUID7, by_fill, NULL },
	{ LOAD_HOST_ORDER, HOST_ORDER, DEV_ULID, by_read, NULL },
	{ LOAD_HOST_ORDER, HOST_ORDER, DEV_UUID7, by_prefetch, has_prefetch },
#ifndef WITHOUT_LIBURING
	{ LOAD_HOST_ORDER, HOST_ORDER, DEV_UUID7, by_ring, has_rings },
#endif
	{ LOAD_WRITERS, HOST_ORDER, DEV_UUID7, by_window, has_prefetch },
	{ LOAD_WRITERS, HOST_ORDER, DEV_UUID7, by_window, has_prefetch },
	{ LOAD_FILE_ORDER, FILE_ORDER, DEV_UUID7, by_file_order, NULL },
	{ LOAD_FILE_ORDER, FILE_ORDER, DEV_UUID7, by_file_order, NULL },
	{ LOAD_SNOWFLAKES, SNOWFLAKE_ORDER, DEV_SNOWFLAKE, by_blocking,
	  has_snowflakes },
	{ LOAD_SNOWFLAKES, SNOWFLAKE_ORDER, DEV_SNOWFLAKE, by_polling,
	  has_snowflakes },
};

static void make_burst(struct caller_state *state)
{
	struct caller *caller = state->caller;
	struct load *load = caller->load;

	for (int left = 1 + pick(state->seed, 32); left && !load->stop;
	     left--) {
		struct call call = call_begin(load->checker, caller->number,
					      caller->role->order);

		caller->role->call(state, &call);
		caller->calls++;
		if (checker_is_filling(load->checker, caller->number))
			sleep_ns(MS);
	}
}

/* The main loop of one caller, as a thread or a process. */
static void *work(void *arg)
{
	struct caller *caller = arg;
	struct caller_state state = {
		.caller = caller,
		.seed = &caller->seed,
		.fd = open_device(caller->role->device, O_RDONLY),
	};

	while (!caller->load->stop) {
		make_burst(&state);
		/* Sleep now and then, or callers without a CPU would seldom run. */
		if (pick(state.seed, 4))
			sleep_ns(50 * US);
		else if (!(caller->load->flags & LOAD_UNPINNED))
			pin(pick(state.seed, cpu_count()));
	}
	if (state.ring.ring_fd)
		close(state.ring.ring_fd);
	if (state.writer.shown)
		writer_close(&state.writer);
	close(state.fd);
	return NULL;
}

static void add_caller(struct load *load, const struct role *role)
{
	struct caller *caller = &load->callers[load->size];
	pid_t pid;

	caller->load = load;
	caller->role = role;
	caller->number = load->size++;
	caller->seed = load->size;
	if (load->flags & LOAD_THREADS) {
		require(!pthread_create(&caller->thread, NULL, work, caller));
		return;
	}
	pid = spawn();
	if (!pid) {
		work(caller);
		_exit(0);
	}
	caller->pid = pid;
}

struct load *load_start(unsigned int flags)
{
	struct load *load = map_shared(sizeof(*load));

	load->checker = checker_new();
	load->flags = flags;
	load->shared_fd = open_device(DEV_UUID7, O_RDONLY);
	for (const struct role *role = roles; role < roles + LOAD_MAX; role++)
		if (role->group & flags &&
		    (!role->possible || role->possible()))
			add_caller(load, role);
	load_run(load, 1);
	load_run_in_windows(load, 1);
	return load;
}

static void check_alive(const struct load *load)
{
	for (int i = 0; i < load->size; i++) {
		pid_t pid = load->callers[i].pid;

		if (pid && waitpid(pid, NULL, WNOHANG))
			die("caller %d has failed", i);
	}
}

/* Waits for @goal calls in all. Dies if the caller stops making progress. */
static void await_calls(struct caller *caller, unsigned int goal)
{
	int64_t since = mono_ns();

	for (unsigned int seen = 0; seen < goal; seen = caller->calls) {
		check_alive(caller->load);
		if (caller->calls < goal)
			await_pause(since, "a caller's next call");
		if (caller->calls != seen && seen)
			since = mono_ns();
	}
}

void load_run(struct load *load, unsigned int calls)
{
	unsigned int goals[LOAD_MAX] = {};

	/* The call in progress began before now, so wait for one more. */
	for (int i = 0; i < load->size; i++)
		goals[i] = load->callers[i].calls + calls + 1;
	for (int i = 0; i < load->size; i++)
		await_calls(&load->callers[i], goals[i]);
}

static bool windows_can_open(void)
{
	struct uuid7_info info = get_info();

	/* Allow a small lead, which closing a window can cause for a moment. */
	return UUID7_WINDOW_STATE(info.features) == UUID7_WINDOWS_ON &&
	       info.lead_ns <= (uint64_t)info.hold_us * US;
}

bool load_run_in_windows(struct load *load, unsigned int ids)
{
	int64_t since = mono_ns();

	for (int i = 0; i < load->size; i++) {
		struct caller *caller = &load->callers[i];
		unsigned int goal = caller->window_ids + ids + 1;

		while (caller->role->call == by_window &&
		       caller->window_ids < goal) {
			if (!windows_can_open())
				return false;
			check_alive(load);
			await_pause(since, "IDs made in windows");
		}
	}
	return load->flags & LOAD_WRITERS && has_windows();
}

uint64_t load_stop(struct load *load)
{
	struct order_checker *checker = load->checker;

	load_run(load, 8);
	load->stop = true;
	for (int i = 0; i < load->size; i++) {
		struct caller *caller = &load->callers[i];

		require(!(caller->pid ? reap(caller->pid) :
					pthread_join(caller->thread, NULL)));
	}
	close(load->shared_fd);
	munmap(load, sizeof(*load));
	return checker_audit(checker);
}
