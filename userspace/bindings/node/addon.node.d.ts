// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What addon.c exports. A result is 0 or a negative errno.

export function uuid7(): string;
export function ulid(): string;
export function batch(count: number): string[];
export function at(unixUs: bigint): string;
/** If it would have to wait, gives for how many milliseconds. */
export function tryAfter(seen: string): string | number;
/** Gives a result. What is not filled is zero. */
export function trySnowflakes(ids: BigUint64Array): number;
/** As trySnowflakes(), but waits on a thread of libuv's pool. */
export function waitForSnowflakes(
  ids: BigUint64Array,
  timeoutMs: number,
): Promise<number>;
export function convert(id: string, toUlid: boolean): string;
export function timeMs(id: string, anyUlid: boolean): number;
export function bounds(
  sinceMs: number,
  untilMs: number,
  anyUlid: boolean,
): [string, string];
/** Gives the time in milliseconds, the node and the sequence. */
export function decodeSnowflake(
  id: bigint,
  layout: string,
): [number, number, number];
export function snowflakeBounds(
  sinceMs: number,
  untilMs: number,
  layout: string,
): [bigint, bigint];
/** Gives the UUID7_BACKEND_*, the UUID7_ORDER_*, the reason, and the lead. */
export function backend(): [number, number, number, number];
export function requireDevice(): void;
export function error(result: number): Error & { code: string };
