// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Streams. A stream fetches a batch of IDs from the module, in file order, and
 * hands them to its one thread a call at a time.
 *
 * A batch must not be used for long, or its IDs would show an old time. The
 * module therefore increments the status page's generation at most hold_us
 * after each prefetch. The stream reads the generation before it fetches a
 * batch and again for each ID, and throws a batch away once it is stale.
 *
 * A batch comes by an io_uring READ, or by ioctl where there is no ring. With
 * SQPOLL, the kernel's polling thread reads the next batch into a second buffer
 * while the caller uses the first.
 *
 * After a fork, a closed descriptor or a failed READ, the stream drops its file
 * and its ring and opens new ones. A newly opened file starts from the newest
 * turn on the host, so the stream's IDs still rise.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/id.h"
#include "device.h"
#include "ring.h"
#include "wipe.h"

#define BATCH_MIN    2
#define BATCH_MAX    UUID7_PREFETCH_MAX
#define BUFFERS_SIZE (2 * sizeof(uuid7_t) * BATCH_MAX)

/*
 * How often to look for the polling thread's result before giving up on it.
 * That outlasts the largest batch, even where cpu_relax() takes only 5 ns.
 */
#define READ_SPINS 4096

/* What a call does when it finds no fresh ID in the current batch. */
enum stream_state {
	/* Open a file and a ring first. A forked child finds this state. */
	STREAM_DISCONNECTED,
	/* Call uuid7_next(), because batches are impossible on this system. */
	STREAM_UNBATCHED,
	/*
	 * Ask for one ID. The caller is so slow that a batch would go stale
	 * unused, and a plain request does not start the module's timer.
	 */
	STREAM_ONE_BY_ONE,
	/* Fetch another batch. */
	STREAM_BATCHING,
};

/* What has become of the READ that was submitted last. */
enum read_state {
	/* It has been collected, or there was none. */
	READ_NONE,
	/* It will bring the next batch. */
	READ_PENDING,
	/*
	 * The stream has since fetched IDs by ioctl, which may sort after those
	 * of the READ. So its IDs must not be used, but it still owns its buffer.
	 */
	READ_ABANDONED,
};

/* The part of a stream that a forked child finds zeroed. */
struct connection {
	/* The unused IDs of the current batch, and its generation. */
	const uuid7_t *next, *end;
	uint64_t generation;

	enum stream_state state;
	unsigned int batch_size; /* how many IDs to ask for */
	uint64_t fetched; /* IDs in all batches since one last went stale */
	uuid7_t last; /* the newest ID that refill() knows to be handed out */

	enum read_state read_state;
	uuid7_t *read_buffer;
	uint64_t read_generation;
	struct uuid7_ring ring;

	/* What uuid7_stream_transport() reports. */
	unsigned int transport;
	int reason;
};

/* The part that a forked child inherits, and has to release. */
struct uuid7_stream {
	struct connection *conn;
	void *buffers; /* room for two batches, or NULL until the first */
	struct uuid7_descriptor device, ring_file;
	unsigned int flags;
	int ring_error; /* why rings are no longer tried */
	int wipe_error; /* why a fork would not zero @conn */
};

/* Maps private pages. -EAGAIN means that RLIMIT_MEMLOCK is used up. */
static int map(size_t size, void **memory)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return errno == EAGAIN ? -EAGAIN : -ENOMEM;
	*memory = pages;
	return 0;
}

static bool has_ring(const struct connection *conn)
{
	return conn->transport == UUID7_TRANSPORT_SQPOLL ||
	       conn->transport == UUID7_TRANSPORT_URING;
}

/* Releases the ring and the file, and forgets the current batch. */
static void disconnect(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;

	if (conn->ring.in_flight)
		uuid7_ring_reap(&conn->ring);
	if (conn->ring.in_flight) {
		/*
		 * We cannot wait for the READ. Free the pages but keep the
		 * address, or it could overwrite whatever is mapped there next.
		 */
		madvise(stream->buffers, BUFFERS_SIZE, MADV_DONTNEED);
		stream->buffers = NULL;
	}
	if (has_ring(conn)) {
		int state;

		/*
		 * No call of ours is a cancellation point, but on some
		 * architectures liburing calls libc's close(), which is one.
		 */
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
		uuid7_ring_unmap(&conn->ring);
		pthread_setcancelstate(state, NULL);
	}
	uuid7_descriptor_close(&stream->ring_file);
	uuid7_descriptor_close(&stream->device);
	memset(conn, 0, sizeof(*conn));
}

