// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * uuid7-lease: the command line and the main loop. agent.h explains what the
 * agent does.
 *
 * The agent runs in the foreground. When it exits, the kernel keeps its grant,
 * so IDs go on if the agent is restarted within the term.
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "../common/flags.h"
#include "../common/times.h"
#include "agent.h"
#include "host.h"

/* After either of these exit statuses, starting the agent again cannot help. */
#define EXIT_USAGE    2
#define EXIT_OPERATOR 3

/*
 * Each setting is also a long option, whose number is its enum setting. These are
 * the other options, which a configuration file cannot hold.
 */
enum {
	OPT_CONFIG = SETTINGS,
	OPT_INIT,
	OPT_FORCE,
	OPT_NOT_BEFORE,
	OPT_ONCE,
};

static const struct option own_options[] = {
	{ "config", required_argument, NULL, OPT_CONFIG },
	{ "init", no_argument, NULL, OPT_INIT },
	{ "force", no_argument, NULL, OPT_FORCE },
	{ "not-before", required_argument, NULL, OPT_NOT_BEFORE },
	{ "once", no_argument, NULL, OPT_ONCE },
	{ "version", no_argument, NULL, 'V' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static const char help[] =
	"Usage: uuid7-lease --layout LAYOUT --node N --state FILE [--init]\n"
	"       uuid7-lease --layout LAYOUT --etcd URL[,URL...] [--node N]\n"
	"\n"
	"Keep /dev/snowflake supplied with grants that never overlap.\n"
	"\n"
	"Settings, which the configuration file takes as \"name = value\":\n"
	"  --layout LAYOUT      twitter, discord, instagram, sonyflake, sonyflake2, or\n"
	"                       time=41,node=10,sequence=12,epoch=2020-01-01\n"
	"  --node N             this host's node; with etcd, a free one by default\n"
	"  --state FILE         keep the record in a file\n"
	"  --etcd URL[,URL...]  keep the record in etcd\n"
	"  --prefix PREFIX      the fleet's keys start with this (/uuid7/)\n"
	"  --cacert FILE        trust this authority, not the system's\n"
	"  --cert FILE          the client certificate, in PEM\n"
	"  --key FILE           its private key\n"
	"  --term DURATION      how far ahead a grant reaches (1m)\n"
	"  --timeout DURATION   for one request to etcd (3s)\n"
	"  --max-skew DURATION  distrust a clock this far off (etcd: 5m, file: 365d)\n"
	"  --identity NAME      stands for the machine id\n"
	"\n"
	"Options:\n"
	"  --config FILE        read this in place of " CONFIG_PATH "\n"
	"  --init               create the state file\n"
	"  --force              allow another layout or node; with --init, replace a\n"
	"                       damaged, foreign or forked state file\n"
	"  --not-before TIME    start no grant before TIME, as after a restore\n"
	"  --once               exit once the host has a grant, or at the first failure\n"
	"  -h, --help           show this text\n"
	"  -V, --version        show the version\n"
	"\n"
	"Exit status: 0 done, 1 failed, 2 bad usage, 3 an operator must act.\n";

static _Noreturn void print_and_exit(const char *text)
{
	if (fputs(text, stdout) == EOF || fflush(stdout))
		err(EXIT_USAGE, "standard output");
	exit(EXIT_SUCCESS);
}

static const char *set_not_before(struct config *config, const char *text)
{
	struct timespec now, time;
	const char *error;

	clock_gettime(CLOCK_REALTIME, &now);
	error = parse_time(text, &now, &time);
	if (error)
		return error;
	/* A time read in the wrong zone could let hours of IDs be reissued. */
	if (time_lacks_offset(text))
		return "end the time with Z or an offset such as +01:00";
	if (time.tv_sec <= 0)
		return "the time must be after 1970";
	config->not_before_ms = time_to_ms(time);
	return NULL;
}

/*
 * Reads the configuration file at @path. If @path is NULL, reads the default
 * file, which need not exist.
 */
static void read_file(struct config *config, const char *path)
{
	static char text[CONFIG_MAX_SIZE + 1];
	const char *name = path ? path : CONFIG_PATH;
	FILE *file = fopen(name, "re");
	char why[WHY_SIZE];
	size_t size;

	if (!file && !path && errno == ENOENT)
		return;
	if (!file)
		err(EXIT_USAGE, "%s", name);
	size = fread(text, 1, sizeof(text), file);
	if (ferror(file))
		err(EXIT_USAGE, "%s", name);
	fclose(file);
	if (size > CONFIG_MAX_SIZE)
		errx(EXIT_USAGE, "%s: larger than 64 KiB", name);
	if (!config_parse(config, text, size, why))
		errx(EXIT_USAGE, "%s: %s", name, why);
}

/* Applies one option. Returns NULL, or what is wrong with its argument. */
static const char *take_option(struct config *config, int option,
			       const char **path)
{
	switch (option) {
	case OPT_CONFIG:
		*path = optarg;
		return NULL;
	case OPT_INIT:
		config->init = true;
		return NULL;
	case OPT_FORCE:
		config->force = true;
		return NULL;
	case OPT_NOT_BEFORE:
		return set_not_before(config, optarg);
	case OPT_ONCE:
		config->once = true;
		return NULL;
	case 'V':
		print_and_exit("uuid7-lease " UUID7_VERSION "\n");
	case 'h':
		print_and_exit(help);
	case '?':
		errx(EXIT_USAGE, "see uuid7-lease --help");
	default:
		return config_set(config, option, optarg);
	}
}

/* Reads the command line and the file. Exits after --help or a mistake. */
static void config_from_arguments(struct config *config, int argc, char **argv)
{
	struct option
		options[SETTINGS + sizeof(own_options) / sizeof(*own_options)];
	const char *path = NULL, *error;
	int option, index = 0;

	for (int i = 0; i < SETTINGS; i++)
		options[i] = (struct option){ setting_names[i],
					      required_argument, NULL, i };
	memcpy(options + SETTINGS, own_options, sizeof(own_options));

	while ((option = next_flag(argc, argv, "hV", options, &index)) != -1) {
		error = take_option(config, option, &path);
		if (error)
			errx(EXIT_USAGE, "--%s %s: %s", options[index].name,
			     optarg, error);
	}
	if (optind < argc)
		errx(EXIT_USAGE,
		     "unexpected argument %s; see uuid7-lease --help",
		     argv[optind]);
	read_file(config, path);
	error = config_finish(config);
	if (error)
		errx(EXIT_USAGE, "%s", error);
}

static int exit_status(enum outcome outcome)
{
	return outcome == STOPPED ? EXIT_OPERATOR : EXIT_FAILURE;
}

/* Handles SIGINT or SIGTERM, and returns the exit status. */
static int shut_down(struct agent *agent)
{
	uint64_t wait_ms;

	sd_notify(0, "STOPPING=1");
	/*
	 * Take one last step, which marks the state file if the VM has just
	 * forked. After a reboot, the kernel would no longer know of the fork.
	 */
	if (agent->ops == &file_ops && agent_step(agent, &wait_ms) == STOPPED)
		return EXIT_OPERATOR;
	return EXIT_SUCCESS;
}

/*
 * Steps the agent until it must exit, and returns the exit status. The signals
 * in @stop are blocked, and are taken only between renewals.
 */
static int run(struct agent *agent, bool once, const sigset_t *stop)
{
	for (bool announced = false;;) {
		struct timespec wait;
		uint64_t wait_ms;
		enum outcome outcome = agent_step(agent, &wait_ms);

		if (outcome == STOPPED || (outcome == FAILED && once))
			return exit_status(outcome);
		/*
		 * A reload of the module can change the device's number, and
		 * systemd looks that up for DeviceAllow= only as it starts the
		 * service. Exit, so that systemd starts us again.
		 */
		if (agent->device_denied)
			return EXIT_FAILURE;
		if (agent->ready && !announced) {
			sd_notify(0, "READY=1");
			announced = true;
			if (once)
				return EXIT_SUCCESS;
		}
		/* Do not stop in mid-renewal: that would waste a saved range. */
		if (agent->phase != PHASE_LOAD)
			continue;
		wait = time_from_ms(wait_ms);
		if (sigtimedwait(stop, NULL, &wait) > 0)
			return once ? EXIT_FAILURE : shut_down(agent);
	}
}

int main(int argc, char **argv)
{
	static struct config config;
	static struct agent agent;
	enum outcome outcome;
	struct holder self;
	sigset_t stop;

	config_from_arguments(&config, argc, argv);
	if (sodium_init() < 0)
		errx(EXIT_FAILURE, "libsodium cannot be set up");
	if (!host_identify(config.identity, &self))
		errx(EXIT_OPERATOR,
		     "/etc/machine-id holds no id; run systemd-machine-id-setup, or give --identity a name that no other host has");

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&stop);
	sigaddset(&stop, SIGINT);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, NULL);

	outcome = agent_start(&agent, &config, &self);
	if (outcome != DONE)
		return exit_status(outcome);
	return run(&agent, config.once, &stop);
}
