// What a visitor does on the built page.
import { pathOf } from '../../tests/cli/reloop.mjs';
import { launch, serveFolder } from './browser.mjs';

class Visitor {
  /** Exceptions, failed requests, and requests to other hosts. */
  faults = [];

  constructor(page, url) {
    this.page = page;
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('response', (response) => response.ok() || this.faults.push(`${response.status()} for ${response.url()}`));
    page.on('request', (request) => request.url().includes(new URL(url).origin) || this.faults.push(`asked for ${request.url()}`));
  }

  /** Waits until the views show the present input. */
  settle() {
    return this.page.waitForFunction(() => !document.querySelector('[aria-busy=true]'));
  }

  /**
   * Lets a frame pass around a click, as a person must: only then does CodeMirror hear of a scroll. If it gets the
   * focus at the top of a pane before that, it takes the scroll for a browser's slip and undoes it, under the pointer.
   */
  async scrollAndClick(selector) {
    const frame = () => this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.locator(selector).first().scrollIntoViewIfNeeded();
    await frame();
    await this.page.click(selector);
    await frame();
  }

  async press(name) {
    await this.page.getByRole('button', { name, exact: true }).click();
    await this.settle();
  }

  async select(label, option) {
    await this.page.getByRole('combobox', { name: label }).selectOption(option);
    await this.settle();
  }

  async tick(label, checked = true) {
    await this.page.getByLabel(label, { exact: true }).setChecked(checked);
    await this.settle();
  }

  /** `content` is text, bytes, or an object to save as JSON. */
  async drop(name, content) {
    await this.offer(name, content);
    await this.page.getByRole('heading', { name }).waitFor();
    await this.settle();
  }

  /** Drops a file that the page may refuse. */
  async offer(name, content) {
    const bytes = Buffer.from(typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content));
    const dataTransfer = await this.page.evaluateHandle(([name, base64]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))], name));
      return transfer;
    }, [name, bytes.toString('base64')]);
    await this.page.dispatchEvent('#graph', 'drop', { dataTransfer });
  }

  /** Replaces the editor's text. */
  async write(text) {
    await this.page.locator('#editor .cm-content').focus();
    await this.page.keyboard.press('ControlOrMeta+a');
    await this.page.keyboard.insertText(text);
    await this.settle();
  }

  async pickFunction(query) {
    await this.page.getByRole('combobox', { name: 'Function' }).fill(query);
    await this.page.keyboard.press('Enter');
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  async download() {
    const [download] = await Promise.all([this.page.waitForEvent('download'), this.press('Download .wasm')]);
    return Buffer.concat(await (await download.createReadStream()).toArray());
  }

  async start(args = {}) {
    for (const [name, value] of Object.entries(args)) await this.page.locator('#run-form').getByLabel(name, { exact: true }).fill(value);
    await this.press('Run');
  }

  /** Returns the outcome. */
  async run(args) {
    await this.start(args);
    await this.page.locator('#run-stop').waitFor({ state: 'hidden' });
    await this.settle();
    return this.text('#run-outcome');
  }

  text(selector) {
    return this.page.locator(selector).textContent();
  }

  texts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  count(selector) {
    return this.page.locator(selector).count();
  }

  /** The ids of the blocks that a selector finds. */
  blocks(selector) {
    return this.page.locator(selector).evaluateAll((all) => all.map(({ dataset }) => dataset.block));
  }

  /** For each block in the graph that has a badge, its text. */
  async badges() {
    const [blocks, texts] = [await this.blocks('#graph .node:has(.badge)'), await this.texts('#graph .node .badge')];
    return Object.fromEntries(blocks.map((block, i) => [block, texts[i]]));
  }

  async figures() {
    const [bytes, dispatchers, copies] = (await this.texts('.figures dd')).map((text) => Number(text.replaceAll(',', '')));
    return { bytes, dispatchers, copies };
  }
}

export async function openSite() {
  const [browser, server] = await Promise.all([launch(), serveFolder(pathOf('web/dist'))]);
  return {
    /** With a `context`, it is one more tab of an earlier visitor's browser. */
    async visit({ fragment = '', context, ...options } = {}) {
      const page = await (context ?? await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options })).newPage();
      page.setDefaultTimeout(60_000);
      const visitor = new Visitor(page, server.url);
      await page.goto(server.url + fragment);
      await visitor.settle();
      return visitor;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
