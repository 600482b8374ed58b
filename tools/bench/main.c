// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * uuid7-bench: times the ways to get an ID, and checks their order. This file
 * reads the options and chooses what to run.
 *
 * A path (path.h) is one way to get IDs, and a case (case.h) is a path with a
 * format, a batch size, workers and a pause. measure.c runs each case through
 * several phases (phase.c), each in a fresh group of workers (group.c).
 * report.c or overview.c prints the results, and compare.c compares saved ones.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/flags.h"
#include "../common/number.h"
#include "../common/times.h"
#include "report.h"

#define DURATION_DEFAULT_MS  40
#define DURATION_OVERVIEW_MS 100
#define DURATION_MAX_MS	     60000

/* The value of an option that varies a case is its enum case_key. */
enum {
	OPT_ROUNDS = KEY_COUNT,
	OPT_DURATION,
	OPT_RATE_ONLY,
	OPT_LABEL,
	OPT_ALL,
	/* Only the options from here on go with --compare. */
	OPT_JSON,
	OPT_COMPARE,
	OPT_MAX_SLOWDOWN,
};

static const struct option options[] = {
	{ "path", required_argument, NULL, KEY_PATH },
	{ "format", required_argument, NULL, KEY_FORMAT },
	{ "batch", required_argument, NULL, KEY_BATCH },
	{ "threads", required_argument, NULL, KEY_THREADS },
	{ "processes", required_argument, NULL, KEY_PROCESSES },
	{ "neighbour", required_argument, NULL, KEY_NEIGHBOUR },
	{ "pause", required_argument, NULL, KEY_PAUSE },
	{ "sleep", required_argument, NULL, KEY_SLEEP },
	{ "rounds", required_argument, NULL, OPT_ROUNDS },
	{ "duration", required_argument, NULL, OPT_DURATION },
	{ "rate-only", no_argument, NULL, OPT_RATE_ONLY },
	{ "label", required_argument, NULL, OPT_LABEL },
	{ "all", no_argument, NULL, OPT_ALL },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "compare", no_argument, NULL, OPT_COMPARE },
	{ "max-slowdown", required_argument, NULL, OPT_MAX_SLOWDOWN },
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const char usage[] =
	"Usage: uuid7-bench [OPTION]... [PATH[,KEY=VALUE]...]...\n"
	"       uuid7-bench [--json] [--max-slowdown PERCENT] --compare OLD.json NEW.json\n"
	"Time the ways to get an ID on this machine, and check their order.\n"
	"With no case named, show an overview: one call, a batch and a stream, with the\n"
	"module and without it, beside libuuid.\n"
	"\n"
	"  --all             run every path and format, and several batch sizes, numbers\n"
	"                    of workers and pauses; so does --json with no case named\n"
	"\n"
	"Every combination of these comma-separated lists is a case:\n"
	"  --path LIST       see below (default: all)\n"
	"  --format LIST     raw text hex ulid, and for Snowflakes u64 decimal\n"
	"  --batch LIST      IDs a call, 1 to 65536 (default 4096)\n"
	"  --threads LIST    threads in each process (default 1)\n"
	"  --processes LIST  processes (default 1)\n"
	"  --neighbour LIST  IDs a second that one more process asks for (default 0)\n"
	"  --pause LIST      other work between calls, such as 0,200ns,10us; each call\n"
	"                    is then timed alone (default: a tight loop)\n"
	"  --sleep LIST      as --pause, but asleep, as a server between requests\n"
	"An argument is one more case, with those names as its keys.\n"
	"\n"
	"  --rounds N        rounds to take the median of (default 5)\n"
	"  --duration TIME   length of a round (default 40ms; 100ms in the overview)\n"
	"  --rate-only       leave out latency, system calls, memory and hand-offs\n"
	"  --label WORD      native, emulated or modelled (default: detected)\n"
	"  --json            print JSON in place of the table\n"
	"  --compare         compare two runs that were saved with --json; exit with 1\n"
	"                    if a case has lost its back end, its windows or its order\n"
	"  --max-slowdown PERCENT\n"
	"                    with --compare, also if a case is slower by more than this\n"
	"  -h, --help        show this text\n"
	"  -V, --version     show the version\n"
	"\n"
	"Examples:\n"
	"  uuid7-bench --path stream\n"
	"  uuid7-bench --path fill --batch 1,64,4096 --threads 1,2 --json\n"
	"  uuid7-bench next,processes=2 ioctl,format=ulid proc\n"
	"  uuid7-bench --path next --processes 1,2 --pause 1us,10us\n"
	"\n"
	"Paths:\n";

struct request {
	const char *lists[KEY_COUNT];
	bool listed;
	bool all;
	bool json;
	bool compare;
	double max_slowdown; /* negative unless given */
	bool measures; /* an option was given that only a measurement takes */
};

/* Exits with @status, or with 2 if the output could not be written. */
static void exit_flushed(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(2, "cannot write the output");
	exit(status);
}

static void print_help(void)
{
	fputs(usage, stdout);
	for (size_t i = 0; path_at(i); i++)
		printf("  %-17s %s\n", path_at(i)->name, path_at(i)->summary);
}

