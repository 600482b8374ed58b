// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The Node driver; ../driver.py describes the commands.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Worker, parentPort, workerData } from "node:worker_threads";
import { uuid7 } from "libuuid7";
import * as lib from "libuuid7";

let ticks = 0;

async function wait(call, timeout) {
  ticks = 0;
  const timer = setInterval(() => ticks++, 5);
  try {
    return [await call(timeout === "none" ? Infinity : +timeout)].flat();
  } finally {
    clearInterval(timer);
  }
}

async function inThreads(count) {
  const workerData = { count, ended: new Int32Array(new SharedArrayBuffer(4)) };
  const workers = [0, 1, 2, 3].map(
    () => new Worker(new URL(import.meta.url), { workerData }),
  );
  const all = () => Promise.all(workers.map((w) => once(w, "message")));
  await all();
  for (const worker of workers) worker.postMessage("go");
  return (await all()).flat(2);
}

async function work({ count, ended }) {
  parentPort.postMessage("ready");
  await once(parentPort, "message");
  const calls = [];
  for (let i = 0; i < count; i++) {
    const start = Atomics.load(ended, 0);
    const id = uuid7();
    calls.push(`${start},${Atomics.add(ended, 0, 1)},${id}`);
  }
  parentPort.postMessage(calls);
}

const date = (us) => new Date(Math.ceil(us / 1000));
const options = (kind) => ({ anyUlid: kind === "ulid" });

function key(form, hex) {
  const secret = Buffer.from(hex, "hex");
  return new lib.Key(form === "text" ? secret.toString() : secret);
}

const commands = {
  id: () => [uuid7()],
  text: () => [uuid7()],
  ulid: () => [lib.ulid()],
  batch: (count) => lib.uuid7Batch(+count),
  after: (id, ms) => wait((t) => lib.uuid7After(id, t), ms),
  snowflake: (ms) => wait(lib.snowflake, ms),
  snowflakes: (count, ms) => wait((t) => lib.snowflakes(+count, t), ms),
  race: (count) =>
    Promise.all(Array.from({ length: +count }, () => lib.snowflake())),
  ticks: () => [ticks],
  parse: (id) => [lib.toUuid(id), lib.toUlid(id)],
  time: (id, kind) => [lib.timeOf(id, options(kind)).getTime()],
  bounds: (a, b, kind) => lib.bounds(date(a), date(b), options(kind)),
  at: (...times) => times.map((us) => lib.uuid7At(us % 1000 ? us / 1000 : date(us))),
  decode(id, layout) {
    const { time, node, sequence } = lib.decodeSnowflake(id, layout);
    return [time.getTime(), node, sequence];
  },
  range: (a, b, layout) => lib.snowflakeBounds(date(a), date(b), layout),
  encrypt: (form, hex, id) => [key(form, hex).encrypt(id)],
  decrypt: (form, hex, id) => [key(form, hex).decrypt(id)],
  lead: () => [lib.backend().lead],
  backend() {
    const { name, order, reason } = lib.backend();
    return [name, order, reason?.message];
  },
  require: () => lib.requireDevice() ?? [],
  in_threads: inThreads,
};

if (workerData) {
  await work(workerData);
} else {
  for await (const line of createInterface(process.stdin)) {
    const [name, ...args] = line.split(" ");
    try {
      console.log("ok", (await commands[name](...args)).join(" "));
    } catch (error) {
      console.log(`error ${-error.errno} ${error.message}`);
    }
  }
}
