// SPDX-License-Identifier: GPL-2.0-only OR MIT
"use strict";

const { constants } = require("node:os");
// Fake timers replace the globals, and leave these two.
const { performance } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const { isDate } = require("node:util").types;
const addon = require("./addon.node");

const TIMED_OUT = -constants.errno.ETIMEDOUT;
const OUT_OF_RANGE = -constants.errno.ERANGE;
// Node cannot end a wait in the library, even to exit, so waits go in steps.
const STEP_MS = 10;
// Snowflakes are asked for this many at a time.
const CHUNK = 4096;
// A lone number below this is taken for a callback's index, not for a time.
const DAY_MS = 86_400_000;

/**
 * The wait for Snowflakes that is under way. There is one at most, so that the
 * rest of libuv's pool stays free for files and DNS.
 * @type {Promise<number> | undefined}
 */
let waiting;

/**
 * Returns a version 7 UUID, in host order.
 * @type {() => string}
 */
const uuid7 = (...args) => {
  if (args.length) refuseTime("uuid7", "uuid7At(time)", args);
  return addon.uuid7();
};

/**
 * Returns a ULID, in the same order as uuid7().
 * @type {() => string}
 */
const ulid = (...args) => {
  if (args.length) refuseTime("ulid", "toUlid(uuid7At(time))", args);
  return addon.ulid();
};

/**
 * The npm packages uuid and ulid take a time, which must not be ignored here.
 * Other arguments must: map() passes an item and its key, and an ORM a row.
 * @param {string} name
 * @param {string} advice
 * @param {any[]} args
 */
function refuseTime(name, advice, [first, second]) {
  if (typeof second === "number" || typeof second === "string") return;
  if (
    (typeof first === "number" && first >= DAY_MS) ||
    isDate(first) ||
    (first && Object.hasOwn(first, "msecs") && first.msecs !== undefined)
  )
    throw new TypeError(`${name}() takes no time: call ${advice}`);
}

/**
 * Returns a UUID for a given time, as for a backfill. Such IDs sort as their
 * times do, and a thread's consecutive calls for one time rise.
 * @param {Date | number} time A number is in milliseconds, and may have a fraction.
 * @returns {string}
 */
function uuid7At(time) {
  const ms = isDate(time) ? time.getTime() : time;
  if (typeof ms !== "number")
    throw new TypeError("time must be a Date, or a number of milliseconds");
  if (!(ms >= 0 && ms < Infinity)) throw addon.error(OUT_OF_RANGE);
  const us = Math.min(Math.round((ms % 1) * 1000), 999);
  return addon.at(BigInt(Math.floor(ms)) * 1000n + BigInt(us));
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
    const found = addon.tryAfter(seen);
    if (typeof found === "string") return found;
    if (performance.now() + found > deadline) throw addon.error(TIMED_OUT);
    await sleep(Math.min(found, STEP_MS));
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
 * Reads a Snowflake under a layout, such as "twitter". The time is the start of
 * its time unit.
 * @param {bigint | string | number} id A number must be a safe integer.
 * @param {string} layout
 * @returns {{ time: Date, node: number, sequence: number }}
 */
function decodeSnowflake(id, layout) {
  if (!/^\s*-?\d+\s*$/.test(String(id)))
    throw new TypeError("id must be a BigInt, or a string of digits");
  if (typeof id === "number" && !Number.isSafeInteger(id))
    throw new RangeError("id has lost digits: keep it as a BigInt or a string");
  const [ms, node, sequence] = addon.decodeSnowflake(BigInt(id), layout);
  const time = new Date(ms);
  if (![time.getTime(), node, sequence].every(Number.isSafeInteger))
    throw addon.error(OUT_OF_RANGE);
  return { time, node, sequence };
}

/**
 * Returns the lowest and highest Snowflake whose time t has since <= t < until.
 * @param {Date} since
 * @param {Date} until
 * @param {string} layout
 * @returns {[bigint, bigint]}
 */
function snowflakeBounds(since, until, layout) {
  const sinceMs = Math.max(since.getTime(), 0);
  return addon.snowflakeBounds(sinceMs, until.getTime(), layout);
}

/**
 * @typedef {object} Backend
 * @property {"device" | "process"} name Where IDs come from.
 * @property {"host" | "clock" | "process"} order How far their order reaches.
 * @property {Error & { code: string }} [reason] What ruled the device out.
 * @property {number} lead By how many milliseconds new IDs lead the clock.
 */

/**
 * Tells whether the kernel module is in use.
 * @returns {Backend}
 */
function backend() {
  const [name, order, reason, lead] = addon.backend();
  return {
    name: name === 1 ? "device" : "process",
    order: order === 1 ? "host" : order === 2 ? "clock" : "process",
    reason: reason ? addon.error(reason) : undefined,
    lead,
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
  decodeSnowflake,
  requireDevice,
  snowflake,
  snowflakeBounds,
  snowflakes,
  timeOf,
  toUlid,
  toUuid,
  ulid,
  uuid7,
  uuid7After,
  uuid7At,
  uuid7Batch,
};
