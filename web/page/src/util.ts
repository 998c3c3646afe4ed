/** An item that the caller knows to be there. */
export function at<T>(list: readonly T[], index: number | null): T {
  const item = index === null ? undefined : list[index];
  if (item === undefined) throw new RangeError(`no item ${String(index)} among ${list.length}`);
  return item;
}

export const number = (value: number) => value.toLocaleString('en');

export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const clip = (text: string, length: number) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** The editor has only these line ends, and mistakes must be placed in its text. */
export const withLineFeeds = (text: string) => text.replace(/\r\n?/g, '\n');

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

export const toBase64 = (bytes: Uint8Array) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));

export const fromBase64 = (text: string) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** Of a type's name: `funcref`, or `(ref null list)`. */
export const isReference = (type: string) => type.includes('ref');
