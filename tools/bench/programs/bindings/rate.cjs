// SPDX-License-Identifier: GPL-2.0-only OR MIT
// rate.cjs PACKAGE SECONDS: prints the ns that one ID takes as a string, and an ID.
const CHUNK = 1000;

async function main(file, seconds) {
  const { uuid7, v7 } = await import(file);
  const make = uuid7 ?? v7;
  const rate = () => {
    const start = performance.now();
    let made;
    let ids = 0;
    for (; performance.now() - start < seconds * 1000; ids += CHUNK)
      for (let i = 0; i < CHUNK; i++) made = make();
    return `${((performance.now() - start) * 1e6) / ids} ${made}`;
  };
  rate(); // The first run warms the compiler up.
  console.log(rate());
}

main(require.resolve(process.argv[2]), process.argv[3]);