/*
 * Opens the stream's own file, and a ring for it if possible. Returns 0 if the
 * stream got the transport that it asked for, or else the error that ruled it
 * out. The stream works either way.
 */
static int connect_device(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	int fd, err, refused = 0;

	fd = uuid7_device_open(UUID7_FORMAT_RAW,
			       UUID7_FILL_FILE_ORDER | UUID7_FILL_PREFETCH);
	err = fd < 0 ? fd : uuid7_descriptor_adopt(&stream->device, fd);
	if (err || (stream->flags & UUID7_STREAM_NO_URING))
		return err;
	if (stream->ring_error)
		return stream->ring_error;

	if (stream->flags & UUID7_STREAM_SQPOLL) {
		refused = uuid7_ring_open(&conn->ring, &stream->ring_file, fd,
					  true);
		if (!refused) {
			conn->transport = UUID7_TRANSPORT_SQPOLL;
			return 0;
		}
	}
	err = uuid7_ring_open(&conn->ring, &stream->ring_file, fd, false);
	if (!err)
		conn->transport = UUID7_TRANSPORT_URING;
	return err ? err : refused;
}

/* Starts afresh. It fails only if the process has no source of IDs at all. */
static int reconnect(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	unsigned int backend;
	int err;

	disconnect(stream);
	err = uuid7_backend(&backend, &conn->reason);
	if (err)
		return err;
	conn->transport = backend == UUID7_BACKEND_DEVICE ?
				  UUID7_TRANSPORT_IOCTL :
				  UUID7_TRANSPORT_PROCESS;
	/* Batches need the module, its status page, and a fork that wipes them. */
	if (!conn->reason)
		conn->reason = uuid7_device_page_error();
	if (!conn->reason)
		conn->reason = stream->wipe_error;
	if (conn->reason) {
		conn->state = STREAM_UNBATCHED;
	} else {
		conn->state = STREAM_ONE_BY_ONE;
		conn->reason = connect_device(stream);
	}
	return 0;
}

static uint64_t current_generation(void)
{
	return uuid7_status_read(&uuid7_page()->generation);
}

/* Returns the buffer that is not @used. */
static uuid7_t *other_buffer(const struct uuid7_stream *stream,
			     const uuid7_t *used)
{
	uuid7_t *first = stream->buffers;

	return used == first ? first + BATCH_MAX : first;
}

/*
 * Gets IDs by ioctl, and returns how many. In a chroot, the stream may have been
 * unable to open a file of its own. It then uses the process's, in host order,
 * which is never behind the order of any one file.
 */
static int request_ids(struct uuid7_stream *stream, uuid7_t *ids,
		       unsigned int count, unsigned int flags)
{
	if (stream->conn->read_state == READ_PENDING)
		stream->conn->read_state = READ_ABANDONED;
	if (stream->device.fd < 0)
		return uuid7_device_fill(ids, count, UUID7_FORMAT_RAW, flags);
	return uuid7_device_fill_fd(stream->device.fd, ids, count,
				    UUID7_FORMAT_RAW,
				    flags | UUID7_FILL_FILE_ORDER);
}

static int submit_read(struct connection *conn, uuid7_t *buffer)
{
	conn->read_state = READ_PENDING;
	conn->read_buffer = buffer;
	conn->read_generation = current_generation();
	return uuid7_ring_submit(&conn->ring, buffer,
				 conn->batch_size * sizeof(*buffer));
}

/* Waits for the READ, and makes its IDs the current batch. */
static int collect_read(struct connection *conn)
{
	int bytes = uuid7_ring_reap(&conn->ring);

	if (bytes < (int)sizeof(uuid7_t))
		return bytes < 0 ? bytes : -EIO;
	conn->read_state = READ_NONE;
	conn->generation = conn->read_generation;
	conn->next = conn->read_buffer;
	conn->end = conn->next + bytes / sizeof(uuid7_t);
	return 0;
}

