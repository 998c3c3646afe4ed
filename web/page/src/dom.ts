// Builds elements. Strings become text nodes and attribute values, so nothing from the input can be markup.
export type Child = Node | string;
type Attributes = Record<string, string | number | undefined>;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

// Each element that `updateChildren` placed, as it was then.
const originals = new WeakMap<Element, Node>();

/** Like replaceChildren, but children that would not change stay, which saves the browser laying them out again. */
export function updateChildren(parent: Element, wanted: Element[]): void {
  const present = [...parent.children];
  for (const surplus of present.slice(wanted.length)) surplus.remove();
  for (const [index, element] of wanted.entries()) {
    const old = present[index];
    if (old && originals.get(old)?.isEqualNode(element)) continue;
    originals.set(element, element.cloneNode(true));
    if (old) old.replaceWith(element);
    else parent.append(element);
  }
}

/** An element of index.html. */
export function byId<E extends Element>(id: string, type: new () => E): E {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

export const part = (id: string) => byId(id, HTMLElement);

export function onClick(id: string, action: () => unknown): HTMLButtonElement {
  const button = byId(id, HTMLButtonElement);
  button.addEventListener('click', () => void action());
  return button;
}

/** Shows `text` in an element, or hides the element if there is none. */
export function say(element: HTMLElement, text = ''): void {
  element.textContent = text;
  element.hidden = text === '';
}
