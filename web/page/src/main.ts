// The ways in and out of the workbench: examples, files, links and the visitor's earlier work.
import { byId, html, onClick, part } from './dom';
import { EXAMPLES, FIRST_EXAMPLE } from './examples';
import { readInput } from './files';
import { fromFragment, isLink, toFragment } from './link';
import { complain, notify } from './notice';
import { model, render } from './render';
import { TabStorage } from './storage';
import { Workbench } from './workbench';
import { type Work, Works, exampleWork } from './works';

const GENERAL_LESSON = 'Select a block to find it in every view, or watch the classic algorithm find the shapes.';

const list = byId('example', HTMLSelectElement);
const chooser = byId('file', HTMLInputElement);
const storage = new TabStorage();
const works = await storage.restore().catch(() => undefined) ?? Works.startingAt(FIRST_EXAMPLE);
let hasWarnedOfStorage = false;

const workbench = new Workbench({
  onChange(session) {
    works.update(session);
    forgetLink();
    introduce();
    save();
  },
  onUndo: goBack,
});

function save(): void {
  storage.save(works).catch(() => {
    if (!hasWarnedOfStorage) notify('This browser will not store your work, so a reload would lose it.');
    hasWarnedOfStorage = true;
  });
}

const exampleOf = ({ source, title }: Work) => EXAMPLES.find((example) => source === 'example' && example.title === title);

function introduce(): void {
  const { current, kept } = works;
  const example = exampleOf(current);
  part('lesson-title').textContent = current.title;
  part('lesson-text').textContent = example?.lesson ?? GENERAL_LESSON;
  part('kept').hidden = kept.length === 0;
  render(part('kept'), kept.map(({ id, title }) => model('option', { value: `kept ${id}` }, title)));
  list.value = example ? String(EXAMPLES.indexOf(example)) : `kept ${current.id}`;
}

function showCurrent(): void {
  introduce();
  save();
  workbench.open(works.current.session, exampleOf(works.current)?.args);
}

function open(work: Work): void {
  const left = works.current;
  works.show(work);
  if (left.source === 'own') notify(`“${left.title}” stays in the list of examples.`, goBack);
  else notify();
  showCurrent();
}

function goBack(): void {
  if (!works.goBack()) return;
  forgetLink();
  notify();
  showCurrent();
}

async function openFile(file: File | undefined): Promise<void> {
  if (!file) return;
  const input = await readInput(file);
  forgetLink();
  open(works.add({ source: 'file', title: file.name, session: { input, options: works.current.session.options } }));
}

/** Opens the link in the address, unless this entry of the history has been here before, and so has a work. */
async function followAddress(): Promise<void> {
  const state = history.state as { work: number } | null;
  const known = [works.current, ...works.kept].find(({ id }) => id === state?.work);
  if (known?.source === 'own') forgetLink();
  if (known) return known === works.current ? undefined : open(known);
  const session = await fromFragment(location.hash);
  if (!session) return;
  open(works.add({ source: 'link', title: 'From a link', session }));
  history.replaceState({ work: works.current.id }, '');
}

/** For when the link in the address no longer tells what is on show. */
function forgetLink(): void {
  if (isLink(location.hash) || history.state) history.replaceState(null, '', location.pathname + location.search);
}

async function share(): Promise<void> {
  const { id, session } = works.current;
  history.replaceState({ work: id }, '', await toFragment(session));
  try {
    await navigator.clipboard.writeText(location.href);
    notify('The link is on the clipboard. It holds the input and the options.');
  } catch {
    notify('The link is in the address bar. It holds the input and the options.');
  }
}

function download(): void {
  if (!workbench.bytes) return notify('It is still compiling.');
  const { source, title, session } = works.current;
  const stem = title.replace(/\.[^.]*$/, '') + (typeof session.input === 'string' ? '' : '.reloop');
  const href = URL.createObjectURL(new Blob([workbench.bytes], { type: 'application/wasm' }));
  html('a', { href, download: `${source === 'file' ? stem : 'module'}.wasm` }).click();
  URL.revokeObjectURL(href);
}

list.prepend(...EXAMPLES.map(({ title }, value) => html('option', { value }, title)));
list.addEventListener('change', () => {
  forgetLink();
  open(works.kept.find(({ id }) => list.value === `kept ${id}`) ?? works.add(exampleWork(Number(list.value))));
});
onClick('open', () => chooser.click());
chooser.addEventListener('change', () => {
  openFile(chooser.files?.[0]).catch(complain);
  chooser.value = ''; // so that the same file can be chosen again
});
onClick('download', download);
onClick('share', () => share().catch(complain));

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

// The editor and the text fields undo their own changes.
addEventListener('keydown', ({ key, ctrlKey, metaKey, shiftKey, defaultPrevented, target }) => {
  const isInField = target instanceof HTMLInputElement && target.type === 'text';
  if (key === 'z' && (ctrlKey || metaKey) && !shiftKey && !defaultPrevented && !isInField) goBack();
});

addEventListener('pageshow', ({ persisted }) => {
  if (persisted && storage.isOvertaken) location.reload();
});
addEventListener('hashchange', () => void followAddress().catch(complain));
const restored = works.current;
await followAddress().catch(complain);
if (works.current === restored) showCurrent();
