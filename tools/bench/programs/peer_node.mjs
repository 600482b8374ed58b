// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The npm package uuid, with the arguments and output of peer_cpython.py. It
 * writes into a buffer, which spares it a string. Node cannot map a file, so
 * the baton is polled through the page cache.
 */
import { openSync, readSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const CHUNK = 1000;
const RETIRE = 2;
const { resolve } = createRequire(`${process.env.UUID7_CACHE}/peers/node/`);
const { v7 } = await import(pathToFileURL(resolve("uuid")));
const now = () => performance.now() / 1000;

function rate(seconds) {
	const id = Buffer.alloc(16);
	const start = now();
	let ids = 0;

	for (; now() - start < seconds; ids += CHUNK) {
		for (let i = 0; i < CHUNK; i++)
			v7(undefined, id);
	}
	return (now() - start) * 1e9 / ids;
}

function handoff(seconds, fd, index) {
	const baton = Buffer.alloc(17);
	const id = Buffer.alloc(16);
	let handoffs = 0, inversions = 0, end = Infinity;

	for (;;) {
		do
			readSync(fd, baton, 0, 1, 0);
		while (baton[0] === 1 - index);
		if (baton[0] === RETIRE)
			return `${handoffs} ${inversions}`;
		v7(undefined, id);
		readSync(fd, baton, 1, 16, 1);
		inversions += id.compare(baton, 1) <= 0;
		for (let more = Math.floor(Math.random() * 16); more; more--)
			v7(undefined, id);
		if (++handoffs === 2)
			end = now() + seconds;
		baton[0] = now() > end ? RETIRE : 1 - index;
		writeSync(fd, id, 0, 16, 1);
		writeSync(fd, baton, 0, 1, 0);
	}
}

const [mode, seconds, file, index] = process.argv.slice(2);

if (mode === "rate") {
	rate(Number(seconds)); /* for the compiler to warm up */
	console.log(String(rate(Number(seconds))));
} else {
	console.log(handoff(Number(seconds), openSync(file, "r+"), Number(index)));
}
