// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Takes the newest ID from the table "chain", makes one of its own, and adds
 * the pair as a row, until it is killed. The PG* variables name the server.
 */
#include <err.h>

#include <postgresql/libpq-fe.h>
#include <uuid7.h>

static PGresult *query(PGconn *connection, const char *sql, int count,
		       const char *const *values)
{
	PGresult *result = PQexecParams(connection, sql, count, NULL, values,
					NULL, NULL, 0);

	if (PQresultStatus(result) != PGRES_TUPLES_OK &&
	    PQresultStatus(result) != PGRES_COMMAND_OK)
		errx(1, "%s", PQerrorMessage(connection));
	return result;
}

int main(void)
{
	PGconn *connection = PQconnectdb("");

	for (;;) {
		PGresult *newest = query(
			connection,
			"SELECT maker, id FROM chain ORDER BY n DESC LIMIT 1",
			0, NULL);
		char text[UUID7_SIZE_TEXT];
		const char *values[3] = { PQgetvalue(newest, 0, 0),
					  PQgetvalue(newest, 0, 1), text };
		uuid7_t id;
		int err = uuid7_next(&id);

		if (err)
			errx(1, "%s", uuid7_strerror(err));
		uuid7_format(&id, UUID7_FORMAT_TEXT, text, sizeof(text));
		PQclear(query(
			connection,
			"INSERT INTO chain (maker, seen_maker, seen, id) VALUES ('C', $1, $2, $3)",
			3, values));
		PQclear(newest);
	}
}
