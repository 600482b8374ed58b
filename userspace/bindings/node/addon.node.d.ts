// SPDX-License-Identifier: GPL-2.0-only OR MIT
// What addon.c exports. A result is 0 or a negative errno.

export function uuid7(): string;
export function ulid(): string;
/** Calls ids.push() with count new IDs, or with fewer if that is many. */
export function pushIds(
  ids: string[],
  push: (...ids: string[]) => number,
  count: number,
): number;
/** Both are whole numbers, and unixMs is from 0 to 2 ** 48. */
export function at(unixMs: number, microseconds: number): string;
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
/** With mayBeRaw, exactly 16 bytes are the key itself. Anything else is text. */
export function readKey(secret: Uint8Array, mayBeRaw: boolean): ArrayBuffer;
export function encrypt(key: ArrayBuffer, id: string): string;
export function decrypt(key: ArrayBuffer, publicId: string): string;
/** Gives the UUID7_BACKEND_*, the UUID7_ORDER_*, the reason, and the lead. */
export function backend(): [number, number, number, number];
export function requireDevice(): void;
export function error(result: number): Error & { code: string };
