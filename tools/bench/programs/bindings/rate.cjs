// SPDX-License-Identifier: GPL-2.0-only OR MIT
// rate.cjs new ours|peer SECONDS: times one job, as rows_bindings.py describes.
const CHUNK = 1000;
const [side, seconds] = process.argv.slice(3);
const make =
  side === "ours" ? require("libuuid7").uuid7 : require("crypto").randomUUIDv7;

function rate() {
  const start = performance.now();
  let made;
  let ids = 0;
  for (; performance.now() - start < seconds * 1000; ids += CHUNK)
    for (let i = 0; i < CHUNK; i++) made = make();
  return `${((performance.now() - start) * 1e6) / ids} ${made}`;
}

rate(); // The first run warms the compiler up.
console.log(rate());
