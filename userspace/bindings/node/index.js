// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The package's public functions. They check their arguments, do the waiting,
// and leave the rest to the library, which addon.c calls.
"use strict";

const { constants } = require("node:os");
// A test's fake timers replace the global performance and setTimeout, which
// would stall a wait for ever. They leave these two imports alone.
const { performance } = require("node:perf_hooks");
const { setTimeout: sleep } = require("node:timers/promises");
const { TextEncoder } = require("node:util");
const { isDate, isUint8Array } = require("node:util").types;
const addon = require("./addon.node");

const TIMED_OUT = -constants.errno.ETIMEDOUT;
const OUT_OF_RANGE = -constants.errno.ERANGE;
// Node cannot interrupt a wait in the library, even to exit, so we wait for
// only this long at a time.
const STEP_MS = 10;
// Snowflakes are asked for this many at a time.
const CHUNK = 4096;
// An ID has 48 bits of milliseconds.
const TIME_LIMIT_MS = 2 ** 48;
// Numbers in this range are 1973 to 2286 as unix seconds, but early 1970 as
// milliseconds, so they were almost surely meant as seconds.
const LIKELY_SECONDS = { from: 1e8, until: 1e10 };
// A lone number below this is taken for a callback's index, not for a time.
const DAY_MS = 86_400_000;
// The options of v7() in the npm package uuid.
const FOREIGN_OPTIONS = ["msecs", "random", "rng", "seq"];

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
  if (args.length) refuseArguments("uuid7", "uuid7At(time)", args);
  return addon.uuid7();
};

/**
 * Returns a ULID, in the same order as uuid7().
 * @type {() => string}
 */
const ulid = (...args) => {
  if (args.length) refuseArguments("ulid", "toUlid(uuid7At(time))", args);
  return addon.ulid();
};

/**
 * Throws if a call has arguments that the npm packages uuid and ulid would act
 * on, since ignoring them would give a wrong result. It must let others pass:
 * map() gives a callback an item and its key, and an ORM gives a default a row.
 * @param {string} name The function that was called.
 * @param {string} forTime What to call instead, for an ID with a given time.
 * @param {any[]} args
 */
function refuseArguments(name, forTime, [first, second]) {
  const isItemAndKey = typeof second === "number" || typeof second === "string";
  if (isItemAndKey) return;
  if (isTime(first) || hasOption(first, "msecs"))
    throw new TypeError(`${name}() takes no time: call ${forTime}`);
  if (ArrayBuffer.isView(first) || isBuffer(second))
    throw new TypeError(`${name}() takes no buffer: it returns a string`);
  if (
    isForeignOptions(first) ||
    (first == null && typeof second === "function")
  )
    throw new TypeError(`${name}() takes no random source or sequence number`);
}

/** @param {any} value */
function isTime(value) {
  if (typeof value === "number" || typeof value === "bigint")
    return value >= DAY_MS;
  if (typeof value === "string")
    return /^(\d{4}-\d\d-\d\d(?![\d-])|\d{10,13}$)/.test(value);
  return (
    typeof value?.toISOString === "function" || // Date, Day.js and Moment
    typeof value?.toMillis === "function" || // Luxon
    typeof value?.epochMilliseconds === "number" // Temporal
  );
}

/** @param {unknown} value */
function isBuffer(value) {
  return ArrayBuffer.isView(value) || Array.isArray(value);
}

/**
 * @param {any} value
 * @param {string} name
 */
function hasOption(value, name) {
  return (
    Boolean(value) && Object.hasOwn(value, name) && value[name] !== undefined
  );
}

/**
 * A row may have a column named seq, but then it has other columns too.
 * @param {any} value
 */
function isForeignOptions(value) {
  return (
    FOREIGN_OPTIONS.some((name) => hasOption(value, name)) &&
    Object.keys(value).every((name) => FOREIGN_OPTIONS.includes(name))
  );
}

/**
 * Returns a UUID for a given time, as for a backfill. Such IDs sort as their
 * times do, and a thread's consecutive calls for one time rise. A number is in
 * milliseconds, and may have a fraction; one that looks like seconds is refused.
 * @type {(time: Date | number) => string}
 */
