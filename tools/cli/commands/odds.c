// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * "uuid7 odds" solves the birthday problem for a type of ID.
 *
 * IDs that hold a time can collide only if they share it. So each unit of time,
 * such as a millisecond, is a separate draw from the same number of possible
 * IDs.
 *
 * A NanoID can have 2^8192 values, which is why the numbers are long doubles. We
 * do without libm, because loading it would slow the start of every command.
 */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../common/number.h"
#include "../../common/times.h"
#include "../formats/uuid.h"
#include "../jsonout.h"
#include "../output.h"
#include "../settings.h"
#include "commands.h"

/* Up to this count the chance is computed exactly, and above it is approximated. */
#define EXACT_COUNT 100000
#define MAX_COUNT   1e300L
#define NUMBER_SIZE 32

/* The IDs that a type can produce. */
struct space {
	/* How many equally likely IDs there are, in each unit of time if any. */
	long double size;
	/* That unit, or 0 if the type holds no time. */
	int64_t unit_ms;
	const char *note;
};

static long double power(unsigned int base, size_t exponent)
{
	long double result = 1;

	while (exponent--)
		result *= base;
	return result;
}

static struct space space_of(const struct args *args,
			     const struct id_type *type)
{
	const struct kind *kind = id_kinds[type->kind];

	if (type->kind == ID_NANOID)
		return (struct space){ .size = power(type->nanoid.count,
						     type->nanoid.length) };
	if (kind->stamp)
		return (struct space){ .size = power(2, kind->random_bits),
				       .unit_ms = kind->unit_ms };
	if (id_is_v7(type))
		return (struct space){
			power(2, 72), 1,
			"This is between hosts. On one host, the module never repeats an ID."
		};
	if (id_has_ticks(type))
		return (struct space){ .size = power(2, 60) * UUID_TICKS_PER_MS,
				       .unit_ms = 1 };
	if (type->version == 4)
		return (struct space){ .size = power(2, 122) };
	if (id_is_named(type))
		return (struct space){
			power(2, 122), 0,
			"This is for different names that nobody chose to collide."
		};
	die("--type %s: chance plays no part in this type",
	    quote_string(args->option[OPT_TYPE] ?: "snowflake"));
}

/*
 * Returns 1 - e^-x, and stays accurate when that is tiny. For a small enough x
 * the result is x itself. And if y is the result for x, the one for 2x is y * (2
 * - y).
 */
static long double one_minus_exp(long double x)
{
	int halvings = 0;

	if (x > 100)
		return 1;
	for (; x > LDBL_EPSILON; x /= 2)
		halvings++;
	while (halvings--)
		x *= 2 - x;
	return x;
}

/* The chance of a collision among @count IDs, spread over @units of @size IDs each. */
static long double chance_of(long double count, long double size,
			     long double units)
{
	long double chance = 0;

	if (count > size * units)
		return 1;
	if (count > EXACT_COUNT || units > 1)
		return one_minus_exp(count / size * (count - 1) / units / 2);
	for (int i = 1; i < count; i++)
		chance += (1 - chance) * i / size;
	return chance;
}

/* The lowest count whose chance is at least a half, found by bisection. */
static long double even_count(long double size, long double units)
{
	long double high = 2, step;

	while (chance_of(high, size, units) < 0.5L)
		high *= 2;
	for (step = high / 4; step >= 1 && step > high * DBL_EPSILON; step /= 2)
		if (chance_of(high - step, size, units) >= 0.5L)
			high -= step;
	return high;
}

/*
 * Format @value to @digits significant digits, in a way that --count reads, as
 * in 2.7e18.
 */
static const char *format_real(char text[NUMBER_SIZE], long double value,
			       int digits)
{
	char *plus;

	if (value >= 100 && value < 1e6)
		digits = 0;
	snprintf(text, NUMBER_SIZE, digits ? "%.*Lg" : "%.*Lf", digits, value);
	plus = strchr(text, '+');
	if (plus)
		snprintf(plus, text + NUMBER_SIZE - plus, "%ld",
			 strtol(plus, NULL, 10));
	return text;
}

