// Reads a dropped or chosen file, and refuses one that the visitor could do nothing with.
import type { Session } from './link';
import { withLineFeeds } from './util';
import { Channel } from './workers/channel';

const startsWith = (bytes: Uint8Array, ...start: number[]) => start.every((byte, index) => bytes[index] === byte);

/** CFG JSON with mistakes passes, as the editor is where to mend them. */
function textOf(name: string, bytes: Uint8Array): string {
  if (startsWith(bytes, 0xff, 0xfe) || startsWith(bytes, 0xfe, 0xff)) throw new Error(`${name} is UTF-16. Save it as UTF-8.`);
  const start = new TextDecoder().decode(bytes.subarray(0, 4096)).trimStart();
  if (start === '') throw new Error(`${name} is empty.`);
  if (/^(\(|;;)/.test(start)) throw new Error(`${name} is not CFG JSON or a .wasm. Turn the text format into a .wasm with wat2wasm.`);
  if (!start.startsWith('{')) throw new Error(`${name} is not CFG JSON or a .wasm.`);
  try {
    return withLineFeeds(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new Error(`${name} is not UTF-8. Save it as UTF-8.`);
  }
}

async function checkModule(name: string, bytes: Uint8Array): Promise<void> {
  const checker = new Channel<Uint8Array, string>(() => new Worker(new URL('workers/check.ts', import.meta.url), { type: 'module' }));
  const mistake = await checker.ask(bytes).finally(() => checker.close());
  if (mistake) throw new Error(`${name} cannot be read: ${mistake}`);
}

export async function readInput(file: File): Promise<Session['input']> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!startsWith(bytes, 0x00, 0x61, 0x73, 0x6d)) return textOf(file.name, bytes);
  await checkModule(file.name, bytes);
  return bytes;
}
