// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A recipe for journald: each entry gets an ID in the field UUID7.
 *
 * journald orders entries by when it reads them from its sockets. The ID is made
 * before the entry is sent, so it gives the order of the events themselves, also
 * against logs that are not in the journal.
 *
 *   cc journald_logger.c $(pkg-config --cflags --libs uuid7 libsystemd)
 */
#include <stdlib.h>

#include <systemd/sd-journal.h>
#include <uuid7.h>

/* Returns 0 or a negative errno. If there is no ID, the field is empty. */
static int log_to_journal(int priority, const char *message)
{
	char text[UUID7_SIZE_TEXT] = "";
	uuid7_t id;

	if (uuid7_next(&id) == 0)
		uuid7_format(&id, UUID7_FORMAT_TEXT, text, sizeof(text));
	return sd_journal_send("MESSAGE=%s", message, "PRIORITY=%d", priority,
			       "UUID7=%s", text, NULL);
}

int main(void)
{
	if (log_to_journal(LOG_INFO, "order 42 placed") < 0)
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