const uuid7At = (time, ...rest) => {
  if (rest.length && isBuffer(/** @type {unknown[]} */ (rest)[0]))
    throw new TypeError("uuid7At() takes no buffer: it returns a string");
  const ms = isDate(time) ? time.getTime() : checkMilliseconds(time);
  if (!(ms >= 0 && ms < TIME_LIMIT_MS)) throw addon.error(OUT_OF_RANGE);
  const wholeMs = Math.floor(ms);
  return addon.at(wholeMs, Math.min(Math.round((ms - wholeMs) * 1000), 999));
};

/** @param {unknown} time */
function checkMilliseconds(time) {
  if (typeof time !== "number")
    throw new TypeError("time must be a Date, or a number of milliseconds");
  if (time >= LIKELY_SECONDS.from && time < LIKELY_SECONDS.until)
    throw wrongUnit(
      `${time} looks like unix seconds: pass milliseconds, or a Date`,
    );
  if (time >= TIME_LIMIT_MS)
    throw wrongUnit(
      `${time} is too large for unix milliseconds: pass those, or a Date`,
    );
  return time;
}

/** @param {string} message */
function wrongUnit(message) {
  return Object.assign(new RangeError(message), {
    code: "ERANGE",
    errno: OUT_OF_RANGE,
  });
}

/**
 * Returns rising UUIDs, in host order.
 * @type {(count: number) => string[]}
 */
const uuid7Batch = (count, ...rest) => {
  if (rest.length)
    refuseArguments("uuid7Batch", "uuid7At(time)", rest.slice(0, 1));
  checkCount(count);
  /** @type {string[]} */
  const ids = [];
  while (ids.length < count) addon.pushIds(ids, ids.push, count - ids.length);
  return ids;
};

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
 * Gives a Snowflake, which needs the kernel module and a grant.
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
  return new Date(addon.timeMs(id, readAnyUlid(options)));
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
  return addon.bounds(unixMs(since), unixMs(until), readAnyUlid(options));
}

/**
 * Refuses `true` and a misspelt option, which would otherwise give the bounds
 * of the wrong kind of ID. It lets the index pass that map() gives a callback.
 * @param {any} options
 */
function readAnyUlid(options) {
  if (options == null || typeof options === "number") return false;
  const isMisspelt = (/** @type {string} */ name) =>
    name !== "anyUlid" && /ulid/i.test(name);
  if (options === true || Object.keys(options).some(isMisspelt))
    throw new TypeError("the only option is written { anyUlid: true }");
  return Boolean(options.anyUlid);
}

/** @param {Date} date */
function unixMs(date) {
  if (typeof date?.getTime === "function") return date.getTime();
  throw new TypeError("since and until must be Dates");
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
  const sinceMs = Math.max(unixMs(since), 0);
  return addon.snowflakeBounds(sinceMs, unixMs(until), layout);
}

/**
 * A secret that turns version 7 UUIDs into public IDs, and back. No way of
 * printing, logging or serialising it shows the secret.
 */
class Key {
  #secret;

  /**
   * @param {string | Uint8Array} secret 32 hex digits, as `uuid7 keygen` writes
   * them, or 16 bytes. The whole content of a key file will do.
   */
  constructor(secret) {
    if (typeof secret === "string")
      // Buffer.from() would leave a copy in the pool that small Buffers share.
      this.#secret = addon.readKey(new TextEncoder().encode(secret), false);
    else if (isUint8Array(secret)) this.#secret = addon.readKey(secret, true);
    else throw new TypeError("a key is a string or a Uint8Array");
  }

  /**
   * Returns the public ID, a version 4 UUID, of a version 7 UUID.
   * @param {string} id
   * @returns {string}
   */
  encrypt(id) {
    return addon.encrypt(this.#secret, id);
  }

  /**
   * Returns the version 7 UUID behind a public ID. A forged ID or a wrong key
   * gives some other version 7 UUID, and no error.
   * @param {string} publicId
   * @returns {string}
   */
  decrypt(publicId) {
    return addon.decrypt(this.#secret, publicId);
  }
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
  Key,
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
