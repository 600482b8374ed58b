// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Replaces userspace/lib/ring.c, the library's use of io_uring.
 *
 * For each batch it submits a real READ of /dev/null on a real ring, to pay for
 * io_uring, and then has the stand-in write the IDs. With SQPOLL there is no
 * ring. A thread plays the kernel's poller: it spins while there is work, and
 * sleeps after a while without any.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

#include "../../../userspace/lib/ring.h"
#include "standin.h"

#define IDLE_SPINS 131072

enum state {
	IDLE,
	ASLEEP,
	SUBMITTED,
	QUIT
};

struct model {
	alignas(128) _Atomic enum state state;
	void *buffer;
	unsigned int size;
	struct standin_file *file;
	int fd;
	bool sqpoll;
	sem_t wake;
	pthread_t thread;
	struct io_uring uring;
};

/*
 * The library's own ring is never set up, so a field of it holds our pointer.
 */
static struct model *model_of(const struct uuid7_ring *ring)
{
	return ring->uring.sq.ring_ptr;
}

static void serve(struct model *model)
{
	struct standin_file *file = model->file;
	__u32 count = model->size / UUID7_SIZE_RAW;

	standin_arm();
	if (model->sqpoll)
		standin_poller_fill(file, model->buffer, count,
				    file->mode.format, file->mode.flags);
	else
		standin_fill(file, model->buffer, count, file->mode.format,
			     file->mode.flags);
}

static void *poll_ring(void *arg)
{
	struct model *model = arg;
	enum state state;
	int spins = 0;

	while ((state = model->state) != QUIT) {
		if (state == SUBMITTED) {
			serve(model);
			model->state = IDLE;
			spins = 0;
		} else if (state == ASLEEP) {
			sem_wait(&model->wake);
		} else if (++spins > IDLE_SPINS) {
			atomic_compare_exchange_strong(&model->state, &state,
						       ASLEEP);
		}
		cpu_relax();
	}
	return NULL;
}

static void signal_poller(struct model *model, enum state state)
{
	if (atomic_exchange(&model->state, state) == ASLEEP)
		sem_post(&model->wake);
}

int uuid7_ring_open(struct uuid7_ring *ring, struct uuid7_descriptor *file,
		    int device_fd, bool sqpoll)
{
	struct model *model = aligned_alloc(alignof(struct model),
					    sizeof(*model));
	int err;

	if (!model)
		return -ENOMEM;
	*model = (struct model){ .file = standin_file(device_fd),
				 .fd = device_fd,
				 .sqpoll = sqpoll };
	sem_init(&model->wake, 0, 0);
	err = sqpoll ? -pthread_create(&model->thread, NULL, poll_ring, model) :
		       io_uring_queue_init(1, &model->uring, 0);
	if (err)
		free(model);
	else
		*ring = (struct uuid7_ring){ .uring.sq.ring_ptr = model,
					     .file = file };
	return err;
}

int uuid7_ring_submit(struct uuid7_ring *ring, void *buffer, unsigned int size)
{
	struct model *model = model_of(ring);
	int ret;

	model->buffer = buffer;
	model->size = size;
	if (model->sqpoll) {
		signal_poller(model, SUBMITTED);
	} else {
		io_uring_prep_read(io_uring_get_sqe(&model->uring), model->fd,
				   buffer, size, -1);
		ret = io_uring_submit_and_wait(&model->uring, 1);
		if (ret < 0)
			return ret;
		io_uring_cq_advance(&model->uring, 1);
		serve(model);
	}
	ring->in_flight = true;
	return 0;
}

bool uuid7_ring_done(const struct uuid7_ring *ring)
{
	return model_of(ring)->state != SUBMITTED;
}

int uuid7_ring_reap(struct uuid7_ring *ring)
{
	struct model *model = model_of(ring);

	while (!uuid7_ring_done(ring))
		sched_yield();
	ring->in_flight = false;
	return model->size;
}

void uuid7_ring_unmap(struct uuid7_ring *ring)
{
	struct model *model = model_of(ring);

	if (model->sqpoll) {
		signal_poller(model, QUIT);
		pthread_join(model->thread, NULL);
	} else {
		io_uring_queue_exit(&model->uring);
	}
	free(model);
}