/* Spins until the READ is complete. Returns false if that takes too long. */
static bool spin_for_read(const struct connection *conn)
{
	for (int spins = 0; spins < READ_SPINS; spins++) {
		if (uuid7_ring_done(&conn->ring))
			return true;
		cpu_relax();
	}
	return false;
}

static int fetch_by_ioctl(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	uuid7_t *buffer = other_buffer(stream, conn->read_buffer);
	int got;

	conn->generation = current_generation();
	got = request_ids(stream, buffer, conn->batch_size,
			  UUID7_FILL_PREFETCH);
	if (got < 0)
		return got;
	conn->next = buffer;
	conn->end = buffer + got;
	return 0;
}

static int fetch_by_ring(struct uuid7_stream *stream)
{
	int err = submit_read(stream->conn, stream->buffers);

	return err ? err : collect_read(stream->conn);
}

/*
 * Takes the batch that the polling thread has read ahead, or has it read a new
 * one. If that thread has lost its CPU, sleeping until it runs again could take
 * milliseconds, so the batch then comes by ioctl.
 */
static int fetch_by_polling(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	int err = 0;

	switch (conn->read_state) {
	case READ_PENDING:
		if (!spin_for_read(conn))
			return fetch_by_ioctl(stream);
		err = collect_read(conn);
		if (!err && conn->generation == current_generation())
			return 0;
		break;
	case READ_ABANDONED:
		if (!uuid7_ring_done(&conn->ring))
			return fetch_by_ioctl(stream);
		err = collect_read(conn);
		break;
	case READ_NONE:
		break;
	}
	/* Whatever was collected above is stale or abandoned, so replace it. */
	if (!err)
		err = submit_read(conn, stream->buffers);
	if (err)
		return err;
	return spin_for_read(conn) ? collect_read(conn) :
				     fetch_by_ioctl(stream);
}

static int fetch_batch(struct uuid7_stream *stream)
{
	switch (stream->conn->transport) {
	case UUID7_TRANSPORT_SQPOLL:
		return fetch_by_polling(stream);
	case UUID7_TRANSPORT_URING:
		return fetch_by_ring(stream);
	default:
		return fetch_by_ioctl(stream);
	}
}

/*
 * Fetches a batch and hands out its first ID. That ID needs no further look at
 * the generation: it was either made or found fresh during this call.
 */
static int next_from_new_batch(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int err = fetch_batch(stream);

	if (err)
		return err;
	conn->fetched += conn->end - conn->next;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): just fetched */
	*id = *conn->next;
	if (conn->transport == UUID7_TRANSPORT_SQPOLL &&
	    conn->read_state == READ_NONE)
		err = submit_read(conn, other_buffer(stream, conn->next));
	conn->next++;
	return err;
}

/* Maps the buffers unless that is done. Returns false if memory is short. */
static bool prepare_buffers(struct uuid7_stream *stream)
{
	if (!stream->buffers && !map(BUFFERS_SIZE, &stream->buffers))
		uuid7_wipe_on_fork(stream->buffers, BUFFERS_SIZE);
	return stream->buffers;
}

/*
 * Whether two calls came so close together that a batch would be used before it
 * went stale. Their IDs tell the time, which spares us from reading a clock: on
 * some hosts that is a system call.
 */
static bool in_quick_succession(const uuid7_t *earlier, const uuid7_t *later)
{
	uint64_t hold = uuid7_turns_in_us(load_relaxed(&uuid7_device_hold_us));

	return uuid7_id_turn(later->bytes) - uuid7_id_turn(earlier->bytes) <
	       hold / 4;
}

/* Asks for a single ID, and turns to batches if the caller has become fast. */
static int next_by_request(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int got = request_ids(stream, id, 1, 0);

	if (got < 0)
		return got;
	if (in_quick_succession(&conn->last, id) && prepare_buffers(stream)) {
		conn->state = STREAM_BATCHING;
		conn->batch_size = BATCH_MIN;
	}
	return 0;
}

/*
 * Drops the current batch, and chooses the size of the next. The aim is a batch
 * that lasts the caller for one generation, as that takes the fewest requests.
 * So the size doubles when a batch is used up, and halves when a batch of half
 * the size would have served the whole generation that has just ended.
 */
