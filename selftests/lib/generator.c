// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests that two clones of a VM soon get different random bits. Normally that
 * is the work of a mask from the CPU's random generator. Where that generator
 * is absent or broken, the library must ask the module or take a new key.
 *
 * The linker puts functions from this file in the place of the CPU's generator
 * and of both sources of keys. A child process plays each "life" of a VM. All
 * lives get the same keys at the same times, as clones could.
 */
#include "fake_clock.h"

#define HOLD_NS	 (STANDIN_HOLD_US * US)
#define STEPS	 200
/* The clones separate at this step, which lies inside a millisecond. */
#define SNAPSHOT 53
#define BUSY	 100 /* IDs in a step */

enum generator {
	SOUND,
	ZEROS, /* also what a draw gives that fails, or a CPU with none */
	ONES,
	REPEATS,
	GENERATORS
};

enum call_kind {
	BY_NEXT,
	BY_FILL,
	BY_AT
};

struct life {
	/* The plan. Until SNAPSHOT, every life has the same sound generator. */
	enum generator generator;
	uint64_t clone;
	int64_t pause_ns;
	int ids_a_step;
	enum call_kind call;

	/* The results. A check is a new key, or a request for a window. */
	uint64_t tails[STEPS];
	int checks;
	int64_t longest_unchecked_ns; /* counted from SNAPSHOT at the earliest */
};

static struct life *life;
static int step;
static int64_t checked_ns;

typeof(uint64_t(void)) wrap_cpu_random __asm__("__wrap_uuid7_cpu_random");
int wrap_random(void *buffer, size_t size) __asm__("__wrap_uuid7_getrandom");
int wrap_window(struct uuid7_writer *writer) __asm__("__wrap_standin_window");
int real_window(struct uuid7_writer *writer) __asm__("__real_standin_window")
	__attribute__((weak));

uint64_t wrap_cpu_random(void)
{
	static uint64_t seed, last;

	if (step >= SNAPSHOT && life->generator != SOUND)
		return life->generator == REPEATS ?
			       last :
			       -(uint64_t)(life->generator == ONES);
	seed += step < SNAPSHOT ? 0 : life->clone;
	last = (uint64_t)pick(&seed, ~0U) << 32 | pick(&seed, ~0U);
	return last;
}

static int give_key(void *key, size_t size)
{
	checked_ns = fake->ns;
	memset(key, ++life->checks, size);
	return 0;
}

/* The stand-in seeds itself here too. */
int wrap_random(void *buffer, size_t size)
{
	memset(buffer, 0, size);
	return ON_STANDIN ? 0 : give_key(buffer, size);
}

int wrap_window(struct uuid7_writer *writer)
{
	return real_window(writer) ?:
				     give_key(writer->key, sizeof(writer->key));
}

/* Makes one step's IDs, records the results, and advances the clock. */
static void take_step(void)
{
	uuid7_t ids[BUSY];
	int64_t start = fake->ns;

	if (life->call == BY_AT)
		require(!uuid7_at(1, ids, life->ids_a_step));
	if (life->call == BY_FILL)
		require(!uuid7_fill(ids, life->ids_a_step));
	for (int i = 0; life->call == BY_NEXT && i < life->ids_a_step; i++)
		ids[i] = next();
	if (life->call != BY_AT)
		rising(NIL, ids, life->ids_a_step);
	life->tails[step] = id_of(ids[life->ids_a_step - 1]).random;
	require(!ON_STANDIN || is_from_window(ids[0]));
	if (step == SNAPSHOT)
		checked_ns = MAX(checked_ns, start);
	if (step >= SNAPSHOT)
		life->longest_unchecked_ns = MAX(life->longest_unchecked_ns,
						 start - checked_ns);
	fake->ns = start + life->pause_ns;
}

/* Runs one life of the VM in a child process, and returns its results. */
static const struct life *live(struct life plan)
{
	pid_t child;

	life = map_shared(sizeof(*life));
	*life = plan;
	use_clock(1, READ_NS);
	child = spawn();
	if (!child) {
		for (step = 0; step < STEPS; step++)
			take_step();
		_exit(0);
	}
	require(!reap(child));
	return life;
}

/* Checks that two clones agree before SNAPSHOT, and differ within the hold. */
static void check_clones_part(struct life plan)
{
	const struct life *one = live(plan), *other;

	plan.clone++;
	other = live(plan);
	for (int i = 0; i < STEPS; i++) {
		if (i < SNAPSHOT)
			require(one->tails[i] == other->tails[i]);
		else if ((i - SNAPSHOT + 1) * plan.pause_ns >= HOLD_NS)
			require(one->tails[i] != other->tails[i]);
	}
	/* No new key was taken, so the mask alone made them differ. */
	require(one->checks == 1);
}

TEST(clones_part_within_the_hold)
{
	NEED(ON_STANDIN || !module_loaded(), "the fallback");
	if (ON_STANDIN)
		standin_host->clone_protection = UUID7_CLONE_GENERATION_ID;
	for (int64_t ns = 20 * US; ns < 3 * MS; ns *= 3)
		check_clones_part(
			(struct life){ .pause_ns = ns, .ids_a_step = 1 });
}

TEST(fills_part_too)
{
	NEED(ON_STANDIN || !module_loaded(), "the fallback");
	check_clones_part((struct life){
		.pause_ns = 20 * US, .ids_a_step = BUSY, .call = BY_FILL });
}

TEST(ids_for_a_past_time_part_too)
{
	NEED(!ON_STANDIN, "the fallback");
	for (int ids = 1; ids <= BUSY; ids *= 10)
		check_clones_part((struct life){ .pause_ns = 20 * US,
						 .ids_a_step = ids,
						 .call = BY_AT });
}

