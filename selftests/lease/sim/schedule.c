// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs one schedule: several lease terms with random faults, and then a time
 * without faults, in which the fleet must settle. In each tick, a machine may
 * suffer a fault, take one step of a renewal and draw IDs. So a fault, or
 * another host's write, can fall between any two steps.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim.h"

#define START_MS     1800000000000ULL
#define FAULTY_TERMS 8
#define CALM_TERMS   15
#define MAX_TICK_MS  100
#define MAX_COPIES   32

static struct machine machines[MAX_NODES + MAX_COPIES];
static unsigned int nr_machines, max_machines, next_node;
static bool use_etcd;

static void load_module(struct machine *machine)
{
	struct uuid7_clock clock = machine_clock(machine);

	uuid7_flake_init(&machine->flake, 1 + below(UINT64_MAX), &clock);
	machine->vm_forks = 0;
}

static void stop_agent(struct machine *machine)
{
	machine->running = false;
	machine->wakes = world.now + below(one_in(4) ? 3 * TERM_MS : 100);
}

/* Sets the clock to the true time, or off it by an hour or by a few terms. */
static void step_clock(struct machine *machine)
{
	const int64_t errors[] = { 0,
				   0,
				   -HOUR_MS,
				   HOUR_MS,
				   -(int64_t)below(4 * TERM_MS),
				   below(4 * TERM_MS) };

	machine->clock_error_ms = errors[below(6)];
	world.events[CLOCK_STEPS]++;
}

static void cut_power(struct machine *machine)
{
	disk_lose_power(&machine->disk);
	machine->booted = world.now;
	step_clock(machine);
	load_module(machine);
	stop_agent(machine);
	world.events[POWER_CUTS]++;
}

static void name_machine(struct machine *machine)
{
	snprintf(machine->self.id, HOLDER_SIZE, "%032tx", machine - machines);
	snprintf(machine->self.host, HOST_SIZE, "host%td", machine - machines);
}

static struct machine *copy_machine(const struct machine *machine)
{
	struct machine *copy = &machines[nr_machines++];

	*copy = *machine;
	copy->agent.store.config = &copy->config;
	copy->disk.calls_to_cut = 0;
	copy->must_stop = !use_etcd;
	return copy;
}

static void notice_fork(struct machine *machine)
{
	uuid7_flake_void(&machine->flake, 1 + below(UINT64_MAX));
	machine->vm_forks++;
	machine->disk.calls_to_cut = 0;
	machine->must_stop = !use_etcd;
}

/* Clones a running VM. The copy may resume later, with the snapshot's clock. */
static void fork_vm(struct machine *machine)
{
	struct machine *copy = copy_machine(machine);
	uint64_t delay = one_in(2) ? below(3 * TERM_MS) : 0;

	copy->paused_until = world.now + delay;
	copy->clock_error_ms -= delay;
	notice_fork(copy);
	if (one_in(2))
		notice_fork(machine);
	world.events[FORKS]++;
}

static void copy_disk(const struct machine *machine)
{
	struct machine *copy = copy_machine(machine);

	name_machine(copy);
	cut_power(copy);
	world.events[COPIED_DISKS]++;
}

/*
 * Causes a reload, a power cut or a copy of the machine. fault() holds these
 * back until an agent with a state file has dealt with a VM fork. They would
 * erase the kernel's record of the fork, which is a documented limit.
 */
static void forgetful_fault(struct machine *machine)
{
	switch (below(5)) {
	case 0:
		if (one_in(2))
			step_clock(machine);
		load_module(machine);
		world.events[RELOADS]++;
		break;
	case 1:
		cut_power(machine);
		break;
	case 2:
		machine->disk.calls_to_cut = 1 + below(12);
		break;
	default:
		if (nr_machines == max_machines)
			break;
		if (!use_etcd && one_in(3))
			copy_disk(machine);
		else
			fork_vm(machine);
	}
}

static void fault(struct machine *machine)
{
	uint64_t until = world.now + below(5 * TERM_MS);

	switch (below(7)) {
	case 0:
		stop_agent(machine);
		world.events[KILLS]++;
		break;
	case 1:
		machine->paused_until = until;
		/* A hypervisor's pause may stop the clock too. */
		if (one_in(2))
			machine->clock_error_ms -= until - world.now;
		world.events[PAUSES]++;
		break;
	case 2:
		step_clock(machine);
		break;
	case 3:
		machine->cut_off_until = until;
		machine->disk.full_until = until;
		world.events[use_etcd ? PARTITIONS : FULL_DISKS]++;
		break;
	default:
		if (!machine->must_stop)
			forgetful_fault(machine);
	}
}

/*
 * Does what a stopped agent's message asks of the operator: gives the machine a
 * node of its own, and runs the agent with --init --force --once.
 */
static void initialise(struct machine *machine)
{
	enum outcome outcome;
	uint64_t wait_ms;

	machine->disk.calls_to_cut = 0;
	machine->disk.full_until = 0;
	machine->config.node = next_node++;
	machine->config.init = true;
	machine->config.force = true;
	outcome = agent_start(&machine->agent, &machine->config,
			      &machine->self);
	for (int i = 0; i < 6 && outcome == DONE && !machine->agent.ready; i++)
		outcome = agent_step(&machine->agent, &wait_ms);
	if (!machine->agent.ready)
		found(STOPPAGE);
	machine->config.init = false;
	machine->config.force = false;
	machine->must_stop = false;
	stop_agent(machine);
}

