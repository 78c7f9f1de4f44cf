// Holds the word "guaranteed" to Chromium: a name or an element's property either agrees with it, or is named.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { check, output, run } from '../support/gyre.mjs';
import { launch, withChromium } from '../support/playground.mjs';
import { inChromium, site } from './support.mjs';

const browser = await launch();
after(() => browser?.close());

async function askChromium(source) {
  const [answer] = await inChromium(browser, site(`<!doctype html><script>${source}; console.log('done')</script>`));
  return JSON.parse(answer);
}

const NOTES_PER_RUN = 15;

test('no name that Chromium has is silently undefined', withChromium, async () => {
  const paths = await askChromium(`
    const keys = (object) => (Object(object) === object ? Object.getOwnPropertyNames(object) : []);
    console.log(JSON.stringify(keys(window).flatMap((name) => [[name], ...(/^[A-Z]/.test(name) ? [
      ...keys(window[name]).map((key) => [name, key]),
      ...keys(window[name]?.prototype).map((key) => [name, 'prototype', key])] : [])])))`);
  const holder = `(path) => path.slice(0, -1).reduce((object, key) => object?.[key], globalThis)`;
  const absent = JSON.parse(
    output(`console.log(JSON.stringify(${JSON.stringify(paths)}.filter((path) => {
      const object = (${holder})(path);
      return object && !(path.at(-1) in object);
    })))`)[0],
  );
  assert.ok(absent.length > 500);
  const silent = [];
  for (let at = 0; at < absent.length; at += NOTES_PER_RUN) {
    const some = absent.slice(at, at + NOTES_PER_RUN);
    const { stderr } = run(`for (const path of ${JSON.stringify(some)}) path.at(-1) in (${holder})(path)`);
    silent.push(...some.filter((path) => !stderr.includes(`${path.at(-1)} is not provided`)).map((path) => path.join('.')));
  }
  // A later Chromium adds names before the standards' IDL has them.
  const allowed = Math.max(0, parseInt(browser.version()) - 156) * 40;
  assert.ok(silent.length <= allowed, silent.join(' '));
});

const TAGS = `a base blockquote body br button canvas caption col data datalist del details dialog div dl fieldset font
  form h1 head hr html iframe img input label legend li link map menu meta meter ol optgroup option output p pre progress
  script select slot style table tbody td template textarea time title tr ul`.split(/\s+/);

// What a new element's property holds, and then after each of some assignments.
function probe(tag, key) {
  return [[], ['x'], ['POST'], [''], [7], [-3], [true], [null]].map((given) => {
    const element = document.createElement(tag);
    try {
      if (given.length) element[key] = given[0];
      const value = element[key];
      return `${Object(value) === value ? 'object' : JSON.stringify(value)} ${element.outerHTML}`.replace(/\/(index\.html|stdin[.\w]*)/, '/');
    } catch (error) {
      return error.name;
    }
  });
}

test('every property of an element that is declared exact acts as in Chromium', withChromium, async () => {
  const pairs = JSON.parse(
    output(`console.log(JSON.stringify(${JSON.stringify(TAGS)}.flatMap((tag) => {
      const pairs = [];
      let holder = document.createElement(tag);
      do {
        holder = Object.getPrototypeOf(holder);
        for (const [key, { get }] of Object.entries(Object.getOwnPropertyDescriptors(holder)))
          if (get && !key.startsWith('on')) pairs.push([tag, key]);
      } while (tag === 'div' && holder !== Node.prototype);
      return pairs;
    })))`)[0],
  );
  const source = `console.log(JSON.stringify(${JSON.stringify(pairs)}.map((pair) => (${probe})(...pair))))`;
  const [real, ours] = [await askChromium(source), JSON.parse(output(source)[0])];
  const wrong = pairs
    .map((pair, at) => ({ pair, differences: real[at].flatMap((each, i) => (each === ours[at][i] ? [] : `${each} / ${ours[at][i]}`)) }))
    .filter(({ pair, differences }) => differences.length && check(`(${probe})(...${JSON.stringify(pair)})`).verdict === 'guaranteed')
    .map(({ pair, differences }) => `${pair.join('.')}: ${differences.join('; ')}`);
  assert.ok(pairs.length > 200);
  assert.deepEqual(wrong, []);
});
