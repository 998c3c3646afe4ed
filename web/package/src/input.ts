import type { Cfg } from './cfg.js';

/** CFG JSON as an object, as text or as that text's bytes; or the bytes of a binary module. */
export type Input = Cfg | string | ArrayBuffer | ArrayBufferView;

/** Spells the numbers that JSON would lose or change as literals in strings. */
function exactly(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'number') return value;
  if (Number.isNaN(value)) return '+nan';
  if (!Number.isFinite(value)) return value > 0 ? '+inf' : '-inf';
  if (Object.is(value, -0)) return '-0';
  // JSON.stringify writes 2 ** 62 as 4611686018427388000, which is another i64.
  return Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 2 ** 64 ? String(BigInt(value)) : value;
}

export const encode = (text: string) => new TextEncoder().encode(text);

/** The input's bytes, and whether the caller has seen them, so that a place in them means something. */
export function bytesOf(input: Input): { bytes: Uint8Array; isVerbatim: boolean } {
  if (typeof input === 'string') return { bytes: encode(input), isVerbatim: true };
  if (input instanceof ArrayBuffer) return { bytes: new Uint8Array(input), isVerbatim: true };
  if (ArrayBuffer.isView(input)) {
    return { bytes: new Uint8Array(input.buffer, input.byteOffset, input.byteLength), isVerbatim: true };
  }
  return { bytes: encode(JSON.stringify(input, exactly)), isVerbatim: false };
}
