// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The store that keeps the record in a state file, for a host that has a node
 * of its own. A lock keeps out a second agent, so nobody can move the record
 * between a load and a save.
 *
 * The file can be trusted only as long as it is the only copy. So the agent
 * stops if the file is missing, is damaged, was written on another machine, or
 * was copied by a VM fork.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/layout.h"
#include "host.h"
#include "store.h"

static enum outcome report_missing(struct store *store)
{
	return explain(
		store, STOPPED,
		"%s does not exist; if this node is new, run uuid7-lease --init --once; if its record is lost, add --not-before with a time past its last grant",
		store->config->state);
}

/*
 * Takes the lock that keeps out a second agent. The lock is on a separate file,
 * because each save replaces the state file, and a lock on that would be lost.
 */
static enum outcome file_open(struct store *store)
{
	const char *path = store->config->state;
	char real[PATH_MAX], lock[PATH_MAX + sizeof(".lock")];
	int fd, err;

	if (store->init) {
		snprintf(real, sizeof(real), "%s", path);
		mkdir(dirname(real), 0755);
	}
	snprintf(lock, sizeof(lock), "%s.lock",
		 realpath(path, real) ? real : path);
	fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 && errno == ENOENT && !store->init)
		return report_missing(store);
	if (fd < 0)
		return explain(store, FAILED, "cannot open %s: %s", lock,
			       strerror(errno));
	/* The descriptor stays open, and the lock held, until the exit. */
	if (!flock(fd, LOCK_EX | LOCK_NB))
		return DONE;
	err = errno;
	close(fd);
	return explain(
		store, FAILED, "cannot lock %s: %s", lock,
		err == EWOULDBLOCK ?
			"another uuid7-lease is using this record; stop it first" :
			strerror(err));
}

static int read_record(const char *path, struct state_record *record)
{
	char text[RECORD_SIZE];
	int err = durable_read(path, &state_format, text);

	return err || state_decode(text, record) ? err : -EBADMSG;
}

static enum outcome write_record(struct store *store,
				 const struct state_record *record)
{
	char text[RECORD_SIZE];
	int err;

	state_encode(record, text);
	err = durable_write(store->config->state, &state_format, text);
	if (err)
		return explain(store, FAILED, "cannot write %s: %s",
			       store->config->state, durable_strerror(err));
	return DONE;
}

/*
 * Decides what to do when reading the state file failed with @err. The renewal
 * goes on only if --init is creating the file, or --init --force is replacing a
 * damaged one.
 */
static enum outcome handle_read_error(struct store *store, struct lease *lease,
				      int err)
{
	const char *path = store->config->state;

	if (err == -ENOENT)
		return store->init ? DONE : report_missing(store);
	if (err == -ENOMSG || err == -EPROTONOSUPPORT || err == -EISDIR)
		return explain(
			store, STOPPED,
			"%s: %s; check the path and the version of uuid7-lease",
			path, durable_strerror(err));
	if (err != -EBADMSG)
		return explain(store, FAILED, "cannot read %s: %s", path,
			       durable_strerror(err));
	if (!store->init || !store->force)
		return explain(
			store, STOPPED,
			"%s is damaged; make sure that the clock is right, then run uuid7-lease --init --force --once",
			path);
	/* The lost record was most likely a term ahead of the clock. */
	lease->not_before_ms = later(lease->not_before_ms,
				     lease->clock_ms + store->config->term_ms);
	return DONE;
}

/*
 * Stops the agent if a VM fork may have copied the state file, and marks the
 * file so that it stays stopped.
 *
 * The kernel counts the forks since the module was loaded, and draws a new
 * nonce at each. A record that has the current nonce was therefore written
 * after the last fork, and one that has another may have been written before
 * it.
 */
static enum outcome check_fork(struct store *store, struct state_record *record,
			       const struct uuid7_info *info)
{
	if (!record->forked && info->vm_forks &&
	    record->nonce != info->grant.nonce) {
		/* Write it down: a reboot resets the kernel's count. */
		record->forked = true;
		if (write_record(store, record) != DONE)
			return FAILED;
	}
	if (!record->forked)
		return DONE;
	return explain(
		store, STOPPED,
		"this VM was cloned or restored from a snapshot, so %s may have a copy; give each copy a node of its own, make sure that the clock is right, then run uuid7-lease --init --force --once",
		store->config->state);
}

/* Stops the agent unless @record belongs to this machine, node and layout. */
static enum outcome check_record(struct store *store,
				 struct state_record *record,
				 const struct uuid7_info *info)
{
	const struct config *config = store->config;
	char layout[LAYOUT_TEXT_SIZE];
	enum outcome outcome;

	if (store->init && store->force)
		return DONE;
	if (strcmp(record->holder.id, store->self.id))
		return explain(
			store, STOPPED,
			"%s was written on another machine (%s); unless that one is gone for good, give this one another node; then run uuid7-lease --init --force --once",
			config->state, record->holder.host);
	outcome = check_fork(store, record, info);
	if (outcome != DONE)
		return outcome;
	if (store->init)
		return explain(store, STOPPED,
			       "%s exists already; start without --init",
			       config->state);
	if (!store->force && (record->node != config->node ||
			      !layout_equal(&record->layout, &config->layout)))
		return explain(
			store, STOPPED,
			"%s is for node %" PRIu64
			" of layout %s; correct the settings, or if the change is meant, run uuid7-lease --force --once",
			config->state, record->node,
			format_layout(layout, &record->layout));
	return DONE;
}

static enum outcome file_load(struct store *store, struct lease *lease)
{
	struct state_record record;
	int err = read_record(store->config->state, &record);

	lease->node = store->config->node;
	lease->not_before_ms = store->config->not_before_ms;
	lease->reference_ms = host_clock_synced() ? lease->clock_ms : 0;
	if (err)
		return handle_read_error(store, lease, err);
	/*
	 * Keep the record even if --force changes the node. This host may go
	 * back to the old node later, and must not repeat its IDs then.
	 */
	lease->record_ms = record.until_ms;
	return check_record(store, &record, &lease->info);
}

static enum outcome file_save(struct store *store, const struct lease *lease)
{
	struct state_record record = {
		.layout = store->config->layout,
		.node = lease->node,
		.until_ms = lease->until_ms,
		.holder = store->self,
		.nonce = lease->info.grant.nonce,
	};
	enum outcome outcome = write_record(store, &record);

	/*
	 * Do not retry a failed --init. The second try could find the file that
	 * the first one wrote. With --force, it could also overwrite the mark of
	 * a VM fork that came between the two.
	 */
	if (outcome != DONE && store->init)
		return STOPPED;
	store->init = false;
	return outcome;
}

const struct store_ops file_ops = {
	.open = file_open,
	.load = file_load,
	.save = file_save,
};