/* Parse --count, which here may exceed 64 bits. */
static long double count_of(const struct args *args)
{
	long double large;
	const char *text = args->option[OPT_COUNT], *error;
	uint64_t count;
	char *end;

	error = parse_count(text, &count);
	if (!error)
		return count;
	large = strtold(text, &end);
	option_check(args, OPT_COUNT,
		     !*end && large > UINT64_MAX ? NULL : error);
	option_check(args, OPT_COUNT,
		     large > MAX_COUNT ? "must be at most 1e300" : NULL);
	return large;
}

static void print_text(const struct args *args, const struct space *space,
		       long double units)
{
	long double even = even_count(space->size, units);
	char number[NUMBER_SIZE], period[DURATION_TEXT_SIZE], within[64] = "";

	if (space->unit_ms)
		snprintf(within, sizeof(within), " made %s %s",
			 units > 1 ? "evenly over" : "within",
			 format_duration(period, units * space->unit_ms));
	if (args->option[OPT_COUNT]) {
		long double count = count_of(args),
			    chance = chance_of(count, space->size, units);

		out_printf("chance of a collision among %s IDs%s: ",
			   format_real(number, count, 15), within);
		out_printf("%s", format_real(number, chance, 3));
		if (chance >= 0.001L)
			out_printf(" (%.1Lf%%)", 100 * chance);
		else if (chance > 0)
			out_printf(" (1 in %s)",
				   format_real(number, 1 / chance, 3));
		out_printf("\n");
	}
	out_printf("the chance reaches 50%% at %s IDs%s\n",
		   format_real(number, even, 2), within);
	if (space->note)
		out_printf("%s\n", space->note);
}

static void print_json(const struct args *args, const struct space *space,
		       long double units)
{
	char number[NUMBER_SIZE];
	json_object *fields = json_object_new_object();

	if (args->option[OPT_COUNT]) {
		long double count = count_of(args);

		json_add_text(fields, "count", format_real(number, count, 15));
		json_add_real(fields, "chance",
			      chance_of(count, space->size, units));
	}
	json_add_text(fields, "count_at_50_percent",
		      format_real(number, even_count(space->size, units), 12));
	if (space->unit_ms)
		json_add(fields, "over_ms",
			 json_object_new_int64(units * space->unit_ms));
	json_print(fields);
}

static int run(const struct args *args)
{
	long double units = 1;
	struct space space = space_of(args, settings_type(args, OPT_TYPE));
	int64_t over_ms = settings_duration_ms(args, OPT_OVER, 0);

	option_only_for(args, OPT_OVER, space.unit_ms,
			"types that hold a time");
	if (space.size > LDBL_MAX)
		option_check(args, OPT_LENGTH,
			     "too many IDs for this machine's arithmetic");
	if (over_ms > space.unit_ms)
		units = (long double)over_ms / space.unit_ms;

	if (args->option[OPT_JSON])
		print_json(args, &space, units);
	else
		print_text(args, &space, units);
	return EXIT_SUCCESS;
}

const struct command odds_command = {
	.name = "odds",
	.synopsis = "uuid7 odds [-t TYPE] [--count COUNT] [--over DURATION]",
	.summary = "Give the chance that two IDs collide",
	.details = "It also gives the count at which that chance reaches 50%. IDs that hold a time\n"
		   "are all taken to have the same one, unless --over spreads them.\n\n"
		   "Types: v1 v3 v4 v5 v6 v7 v8 ulid typeid ksuid nanoid.\n",
	.examples = "  uuid7 odds -t v4\n"
		    "  uuid7 odds -t nanoid --length 12 --count 1G\n"
		    "  uuid7 odds -t v7 --count 1T --over 365d\n",
	.options = {
		{ .id = OPT_TYPE },
		{ .id = OPT_COUNT },
		{ .id = OPT_OVER },
		{ .id = OPT_ALPHABET },
		{ .id = OPT_LENGTH },
		{ .id = OPT_JSON },
	},
	.run = run,
};
