// The page in Firefox, over WebDriver BiDi. Playwright drives only its own build of Firefox, so this takes Puppeteer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { pathOf } from '../../tests/cli/reloop.mjs';
import { findProgram, serveFolder } from './browser.mjs';

// The test needs only an address on this machine.
const OFFLINE = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
};

test('in Firefox the page loads, compiles, draws and runs', async (t) => {
  const server = await serveFolder(pathOf('web/dist'));
  t.after(server.close);
  const executablePath = findProgram(process.env.FIREFOX ?? 'firefox-esr');
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath, extraPrefsFirefox: OFFLINE, timeout: 120_000 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  await page.setViewport({ width: 1440, height: 900 });
  await page.goto(server.url);

  await page.waitForSelector('#graph [data-block=divisor]', { visible: true });
  const text = (selector) => page.$eval(selector, ({ textContent }) => textContent);
  assert.match(await text('#wasm'), /\(func \$count_primes/);
  await page.click('#run-start');
  await page.waitForSelector('#graph .taken');
  assert.equal(await text('#run-outcome'), 'Result: 8');
  assert.deepEqual(faults, []);
});
