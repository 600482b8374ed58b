// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* uuid7-bench: times the ways to get an ID, and checks their order. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/flags.h"
#include "../common/times.h"
#include "report.h"

#define DURATION_MAX_MS 60000

/* The options that vary a case have its key as their value. */
enum {
	OPT_ROUNDS = KEY_COUNT,
	OPT_DURATION,
	OPT_RATE_ONLY,
	OPT_LABEL,
	OPT_JSON,
	OPT_COMPARE,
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
	{ "json", no_argument, NULL, OPT_JSON },
	{ "compare", no_argument, NULL, OPT_COMPARE },
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const char usage[] =
	"Usage: uuid7-bench [OPTION]... [PATH[,KEY=VALUE]...]...\n"
	"       uuid7-bench [--json] --compare OLD.json NEW.json\n"
	"Time the ways to get an ID on this machine, and check their order.\n"
	"With no case named, run every path and format, batch sizes from 1 to 65536,\n"
	"threads and processes up to the number of CPUs, and pauses up to 100us.\n"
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
	"  --duration TIME   length of a round (default 40ms)\n"
	"  --rate-only       leave out latency, system calls, memory and hand-offs\n"
	"  --label WORD      native, emulated or modelled (default: detected)\n"
	"  --json            print JSON in place of the table\n"
	"  --compare         compare two runs that were saved with --json\n"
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
	bool json;
	bool compare;
	bool measures; /* an option was given that only a measurement takes */
};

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

/* Says what went wrong, and returns the exit status. */
static int judge(const struct report *report)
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

int main(int argc, char **argv)
{
	static struct case_list list;
	static struct report report = {
		.settings = { .rounds = 5, .duration_ms = 40 },
	};
	struct request request = {};
	int option;

	/* Ignored, it would hide a worker's death from wait(). */
	signal(SIGCHLD, SIG_DFL);
	host_describe(&report.host);
	report.settings.label = report.host.emulated ? "emulated" : "native";
	while ((option = next_flag(argc, argv, "hV", options, NULL)) != -1)
		take_option(option, &request, &report.settings);
	if (request.compare) {
		if (request.measures || argc - optind != 2)
			errx(2, "--compare takes two files, and only --json");
		compare_runs(argv[optind], argv[optind + 1], request.json);
		exit_flushed(0);
	}
	if (request.listed)
		cases_add_product(&list, request.lists);
	while (optind < argc)
		cases_add_text(&list, argv[optind++]);
	if (!list.count)
		cases_add_sweep(&list, report.host.cpus);

	report.count = list.count;
	report.results = calloc(list.count, sizeof(*report.results));
	if (!report.results)
		err(2, "cannot allocate the results");
	measure(&list, &report.settings, report.results);
	if (request.json)
		report_json(&report);
	else
		report_table(&report);
	fflush(stdout);
	exit_flushed(judge(&report));
}
