// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Streams: prefetched IDs in file order, for one thread.
 *
 * A batch is good while the status page's generation is what it was before the
 * fill. Batches come through a ring where there is one; with SQPOLL the next is
 * read into a second buffer while the caller uses the first. The caller never
 * sleeps on a polling thread that has lost its CPU: it overtakes it by ioctl.
 *
 * There is one cure for every upset, be it a fork, a closed descriptor or a
 * failed READ: drop the connection and make a new one. A newly opened file
 * starts from the host's newest turn, so the stream still rises.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "pace.h"
#include "ring.h"
#include "wipe.h"

#define BUFFERS_SIZE (2 * sizeof(uuid7_t) * UUID7_PREFETCH_MAX)

/* Outlasts the largest fill, even where a pause takes only 5 ns. */
#define READ_SPINS 4096

/* Wiped on fork; all zero is no connection and no batch. */
struct connection {
	const uuid7_t *next, *end;
	uint64_t generation;
	uint64_t pending_generation; /* of the READ last submitted */
	uuid7_t *pending; /* its buffer */
	bool overtaken; /* by an ioctl, so its IDs may be too low to use */
	uuid7_t last; /* the last ID before the current batch */
	unsigned int size;
	struct uuid7_pace pace;
	unsigned int transport;
	bool unbatched; /* each ID comes from uuid7_next() */
	int reason;
	struct uuid7_ring ring;
};

/* What a forked child inherits, and has to release. */
struct uuid7_stream {
	struct connection *conn;
	void *buffers; /* NULL until the first batch */
	struct uuid7_descriptor device, ring_file;
	unsigned int flags;
	int ring_error; /* why rings are no longer tried */
	int wipe_error; /* why a fork would not wipe @conn */
};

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

static void disconnect(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;

	if (conn->ring.in_flight)
		uuid7_ring_reap(&conn->ring);
	if (conn->ring.in_flight) {
		/* The READ may yet land: free the pages, but not the address. */
		madvise(stream->buffers, BUFFERS_SIZE, MADV_DONTNEED);
		stream->buffers = NULL;
	}
	if (has_ring(conn)) {
		int state;

		/* On some architectures liburing calls libc's close(). */
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
		uuid7_ring_unmap(&conn->ring);
		pthread_setcancelstate(state, NULL);
	}
	uuid7_descriptor_close(&stream->ring_file);
	uuid7_descriptor_close(&stream->device);
	memset(conn, 0, sizeof(*conn));
}

/* Sets the best transport to be had, and returns why it is not a better one. */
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
	if (!conn->reason)
		conn->reason = uuid7_device_page_error();
	if (!conn->reason)
		conn->reason = stream->wipe_error;
	conn->unbatched = conn->reason;
	if (!conn->unbatched)
		conn->reason = connect_device(stream);
	return 0;
}

/*
 * A stream may have no descriptor of its own, as in a chroot. It then uses the
 * process's, in host order, which never falls behind any file's.
 */
static int fill(struct uuid7_stream *stream, uuid7_t *ids, unsigned int count,
		unsigned int flags)
{
	if (stream->device.fd < 0)
		return uuid7_device_fill(ids, count, UUID7_FORMAT_RAW, flags);
	return uuid7_device_fill_fd(stream->device.fd, ids, count,
				    UUID7_FORMAT_RAW,
				    flags | UUID7_FILL_FILE_ORDER);
}

static int submit(struct connection *conn, uuid7_t *buffer)
{
	conn->pending = buffer;
	conn->overtaken = false;
	conn->pending_generation = uuid7_status_word(&uuid7_page()->generation);
	return uuid7_ring_submit(&conn->ring, buffer,
				 conn->size * sizeof(*buffer));
}

/* Makes the pending READ the current batch. Returns its length. */
static int reap(struct connection *conn)
{
	int bytes = uuid7_ring_reap(&conn->ring);

	if (bytes < (int)sizeof(uuid7_t))
		return bytes < 0 ? bytes : -EIO;
	conn->generation = conn->pending_generation;
	conn->next = conn->pending;
	return bytes / sizeof(uuid7_t);
}

static bool is_fresh(const struct connection *conn)
{
	return uuid7_status_word(&uuid7_page()->generation) == conn->generation;
}