TEST(ids_for_a_past_time_get_new_keys)
{
	struct life plan = { .ids_a_step = 1, .call = BY_AT };

	NEED(!ON_STANDIN, "the fallback");
	plan.pause_ns = 30 * MS;
	EXPECT_LE(live(plan)->longest_unchecked_ns, SEC);
	plan.pause_ns = 20 * US;
	for (plan.generator = ZEROS; plan.generator < GENERATORS;
	     plan.generator++)
		EXPECT_LT(live(plan)->longest_unchecked_ns, HOLD_NS);
}

TEST(ids_for_a_past_time_part_on_a_clock_that_stands_still)
{
	uuid7_t *ids = map_shared(2 * sizeof(*ids));

	NEED(!ON_STANDIN, "the fallback");
	life = map_shared(sizeof(*life));
	use_clock(1, 0);
	for (life->clone = 0; life->clone < 2; life->clone++) {
		pid_t child = spawn();

		if (!child) {
			life->checks = 0;
			require(!uuid7_at(1, &ids[life->clone], 1));
			step = SNAPSHOT;
			_exit(uuid7_at(1, &ids[life->clone], 1));
		}
		ASSERT_EQ(0, reap(child));
	}
	EXPECT_NE(0, memcmp(&ids[0], &ids[1], sizeof(*ids)));
}

/* The clock stands still, so that only the wipe can tell the two apart. */
TEST(ids_for_a_past_time_differ_in_a_forked_child)
{
	uuid7_t *ids = map_shared(2 * sizeof(*ids));
	pid_t child;

	NEED(!ON_STANDIN, "the fallback");
	life = map_shared(sizeof(*life));
	use_clock(1, 0);
	require(!uuid7_at(1, ids, 1) && !uuid7_at(1, ids, 1));
	EXPECT_EQ(1, life->checks);
	child = spawn();
	require(!uuid7_at(1, &ids[!child], 1));
	if (!child)
		_exit(0);
	ASSERT_EQ(0, reap(child));
	EXPECT_NE(0, memcmp(&ids[0], &ids[1], sizeof(*ids)));
}

/* A clock that ticks in nanoseconds gives each reading a turn of its own. */
TEST(the_fallbacks_cache_is_exact_for_every_nanosecond)
{
	NEED_FALLBACK();
	life = map_shared(sizeof(*life));
	use_clock(1, 0);
	for (int i = 0; i < 2100 * US; i++) {
		uint64_t ns = EPOCH_NS + ++fake->ns;

		ASSERT_EQ((ns / MS << 20) + (ns % MS << 20) / MS,
			  id_of(next()).turn);
	}
}

static const struct life *live_with(enum generator generator, int64_t pause_ns,
				    int ids_a_step)
{
	return live((struct life){ .generator = generator,
				   .pause_ns = pause_ns,
				   .ids_a_step = ids_a_step });
}

TEST(a_bad_generator_takes_nothing_from_the_cipher)
{
	NEED(ON_STANDIN || !module_loaded(), "the fallback");
	for (enum generator kind = ZEROS; kind < GENERATORS; kind++) {
		const struct life *seen = live_with(kind, 20 * US, 1);

		for (int i = 0; i < STEPS * STEPS; i++)
			require(i / STEPS == i % STEPS ||
				seen->tails[i / STEPS] !=
					seen->tails[i % STEPS]);
	}
}

TEST(with_a_bad_generator_the_module_is_asked_each_hold)
{
	NEED_STANDIN();
	standin_host->clone_protection = UUID7_CLONE_GENERATION_ID;
	for (enum generator kind = ZEROS; kind < GENERATORS; kind++) {
		const struct life *seen = live_with(kind, 20 * US, 1);

		EXPECT_LT(seen->longest_unchecked_ns, HOLD_NS);
		EXPECT_LE(seen->checks, STEPS * 20 * US / HOLD_NS);
	}
}

TEST(a_module_with_no_generation_id_is_not_asked)
{
	NEED_STANDIN();
	standin_host->clone_protection = 0;
	EXPECT_EQ(1, live_with(ZEROS, 20 * US, 1)->checks);
}

TEST(a_key_lasts_a_second)
{
	const struct life *seen;

	NEED(ON_STANDIN || !module_loaded(), "the fallback");
	seen = live_with(SOUND, 30 * MS, 1);
	EXPECT_LE(seen->longest_unchecked_ns, SEC);
	EXPECT_LE(seen->checks, STEPS * 30 * MS / SEC + 1);
}

static void check_key_life(int64_t pause_ns, int ids_a_step, int64_t life_ns)
{
	for (enum generator kind = ZEROS; kind < GENERATORS; kind++) {
		const struct life *seen = live_with(kind, pause_ns, ids_a_step);

		require(seen->longest_unchecked_ns < life_ns);
		require(seen->checks <= STEPS * pause_ns / life_ns * 3 / 2);
	}
}

TEST(with_a_bad_generator_a_busy_fallbacks_key_lasts_a_millisecond)
{
	NEED_FALLBACK();
	check_key_life(60 * US, BUSY, MS);
}

TEST(with_a_bad_generator_a_slow_fallbacks_key_lasts_ten)
{
	NEED_FALLBACK();
	check_key_life(700 * US, 1, 10 * MS);
}

TEST(a_step_back_ends_the_fallbacks_key)
{
	NEED_FALLBACK();
	life = map_shared(sizeof(*life));
	next();
	fake->set_by_ns -= 20 * MS;
	next();
	EXPECT_EQ(2, life->checks);
}

TEST_HARNESS_MAIN
