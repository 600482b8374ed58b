// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Stands for a user's program, and compiles as both C and C++. It prints where its
 * IDs come from, then IDs from a stream, and then IDs from uuid7_next().
 */
#include <stdio.h>
#include <stdlib.h>
#include <uuid7.h>

#define COUNT 1000

static void check(int err)
{
	if (err) {
		fprintf(stderr, "client: %s\n", uuid7_strerror(err));
		exit(EXIT_FAILURE);
	}
}

static void print(const uuid7_t *id)
{
	char text[UUID7_SIZE_TEXT];

	check(uuid7_format(id, UUID7_FORMAT_TEXT, text, sizeof(text)));
	puts(text);
}

int main(void)
{
	static const char *const transports[] = { "none", "sqpoll", "uring",
						  "ioctl", "process" };
	unsigned int backend, transport;
	struct uuid7_stream *stream;
	int reason;
	uuid7_t id;

	check(uuid7_backend(&backend, NULL));
	check(uuid7_stream_open(&stream, 0));
	check(uuid7_stream_transport(stream, &transport, &reason));
	printf("%s %s %d\n",
	       backend == UUID7_BACKEND_DEVICE ? "device" : "process",
	       transports[transport], reason);
	for (int i = 0; i < COUNT; i++) {
		check(uuid7_stream_next(stream, &id));
		print(&id);
	}
	uuid7_stream_close(stream);
	for (int i = 0; i < COUNT; i++) {
		check(uuid7_next(&id));
		print(&id);
	}
	return 0;
}
