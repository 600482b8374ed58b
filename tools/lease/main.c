// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * uuid7-lease: the main loop. The agent runs in the foreground. When it exits,
 * the kernel keeps its grant, so IDs go on if the agent is restarted within the
 * term.
 */
#include <err.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "../common/times.h"
#include "agent.h"
#include "exit.h"
#include "host.h"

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
