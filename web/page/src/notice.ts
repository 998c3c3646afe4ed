// A passing message, which is in sight wherever the page is scrolled to.
import { html, part } from './dom';
import { messageOf } from './util';

const notice = part('notice');
notice.addEventListener('animationend', () => notify());

/** Without a text, it takes the last message away. */
export function notify(text = '', undo?: () => void): void {
  notice.textContent = text;
  notice.hidden = text === '';
  for (const fading of notice.getAnimations()) fading.currentTime = 0;
  if (!undo) return;
  const button = html('button', { type: 'button' }, 'Undo');
  button.addEventListener('click', undo);
  notice.append(' ', button);
}

export const complain = (error: unknown) => notify(messageOf(error));
