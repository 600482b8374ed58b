// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Reads IDs through the program's own io_uring, straight into a batch of log
 * lines. A READV puts one ID into each line, and a WRITE that is linked to it
 * sends the batch to standard output. One system call does both, and the program
 * never formats or copies an ID.
 *
 * These IDs tell when the batch was written, not when each event happened. To
 * order single events between processes, call uuid7_next() as json_logger.c does.
 *
 *   cc ring_logger.c $(pkg-config --cflags --libs uuid7 liburing)
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <liburing.h>
#include <uuid7.h>

#define BATCHES	   10
#define RECORDS	   64
#define RECORD_MAX 128

/* Each line ends in a gap. The device fills it with an ID and a newline. */
struct batch {
	struct iovec gaps[RECORDS];
	char text[RECORDS * RECORD_MAX];
	int size;
};

static void check(int ret, const char *what)
{
	if (ret < 0)
		errx(EXIT_FAILURE, "%s: %s", what, uuid7_strerror(ret));
}

/* Writes the text of each line, and notes where its gap is. */
static void compose(struct batch *batch, int first_event)
{
	char *at = batch->text;

	for (int i = 0; i < RECORDS; i++) {
		at += snprintf(at, RECORD_MAX - UUID7_SIZE_ULID,
			       "event=%d id=", first_event + i);
		batch->gaps[i] = (struct iovec){ at, UUID7_SIZE_ULID };
		at += UUID7_SIZE_ULID;
	}
	batch->size = at - batch->text;
}

/* Waits for the next completion, and returns its byte count or negative errno. */
static int result(struct io_uring *ring)
{
	struct io_uring_cqe *cqe;
	int ret = io_uring_wait_cqe(ring, &cqe);

	check(ret, "waiting for the ring");
	ret = cqe->res;
	io_uring_cqe_seen(ring, cqe);
	return ret;
}

/*
 * Fills the gaps from the descriptor @ids, and writes the batch. If the READV
 * comes up short, the link cancels the WRITE, so no line goes out without its ID.
 */
static void flush(struct io_uring *ring, int ids, const struct batch *batch)
{
	struct io_uring_sqe *sqe = io_uring_get_sqe(ring);
	int done;

	io_uring_prep_readv(sqe, ids, batch->gaps, RECORDS, -1);
	io_uring_sqe_set_flags(sqe, IOSQE_IO_LINK);
	io_uring_prep_write(io_uring_get_sqe(ring), STDOUT_FILENO, batch->text,
			    batch->size, -1);
	check(io_uring_submit_and_wait(ring, 2), "submitting");
	check(result(ring), "reading IDs");
	done = result(ring);
	check(done, "writing the log");

	/* A pipe may have taken only part of the batch, so write the rest. */
	while (done < batch->size) {
		int more = write(STDOUT_FILENO, batch->text + done,
				 batch->size - done);

		if (more < 0)
			err(EXIT_FAILURE, "writing the log");
		done += more;
	}
}

int main(void)
{
	static struct batch batch;
	struct io_uring ring;
	int ids;

	check(uuid7_open(UUID7_FORMAT_ULID, 0, &ids), "opening the device");
	check(io_uring_queue_init(2, &ring, 0), "making a ring");
	for (int i = 0; i < BATCHES; i++) {
		compose(&batch, i * RECORDS);
		flush(&ring, ids, &batch);
	}
	io_uring_queue_exit(&ring);
	close(ids);
	return EXIT_SUCCESS;
}
