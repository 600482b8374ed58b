// SPDX-License-Identifier: GPL-2.0-only OR MIT
"use strict";

const { constants } = require("node:os");
const { performance } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const addon = require("./addon.node");

const TIMED_OUT = -constants.errno.ETIMEDOUT;
// Node cannot end a wait in the library, even to exit, so waits go in steps.
const STEP_MS = 10;
// Snowflakes are asked for this many at a time.
const CHUNK = 4096;

/**
 * The wait for Snowflakes that is under way. There is one at most, so that the
 * rest of libuv's pool stays free for files and DNS.
 * @type {Promise<number> | undefined}
 */
let waiting;

/**
 * Returns a version 7 UUID, in host order.
 * @returns {string}
 */
function uuid7() {
  return addon.uuid7();
}

/**
 * Returns a ULID, in the same order as uuid7().
 * @returns {string}
 */
function ulid() {
  return addon.ulid();
}

/**
 * Returns rising UUIDs, in host order.
 * @param {number} count
 * @returns {string[]}
 */
function uuid7Batch(count) {
  return addon.batch(checkCount(count));
}

/**
 * Gives a UUID that also sorts after a version 7 UUID from any host. If that is
 * ahead, it waits for this host's clock to pass it. It rejects with ETIMEDOUT,
 * at once, if the wait would be too long.
 * @param {string} seen
 * @param {number} timeout Milliseconds, or Infinity.
 * @returns {Promise<string>}
 */
async function uuid7After(seen, timeout) {
  const deadline = toDeadline(timeout);
  for (;;) {
    const id = addon.tryAfter(seen);
    if (id) return id;
    const ahead = Math.max(addon.timeMs(seen, false) - Date.now(), 0);
    if (performance.now() + ahead >= deadline) throw addon.error(TIMED_OUT);
    await sleep(Math.min(ahead, STEP_MS));
  }
}

/**
 * Gives a Snowflake, which takes the kernel module and a grant.
 * @param {number} [timeout] Milliseconds; no limit by default.
 * @returns {Promise<bigint>}
 */
async function snowflake(timeout) {
  return (await snowflakes(1, timeout))[0];
}

/**
 * Gives rising Snowflakes, or rejects with ETIMEDOUT if not all come in time.
 * @param {number} count
 * @param {number} [timeout] Milliseconds; no limit by default.
 * @returns {Promise<bigint[]>}
 */
async function snowflakes(count, timeout = Infinity) {
  const deadline = toDeadline(timeout);
  const ids = new BigUint64Array(checkCount(count));
  for (let done = 0; done < count; ) {
    const part = ids.subarray(done, done + CHUNK);
    let result = addon.trySnowflakes(part);
    if (result === TIMED_OUT && !part[0]) {
      if (performance.now() >= deadline) throw addon.error(TIMED_OUT);
      if (waiting) {
        await waiting;
        continue;
      }
      waiting = addon.waitForSnowflakes(part, STEP_MS);
      result = await waiting;
      waiting = undefined;
    }
    if (result && result !== TIMED_OUT) throw addon.error(result);
    done += result ? part.indexOf(0n) : part.length;
  }
  return Array.from(ids);
}

/**
 * Reads a UUID of any version, or a ULID, and writes it as a UUID.
 * @param {string} id
 * @returns {string}
 */
function toUuid(id) {
  return addon.convert(id, false);
}

/**
 * Reads a UUID of any version, or a ULID, and writes it as a ULID.
 * @param {string} id
 * @returns {string}
 */
function toUlid(id) {
  return addon.convert(id, true);
}

/**
 * Returns an ID's time. Other generators' ULIDs need anyUlid.
 * @param {string} id
 * @param {{ anyUlid?: boolean }} [options]
 * @returns {Date}
 */
function timeOf(id, options) {
  return new Date(addon.timeMs(id, Boolean(options?.anyUlid)));
}

/**
 * Returns the lowest and highest UUID whose time t has since <= t < until. Both
 * belong to the range. With anyUlid, they also enclose other generators' ULIDs.
 * @param {Date} since
 * @param {Date} until
 * @param {{ anyUlid?: boolean }} [options]
 * @returns {[string, string]}
 */
function bounds(since, until, options) {
  const anyUlid = Boolean(options?.anyUlid);
  return addon.bounds(since.getTime(), until.getTime(), anyUlid);
}

/**
 * @typedef {object} Backend
 * @property {"device" | "process"} name Where IDs come from.
 * @property {"host" | "clock" | "process"} order How far their order reaches.
 * @property {Error & { code: string }} [reason] What ruled the device out.
 */

/**
 * Tells whether the kernel module is in use.
 * @returns {Backend}
 */
function backend() {
  const [name, order, reason] = addon.backend();
  return {
    name: name === 1 ? "device" : "process",
    order: order === 1 ? "host" : order === 2 ? "clock" : "process",
    reason: reason ? addon.error(reason) : undefined,
  };
}

/**
 * Throws, and makes later calls throw, if the kernel module cannot be used.
 * Call it before any other function.
 * @returns {void}
 */
function requireDevice() {
  addon.requireDevice();
}

/** @param {number} count */
function checkCount(count) {
  if (count >>> 0 === count) return count;
  throw new RangeError("count must be a whole number from 0 to 2 ** 32 - 1");
}

/** @param {number} timeout */
function toDeadline(timeout) {
  if (typeof timeout === "number" && timeout >= 0)
    return performance.now() + timeout;
  throw new RangeError("timeout must be 0 or more milliseconds, or Infinity");
}

// Node finds the names for "import" in a list of this form.
module.exports = {
  backend,
  bounds,
  requireDevice,
  snowflake,
  snowflakes,
  timeOf,
  toUlid,
  toUuid,
  ulid,
  uuid7,
  uuid7After,
  uuid7Batch,
};
