// A link holds the whole session after its `#`, which browsers do not send to the server:
// `#v=1&s=` and then the session as JSON, deflated, in base64url. Every release must read version 1.
import type { CompileOptions } from 'reloop';
import { fromBase64, toBase64, withLineFeeds } from './util';

export interface Session {
  input: string | Uint8Array;
  options: CompileOptions;
  function?: string | undefined;
}

interface Version1 {
  text?: unknown;
  wasm?: unknown;
  options?: CompileOptions;
  function?: string;
}

// Chromium drops addresses past 2 MB, and Firefox past 1 MB.
const MAX_LENGTH = 1_000_000;

async function pipe(bytes: BlobPart, stream: GenericTransformStream): Promise<Uint8Array> {
  return new Uint8Array(await new Response(new Blob([bytes]).stream().pipeThrough(stream)).arrayBuffer());
}

export async function toFragment({ input, ...rest }: Session): Promise<string> {
  const source = typeof input === 'string' ? { text: input } : { wasm: toBase64(input) };
  const packed = toBase64(await pipe(JSON.stringify({ ...source, ...rest }), new CompressionStream('deflate-raw')));
  if (packed.length > MAX_LENGTH) throw new Error('This input is too large for a link. Pass on the file instead.');
  return `#v=1&s=${packed.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '')}`;
}

async function unpack(packed: string): Promise<Session> {
  const bytes = await pipe(fromBase64(packed.replaceAll('-', '+').replaceAll('_', '/')), new DecompressionStream('deflate-raw'));
  const saved = JSON.parse(new TextDecoder().decode(bytes)) as Version1;
  const input = typeof saved.wasm === 'string' ? fromBase64(saved.wasm) : saved.text;
  if (typeof input !== 'string' && !(input instanceof Uint8Array)) throw new TypeError('no input');
  return { input: typeof input === 'string' ? withLineFeeds(input) : input, options: { ...saved.options }, function: saved.function };
}

export const isLink = (fragment: string) => new URLSearchParams(fragment.slice(1)).has('v');

/** Undefined if the fragment is not a session at all. */
export async function fromFragment(fragment: string): Promise<Session | undefined> {
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get('v');
  if (version === null) return undefined;
  if (version !== '1') throw new Error(`This link has version ${version}, and this page reads version 1.`);
  return unpack(fields.get('s') ?? '').catch(() => {
    throw new Error('This link is damaged. It may have been cut short.');
  });
}
