// Brings elements into line with a description, touching only what differs from the last one. Making elements and
// setting their text anew is most of what a keystroke would cost. Here too, strings are never markup.
import type { Attributes } from './dom';

export interface Model {
  tag: string;
  attributes: Attributes;
  content: Model[] | string;
  /** Finds its element among its siblings. Of those with one key, the first stands for the first. */
  key: string;
}

export const model = (tag: string, attributes: Attributes, content: Model['content'] = [], key = ''): Model =>
  ({ tag, attributes, content, key: `${tag} ${key}` });

const rendered = new WeakMap<Element, Model>();

function update(element: Element, wanted: Model): void {
  const { attributes: old = {}, content } = rendered.get(element) ?? {};
  rendered.set(element, wanted);
  for (const name in { ...old, ...wanted.attributes }) {
    const value = wanted.attributes[name];
    if (value === old[name]) continue;
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  if (typeof wanted.content === 'string') {
    if (wanted.content !== content) element.textContent = wanted.content;
  } else if (wanted.content.length > 0 || content?.length) {
    if (typeof content === 'string') element.replaceChildren();
    render(element, wanted.content);
  }
}

/** Makes the children of `parent` match `models`, and returns them. */
export function render(parent: Element, models: Model[]): Element[] {
  const spare = new Map<string | undefined, Element[]>();
  for (let child = parent.lastElementChild; child; child = child.previousElementSibling) {
    const key = rendered.get(child)?.key;
    if (!spare.get(key)?.push(child)) spare.set(key, [child]);
  }
  const elements = models.map((wanted) => {
    const element = spare.get(wanted.key)?.pop() ?? document.createElementNS(parent.namespaceURI, wanted.tag);
    update(element, wanted);
    return element;
  });
  for (const surplus of spare.values()) surplus.forEach((element) => element.remove());
  let next = parent.firstElementChild;
  for (const element of elements) {
    if (element === next) next = element.nextElementSibling;
    else parent.insertBefore(element, next);
  }
  return elements;
}
