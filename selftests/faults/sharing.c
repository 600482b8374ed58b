// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests many processes that read one open file, as a script's jobs do.
 */
#include "../harness/faults.h"

#define READERS 6

FIXTURE_LOADED_WITH(shared, DEFAULT_PARAMETERS)
{
	int rounds;
};

VARIANT(shared, quick, 200);
VARIANT(shared, slow, 3000);

struct job {
	struct order_checker *checker;
	int fd, rounds;
};

static void run_readers(void (*reader)(struct job *, int), int fd, int rounds)
{
	struct job *job = map_shared(sizeof(*job));
	struct load *load = load_start(LOAD_ALL & ~LOAD_FILE_ORDER);
	pid_t pids[READERS];

	*job = (struct job){ .checker = load->checker,
			     .fd = fd,
			     .rounds = rounds };
	for (int i = 0; i < READERS; i++) {
		pids[i] = spawn();
		if (!pids[i]) {
			pin(i);
			reader(job, LOAD_MAX + i);
			_exit(0);
		}
	}
	for (int i = 0; i < READERS; i++)
		require(!reap(pids[i]));
	load_stop(load);
}

/*
 * Reads while other processes change the file's format. A read of 100 bytes
 * returns a different length in each format, which tells us the one it used.
 */
static void read_while_the_mode_changes(struct job *job, int caller)
{
	uint64_t seed = caller;
	char buf[100];

	for (int i = 0; i < job->rounds; i++) {
		struct call call = call_begin(job->checker, caller, HOST_ORDER);
		long len = read(job->fd, buf, sizeof(buf)), size;
		int format = -1;

		do {
			require(++format < UUID7_FORMAT_U64);
			size = record_size(format);
		} while (len != 100 / size * size);
		call_end(&call, format, buf, len / size);
		if (!pick(&seed, 4))
			require(!set_mode(job->fd,
					  pick(&seed, UUID7_FORMAT_U64), 0));
	}
}

TEST_F(shared, reads_are_whole_and_in_one_format)
{
	run_readers(read_while_the_mode_changes,
		    open_device(DEV_UUID7, O_RDONLY), variant->rounds);
}

static void read_snowflakes(struct job *job, int caller)
{
	uint64_t ids[40];

	for (int i = 0; i < job->rounds; i++) {
		struct call call = call_begin(job->checker, caller,
					      SNOWFLAKE_ORDER);
		long len = read(job->fd, ids, sizeof(ids));

		require(len % sizeof(*ids) == 0);
		call_end(&call, UUID7_FORMAT_U64, ids, len / sizeof(*ids));
	}
}

TEST_F(shared, snowflakes_stay_in_order)
{
	run_readers(read_snowflakes, open_format(UUID7_FORMAT_U64, 0),
		    variant->rounds);
}

static void read_in_pieces(struct job *job, int caller)
{
	char record[UUID7_SIZE_TEXT + 9];
	uint64_t seed = caller;

	for (int i = 0; i < job->rounds; i++) {
		struct call call = call_begin(job->checker, caller, HOST_ORDER);
		long at = 0;

		while (at < UUID7_SIZE_TEXT) {
			long len = read(job->fd, record + at,
					1 + pick(&seed, 9));

			require(len > 0);
			at += len;
		}
		require(at == UUID7_SIZE_TEXT);
		call_end(&call, UUID7_FORMAT_TEXT, record, 1);
	}
}

TEST_F(shared, small_reads_give_each_process_whole_ids_in_order)
{
	run_readers(read_in_pieces, open_device(DEV_UUID7, O_RDONLY),
		    variant->rounds);
}

int main(int argc, char **argv)
{
	return run_fault_tests(argc, argv);
}
