// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A JSON-lines logger with several threads. Each record gets its ID as it is
 * made, so sorting the output by "id" restores the order of events, across
 * threads and across every process on the host.
 *
 *   cc json_logger.c -pthread $(pkg-config --cflags --libs uuid7)
 */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <uuid7.h>

#define THREADS 4
#define RECORDS 200

/* Any thread may call this: uuid7_next() needs no lock around it. */
static void log_event(int thread, int step)
{
	char text[UUID7_SIZE_TEXT];
	uuid7_t id;
	int ret = uuid7_next(&id);

	if (ret)
		errx(EXIT_FAILURE, "no ID: %s", uuid7_strerror(ret));
	uuid7_format(&id, UUID7_FORMAT_TEXT, text, sizeof(text));
	printf("{\"id\":\"%s\",\"thread\":%d,\"step\":%d}\n", text, thread,
	       step);
}

static void *work(void *number)
{
	for (int step = 0; step < RECORDS; step++)
		log_event(*(int *)number, step);
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	int numbers[THREADS];
	unsigned int backend;
	int reason;

	/* IDs can be made without the module too, but say what that loses. */
	if (!uuid7_backend(&backend, &reason) &&
	    backend != UUID7_BACKEND_DEVICE)
		warnx("order between processes depends on the clock: %s",
		      uuid7_strerror(reason));
	for (int i = 0; i < THREADS; i++) {
		numbers[i] = i;
		if (pthread_create(&threads[i], NULL, work, &numbers[i]))
			errx(EXIT_FAILURE, "cannot start a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_FAILURE, "cannot write the log");
	return EXIT_SUCCESS;
}
