import type { Cfg } from './cfg.js';

/** CFG JSON as an object, as text or as that text's bytes; or the bytes of a binary module. */
export type Input = Cfg | string | ArrayBufferLike | ArrayBufferView;

/** Whether a number lies halfway between two f32s. Only then can its shortest digits round otherwise than it does. */
function isF32Tie(value: number): boolean {
  const other = 2 * value - Math.fround(value);
  return other !== value && Math.fround(other) === other;
}

function allDigitsOf(value: number): string {
  let places = 0;
  while (!Number.isInteger(value * 2 ** places)) places++;
  return `${BigInt(value * 2 ** places) * 5n ** BigInt(places)}e-${places}`;
}

/** Spells the numbers that JSON would lose or change as literals in strings. */
function exactly(key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  // A weight is no literal, and must stay a JSON number.
  if (typeof value !== 'number' || key === 'weight') return value;
  if (Number.isNaN(value)) return '+nan';
  if (!Number.isFinite(value)) return value > 0 ? '+inf' : '-inf';
  if (Object.is(value, -0)) return '-0';
  if (Number.isSafeInteger(value)) return value;
  // JSON.stringify writes 2 ** 62 as 4611686018427388000, which is another i64.
  if (Number.isInteger(value) && Math.abs(value) < 2 ** 64) return String(BigInt(value));
  return isF32Tie(value) ? allDigitsOf(value) : value;
}

/** Unlike `instanceof`, it knows the buffers of other realms, such as frames and test runners. */
const isBuffer = (input: Input): input is ArrayBufferLike => /^\[object (Shared)?ArrayBuffer]$/.test(Object.prototype.toString.call(input));

export const encode = (text: string) => new TextEncoder().encode(text);

/** The input's bytes, and whether the caller has seen them, so that a place in them means something. */
export function bytesOf(input: Input): { bytes: Uint8Array; isVerbatim: boolean } {
  if (typeof input === 'string') return { bytes: encode(input), isVerbatim: true };
  if (isBuffer(input)) return { bytes: new Uint8Array(input), isVerbatim: true };
  if (ArrayBuffer.isView(input)) {
    return { bytes: new Uint8Array(input.buffer, input.byteOffset, input.byteLength), isVerbatim: true };
  }
  return { bytes: encode(JSON.stringify(input, exactly)), isVerbatim: false };
}