/*
 * Handles an agent that has stopped, which is a finding unless it had to. The
 * machine may lose power before the operator comes.
 */
static void stopped(struct machine *machine)
{
	if (!machine->must_stop) {
		found(STOPPAGE);
		stop_agent(machine);
	} else if (world.faulty && one_in(2)) {
		cut_power(machine);
	} else {
		initialise(machine);
		world.events[OPERATOR_ACTS]++;
	}
}

static void step_agent(struct machine *machine)
{
	uint64_t wait_ms = 0;
	enum outcome outcome;

	if (setjmp(world.power_cut)) {
		cut_power(machine);
		world.events[CUTS_IN_WRITE]++;
		return;
	}
	outcome = machine->running ?
			  agent_step(&machine->agent, &wait_ms) :
			  agent_start(&machine->agent, &machine->config,
				      &machine->self);
	machine->running = true;
	machine->wakes = world.now + wait_ms;
	if (outcome == STOPPED)
		stopped(machine);
}

static void tick(unsigned int fault_odds)
{
	world.now += 1 + below(MAX_TICK_MS);
	server_tick();
	for (unsigned int i = 0; i < nr_machines; i++) {
		struct machine *machine = &machines[i];

		world.current = machine;
		if (world.faulty && world.now >= machine->paused_until &&
		    one_in(fault_odds))
			fault(machine);
		if (world.now < machine->paused_until)
			continue;
		if (world.now >= machine->wakes && !(world.faulty && one_in(8)))
			step_agent(machine);
		machine_draw(machine);
	}
}

/*
 * Tells whether as many hosts as possible are renewing, each on its own node.
 */
static bool is_settled(unsigned int nodes)
{
	bool held[MAX_NODES] = {};
	unsigned int holders = 0;

	for (unsigned int i = 0; i < nr_machines; i++) {
		struct uuid7_clock clock = machine_clock(&machines[i]);
		const struct machine *machine = &machines[i];
		struct uuid7_unit unit;

		if (!machine->running || machine->agent.backoff_ms ||
		    uuid7_flake_unit(&machine->flake, &clock, &unit))
			continue;
		if (held[machine->flake.grant.node] || machine->must_stop)
			return false;
		held[machine->flake.grant.node] = true;
		holders++;
	}
	return holders == uuid7_min(nodes, nr_machines);
}

/*
 * Ends the faults, and runs until the fleet has been settled for a whole term.
 */
static void calm_down(unsigned int nodes)
{
	uint64_t end = world.now + CALM_TERMS * TERM_MS, since = world.now;

	world.faulty = false;
	for (unsigned int i = 0; i < nr_machines; i++) {
		machines[i].clock_error_ms = 0;
		machines[i].paused_until = 0;
		machines[i].disk.full_until = 0;
		machines[i].disk.calls_to_cut = 0;
	}
	while (world.now < since + TERM_MS) {
		tick(0);
		if (is_settled(nodes))
			continue;
		since = world.now;
		if (since > end) {
			found(STUCK);
			return;
		}
	}
}

static void set(struct config *config, enum setting setting, const char *value)
{
	if (config_set(config, setting, value))
		errx(EXIT_FAILURE, "bad setting %s", value);
}

/*
 * Adds a machine. Its layout has only two IDs in each 50 ms, so that a few
 * draws use up all that is granted.
 */
static void add_machine(unsigned int node_bits)
{
	struct machine *machine = &machines[nr_machines++];
	struct config *config = &machine->config;
	char layout[96];

	*machine = (struct machine){ .booted = world.now };
	snprintf(layout, sizeof(layout),
		 "time=40,node=%u,sequence=1,unit=50,epoch=2020-01-01",
		 node_bits);
	set(config, SET_LAYOUT, layout);
	set(config, SET_TERM, "1s");
	if (use_etcd) {
		set(config, SET_ETCD, "http://simulated");
		set(config, SET_MAX_SKEW, "10s");
	} else {
		set(config, SET_STATE, "/simulated/state");
	}
	/* An operator may give two hosts of a fleet the same node, too. */
	if (!use_etcd || (node_bits == 0 && one_in(2)))
		set(config, SET_NODE, "0");
	if (config_finish(config))
		errx(EXIT_FAILURE, "%s", config_finish(config));
	name_machine(machine);
	load_module(machine);
	world.current = machine;
	if (!use_etcd)
		initialise(machine);
}

unsigned int run_schedule(uint64_t seed, bool etcd, unsigned int hosts)
{
	unsigned int node_bits, fault_odds;

	world.random = seed * 0xd1342543de82ef95;
	world.now = START_MS + below(TERM_MS);
	world.findings = 0;
	world.faulty = true;
	use_etcd = etcd;
	node_bits = etcd && hosts < MAX_NODES ? below(3) : 10;
	fault_odds = 10 << below(4);
	nr_machines = 0;
	next_node = 0;
	max_machines = hosts + (hosts < MAX_NODES ? 2 : MAX_COPIES);
	checker_reset(hosts);
	server_reset();

	while (nr_machines < hosts)
		add_machine(node_bits);
	while (world.now < START_MS + FAULTY_TERMS * TERM_MS)
		tick(fault_odds);
	calm_down(1U << node_bits);
	checker_finish();
	return world.findings;
}
