// Builds elements. Strings become text nodes and attribute values, so nothing from the input can be markup.
export type Child = Node | string;
export type Attributes = Record<string, string | number | undefined>;

export function html<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes = {}, ...children: Child[]) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/** Sets an attribute unless it has that value, which would cost the browser as much as another one. */
export function change(element: Element, name: string, value: string): void {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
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
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === '';
}