static void end_batch(struct connection *conn)
{
	if (conn->next == conn->end) {
		conn->batch_size = uuid7_min(2 * conn->batch_size, BATCH_MAX);
	} else {
		uint64_t used = conn->fetched - (conn->end - conn->next);

		if (used <= conn->batch_size / 2)
			conn->batch_size /= 2;
		if (conn->batch_size < BATCH_MIN)
			conn->state = STREAM_ONE_BY_ONE;
		conn->fetched = 0;
	}
	conn->last = conn->next[-1];
	conn->next = NULL;
	conn->end = NULL;
}

/* Gets an ID in the way that the state calls for. An error asks for reconnect(). */
static int refill(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int err = -ENOTCONN;

	if (conn->next)
		end_batch(conn);
	switch (conn->state) {
	case STREAM_DISCONNECTED:
		break;
	case STREAM_UNBATCHED:
		return uuid7_next(id);
	case STREAM_ONE_BY_ONE:
		err = next_by_request(stream, id);
		break;
	case STREAM_BATCHING:
		err = next_from_new_batch(stream, id);
		break;
	}
	if (err)
		return err;
	/*
	 * The program may have closed our descriptor, and opened the device again
	 * under the same number. The ring still reads the old file, so the ring
	 * and the ioctl would then follow two different orders.
	 */
	if (memcmp(id, &conn->last, sizeof(*id)) <= 0)
		return -EBADF;
	conn->last = *id;
	return 0;
}

/* Whether a new ring would meet @err again, as under a seccomp filter. */
static bool is_refusal(int err)
{
	return err == -EPERM || err == -EACCES || err == -ENOSYS;
}

/* Refills, and if that fails tries once more on a new connection. */
static __slow_path int next_slow(struct uuid7_stream *stream, uuid7_t *id)
{
	int saved __restore_errno = errno;
	int err = refill(stream, id);

	if (!err)
		return 0;
	if (has_ring(stream->conn) && is_refusal(err))
		stream->ring_error = err;
	err = reconnect(stream);
	return err ? err : refill(stream, id);
}

/* This is short enough for one cache line. A stream is 7% slower if it spans two. */
__attribute__((__aligned__(64))) int
uuid7_stream_next(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	const uuid7_t *next = conn->next;

	if (unlikely(next == conn->end ||
		     conn->generation != current_generation()))
		return next_slow(stream, id);
	conn->next = next + 1;
	*id = *next;
	return 0;
}

int uuid7_stream_open(struct uuid7_stream **stream, unsigned int flags)
{
	int saved __restore_errno = errno;
	struct uuid7_stream *made;
	void *conn = NULL;
	int err;

	*stream = NULL;
	if (flags && flags != UUID7_STREAM_SQPOLL &&
	    flags != UUID7_STREAM_NO_URING)
		return -EINVAL;
	made = malloc(sizeof(*made));
	err = made ? map(sizeof(struct connection), &conn) : -ENOMEM;
	if (err) {
		free(made);
		return err;
	}
	*made = (struct uuid7_stream){
		.conn = conn,
		.device = UUID7_NO_DESCRIPTOR,
		.ring_file = UUID7_NO_DESCRIPTOR,
		.flags = flags,
		.wipe_error = uuid7_wipe_on_fork(conn,
						 sizeof(struct connection)),
	};
	err = reconnect(made);
	if (err)
		uuid7_stream_close(made);
	else
		*stream = made;
	return err;
}

int uuid7_stream_transport(struct uuid7_stream *stream, unsigned int *transport,
			   int *reason)
{
	int saved __restore_errno = errno;
	int err = 0;

	if (stream->conn->state == STREAM_DISCONNECTED)
		err = reconnect(stream);
	if (err)
		return err;
	*transport = stream->conn->transport;
	if (reason)
		*reason = stream->conn->reason;
	return 0;
}

void uuid7_stream_close(struct uuid7_stream *stream)
{
	int saved __restore_errno = errno;

	if (!stream)
		return;
	disconnect(stream);
	if (stream->buffers)
		munmap(stream->buffers, BUFFERS_SIZE);
	munmap(stream->conn, sizeof(*stream->conn));
	free(stream);
}