static unsigned int duration_or_exit(const char *text)
{
	int64_t ms;
	const char *wrong = parse_duration(text, &ms);

	if (wrong)
		errx(2, "duration '%s': %s", text, wrong);
	if (ms < 1 || ms > DURATION_MAX_MS)
		errx(2, "duration '%s': must be from 1ms to 60s", text);
	return ms;
}

static double percent_or_exit(const char *text)
{
	const char *rest = text;
	uint64_t whole;

	if (scan_u64(&rest, &whole)) {
		double fraction = scan_fraction(&rest, ".");

		rest += strspn(rest, " ");
		if (!*rest || !strcmp(rest, "%"))
			return whole + fraction / BILLION;
	}
	errx(2, "max-slowdown '%s': must be a percentage, such as 10 or 2.5",
	     text);
}

static const char *label_or_exit(const char *text)
{
	static const char *const labels[] = { "native", "emulated", "modelled",
					      NULL };

	for (size_t i = 0; labels[i]; i++) {
		if (!strcasecmp(text, labels[i]))
			return labels[i];
	}
	errx(2, "label '%s': must be native, emulated or modelled", text);
}

static void take_option(int option, struct request *request,
			struct settings *settings)
{
	request->measures |= option < OPT_JSON;
	switch (option) {
	case KEY_PATH ... KEY_COUNT - 1:
		if (request->lists[option])
			errx(2,
			     "--%s is given twice; separate values by commas",
			     options[option].name);
		request->lists[option] = optarg;
		request->listed = true;
		break;
	case OPT_ROUNDS:
		settings->rounds = count_or_exit("rounds", optarg, 1,
						 ROUNDS_MAX);
		break;
	case OPT_DURATION:
		settings->duration_ms = duration_or_exit(optarg);
		break;
	case OPT_RATE_ONLY:
		settings->rate_only = true;
		break;
	case OPT_LABEL:
		settings->label = label_or_exit(optarg);
		break;
	case OPT_ALL:
		request->all = true;
		break;
	case OPT_MAX_SLOWDOWN:
		request->max_slowdown = percent_or_exit(optarg);
		break;
	case OPT_JSON:
		request->json = true;
		break;
	case OPT_COMPARE:
		request->compare = true;
		break;
	case 'V':
		puts("uuid7-bench " UUID7_VERSION);
		exit_flushed(0);
		break;
	case 'h':
		print_help();
		exit_flushed(0);
		break;
	default:
		errx(2, "try --help");
	}
}

/* Says what went wrong, if anything, and returns the exit status. */
static int exit_status(const struct report *report)
{
	bool disorder = false, failed = false, measured = false;

	for (size_t i = 0; i < report->count; i++) {
		const struct result *result = &report->results[i];
		const char *name = result->c->path->name;

		if (result->error && !result->skipped) {
			warnx("%s: %s", name, result_strerror(result));
			failed = true;
		} else if (!result_in_order(result)) {
			warnx("%s: out of order: %llu IDs, and %llu hand-offs",
			      name, (unsigned long long)result->disorder,
			      (unsigned long long)result->inversions);
			disorder = true;
		}
		measured |= !result->skipped;
	}
	if (!measured)
		warnx("nothing ran: %s", result_strerror(report->results));
	if (disorder)
		return 1;
	return failed || !measured ? 2 : 0;
}

/* Measures the cases in @list, or the overview's if there are none. */
static int measure_and_print(struct case_list *list, struct report *report,
			     bool json)
{
	struct settings *settings = &report->settings;
	bool overview = !list->count;

	if (overview)
		overview_add_cases(list);
	if (!settings->duration_ms)
		settings->duration_ms = overview ? DURATION_OVERVIEW_MS :
						   DURATION_DEFAULT_MS;
	report->count = list->count;
	report->results = calloc(list->count, sizeof(*report->results));
	if (!report->results)
		err(2, "cannot allocate the results");
	measure(list, settings, report->results);
	if (overview)
		overview_print(report);
	else if (json)
		report_json(report);
	else
		report_table(report);
	fflush(stdout);
	return exit_status(report);
}

int main(int argc, char **argv)
{
	static struct case_list list;
	static struct report report = { .settings.rounds = 5 };
	struct request request = { .max_slowdown = -1 };
	int option;

	/* If our parent left SIGCHLD ignored, wait() would miss a worker's death. */
	signal(SIGCHLD, SIG_DFL);
	host_describe(&report.host);
	report.settings.label = report.host.emulated ? "emulated" : "native";
	while ((option = next_flag(argc, argv, "hV", options, NULL)) != -1)
		take_option(option, &request, &report.settings);
	if (request.compare) {
		if (request.measures || argc - optind != 2)
			errx(2,
			     "--compare takes two files, and only --json and --max-slowdown");
		exit_flushed(compare_runs(argv[optind], argv[optind + 1],
					  request.json, request.max_slowdown));
	}
	if (request.max_slowdown >= 0)
		errx(2, "--max-slowdown needs --compare");
	if (request.listed)
		cases_add_product(&list, request.lists);
	while (optind < argc)
		cases_add_text(&list, argv[optind++]);
	if (request.all || (request.json && !list.count))
		cases_add_sweep(&list, report.host.cpus);
	exit_flushed(measure_and_print(&list, &report, request.json));
}