/* As reap(), but 0 if the polling thread is late, or was and has now caught up. */
static int reap_if_prompt(struct connection *conn)
{
	int spins = conn->overtaken ? 0 : READ_SPINS;
	int got;

	while (!uuid7_ring_done(&conn->ring)) {
		if (!spins--)
			return 0;
		cpu_relax();
	}
	got = reap(conn);
	return got > 0 && conn->overtaken ? 0 : got;
}

/* The batch read ahead if it is still fresh, or else a new one, or 0. */
static int read_polled(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	int got = conn->ring.in_flight ? reap_if_prompt(conn) : 0;
	int err;

	if (got < 0 || (got && is_fresh(conn)) || conn->ring.in_flight)
		return got;
	err = submit(conn, stream->buffers);
	return err < 0 ? err : reap_if_prompt(conn);
}

static uuid7_t *other_buffer(const struct uuid7_stream *stream,
			     const uuid7_t *used)
{
	uuid7_t *first = stream->buffers;

	return used == first ? first + UUID7_PREFETCH_MAX : first;
}

/* Points conn->next at a batch whose first ID needs no further check. */
static int read_batch(struct uuid7_stream *stream)
{
	struct connection *conn = stream->conn;
	uuid7_t *buffer;
	int ret = 0;

	if (conn->transport == UUID7_TRANSPORT_URING) {
		ret = submit(conn, stream->buffers);
		return ret < 0 ? ret : reap(conn);
	}
	if (conn->transport == UUID7_TRANSPORT_SQPOLL)
		ret = read_polled(stream);
	if (ret)
		return ret;
	buffer = other_buffer(stream, conn->pending);
	conn->overtaken = true;
	conn->generation = uuid7_status_word(&uuid7_page()->generation);
	conn->next = buffer;
	return fill(stream, buffer, conn->size, UUID7_FILL_PREFETCH);
}

static int take_batch(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int got = read_batch(stream);
	const uuid7_t *batch = conn->next;

	if (got < 0)
		return got;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): see read_batch() */
	*id = *batch;
	conn->next = batch + 1;
	conn->end = batch + got;
	if (conn->transport != UUID7_TRANSPORT_SQPOLL || conn->ring.in_flight)
		return 0;
	return submit(conn, other_buffer(stream, batch));
}

static int take_plain(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int ret = fill(stream, id, 1, 0);

	conn->next = conn->end = NULL;
	conn->overtaken = true;
	if (ret < 0)
		return ret;
	conn->size = uuid7_pace_start(uuid7_id_turn(conn->last.bytes),
				      uuid7_id_turn(id->bytes));
	return 0;
}

static int take(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	int err;

	if (conn->next) {
		conn->last = conn->next[-1];
		conn->size = uuid7_pace_resize(&conn->pace, conn->size,
					       conn->end - conn->next);
	}
	if (conn->size > 1 && !stream->buffers &&
	    !map(BUFFERS_SIZE, &stream->buffers))
		uuid7_wipe_on_fork(stream->buffers, BUFFERS_SIZE);
	if (conn->size > 1 && stream->buffers)
		err = take_batch(stream, id);
	else
		err = take_plain(stream, id);
	if (err)
		return err;
	/*
	 * Our number may have been closed and reused for another opening of the
	 * device, whose order is not that of the file in the ring.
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

static __slow_path int next_slow(struct uuid7_stream *stream, uuid7_t *id)
{
	int saved __restore_errno = errno;
	struct connection *conn = stream->conn;
	int err;

	if (conn->unbatched)
		return uuid7_next(id);
	if (conn->transport) {
		err = take(stream, id);
		if (!err)
			return 0;
		if (has_ring(conn) && is_refusal(err))
			stream->ring_error = err;
	}
	err = reconnect(stream);
	if (err)
		return err;
	if (conn->unbatched)
		return uuid7_next(id);
	return take(stream, id);
}

int uuid7_stream_next(struct uuid7_stream *stream, uuid7_t *id)
{
	struct connection *conn = stream->conn;
	const uuid7_t *next = conn->next;

	if (unlikely(next == conn->end || !is_fresh(conn)))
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
	int err = stream->conn->transport ? 0 : reconnect(stream);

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
