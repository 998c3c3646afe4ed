// The ways in and out of the workbench: examples, files and links.
import { byId, html, onClick, part, say } from './dom';
import { EXAMPLES, FIRST_EXAMPLE } from './examples';
import { type Session, fromFragment, toFragment } from './link';
import { at, messageOf } from './util';
import { Workbench } from './workbench';

const workbench = new Workbench();
const examples = byId('example', HTMLSelectElement);
const chooser = byId('file', HTMLInputElement);
let fileName = 'module';

const notify = (text?: string) => say(part('notice'), text);
const complain = (error: unknown) => notify(messageOf(error));

function introduce(title: string, lesson: string): void {
  part('lesson-title').textContent = title;
  part('lesson-text').textContent = lesson;
  notify();
}

function openExample(index: number): void {
  const { title, lesson, input, options, args } = at(EXAMPLES, index);
  examples.value = String(index);
  fileName = 'module';
  introduce(title, lesson);
  // Without passes, the Wasm has the very blocks that the editor has.
  workbench.open({ input, options: { O: 0, ...options } }, args);
}

function openOwn(title: string, session: Session): void {
  examples.value = '';
  introduce(title, 'Select a block to find it in every view, or watch the classic algorithm find the shapes.');
  workbench.open(session);
}

async function openFile(file: File | undefined): Promise<void> {
  if (!file) return;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isBinary = new TextDecoder().decode(bytes.subarray(0, 4)) === '\0asm';
  fileName = file.name.replace(/\.[^.]*$/, '') + (isBinary ? '.reloop' : '');
  forgetLink();
  openOwn(file.name, { input: isBinary ? bytes : new TextDecoder().decode(bytes), options: workbench.session.options });
}

/** Whether the address holds a session. */
async function openLink(): Promise<boolean> {
  const session = await fromFragment(location.hash);
  if (session) openOwn('From a link', session);
  return session !== undefined;
}

function forgetLink(): void {
  history.replaceState(null, '', location.pathname + location.search);
}

async function share(): Promise<void> {
  history.replaceState(null, '', await toFragment(workbench.session));
  try {
    await navigator.clipboard.writeText(location.href);
    notify('The link is on the clipboard. It holds the input and the options.');
  } catch {
    notify('The link is in the address bar. It holds the input and the options.');
  }
}

function download(): void {
  if (!workbench.bytes) return notify('It is still compiling.');
  const href = URL.createObjectURL(new Blob([workbench.bytes], { type: 'application/wasm' }));
  html('a', { href, download: `${fileName}.wasm` }).click();
  URL.revokeObjectURL(href);
}

examples.append(...EXAMPLES.map(({ title }, value) => html('option', { value }, title)));
examples.addEventListener('change', () => {
  forgetLink();
  openExample(Number(examples.value));
});
onClick('open', () => chooser.click());
chooser.addEventListener('change', () => {
  openFile(chooser.files?.[0]).catch(complain);
  chooser.value = ''; // so that the same file can be chosen again
});
onClick('download', download);
onClick('share', () => share().catch(complain));
part('notice').addEventListener('animationend', () => notify());

addEventListener('dragover', (event) => {
  if (!event.dataTransfer?.types.includes('Files')) return;
  event.preventDefault();
  document.body.classList.add('dropping');
});
addEventListener('dragleave', () => document.body.classList.remove('dropping'));
addEventListener('drop', (event) => {
  event.preventDefault();
  document.body.classList.remove('dropping');
  openFile(event.dataTransfer?.files[0]).catch(complain);
});

addEventListener('hashchange', () => void openLink().catch(complain));
try {
  if (!await openLink()) openExample(FIRST_EXAMPLE);
} catch (error) {
  openExample(FIRST_EXAMPLE);
  complain(error);
}
