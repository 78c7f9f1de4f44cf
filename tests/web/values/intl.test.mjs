import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { check, lines, output, run } from '../../support/gyre.mjs';

function format(locale) {
  const date = new Date(Date.UTC(2024, 2, 9, 14, 5, 7));
  for (const text of [
    new Intl.NumberFormat(locale, { style: 'currency', currency: 'EUR' }).format(1234567.5),
    Intl.NumberFormat(locale, { notation: 'compact' }).format(1234567),
    (0.256).toLocaleString(locale, { style: 'percent', minimumFractionDigits: 1 }),
    new Intl.DateTimeFormat(locale, { dateStyle: 'full', timeStyle: 'short', timeZone: 'UTC' }).format(date),
    date.toLocaleString(locale, { timeZone: 'America/New_York' }),
    date.toLocaleDateString(locale, { month: 'long', timeZone: 'UTC' }),
    new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(-1, 'day'),
    new Intl.ListFormat(locale).format(['a', 'b', 'c']),
    [0, 1, 2].map((count) => new Intl.PluralRules(locale).select(count)).join(),
    ['a10', 'a2', 'B', 'Á1'].sort(new Intl.Collator('en', { numeric: true }).compare).join(),
    'a'.localeCompare('Á', 'en', { sensitivity: 'base' }),
  ]) console.log(text);
}

test('Intl formats as Node does', () => {
  const source = `['en-US', 'de-DE', 'ja'].forEach(${format})`;
  assert.deepEqual(output(source), lines(execFileSync(process.execPath, ['-e', source], { encoding: 'utf8' })));
});

test('Intl is on every host, is sampled, and refuses what it has no data for', () => {
  for (const host of ['browser', 'node']) assert.equal(check('new Intl.NumberFormat().format(1)', '--host', host).verdict, 'stable');
  const { status, stderr } = run('new Intl.NumberFormat("de-CH")');
  assert.equal(status, 2);
  assert.match(stderr, /The locale de-CH is not provided by gyre/);
});

test('a tag that names no language stands for the default locale', () => {
  assert.deepEqual(output(`for (const locales of ['default', 'und', ['default', 'de']]) console.log(new Date(6e9).toLocaleString(locales, { month: 'long' }))`), ['March', 'March', 'März']);
});

test('a change of case is refused in a language with rules of its own', () => {
  assert.deepEqual(output('console.log("Iß".toLocaleLowerCase(), "iß".toLocaleUpperCase("de-CH"))'), ['iß ISS']);
  assert.match(run('"I".toLocaleLowerCase("tr")').stderr, /The case of letters in tr is not provided by gyre/);
});

test('which locales are supported is sampled', () => {
  assert.equal(check('Intl.NumberFormat.supportedLocalesOf("xx")').verdict, 'stable');
});

test('an array hands its locale and options on to its items', () => {
  const source = `const own = [1234.5, null, new Date(0)]; own.push(own);
    console.log(own.toLocaleString('de', { timeZone: 'UTC' })); console.log(new Float32Array([0.5]).toLocaleString('de', { style: 'percent' }))`;
  assert.deepEqual(output(source), ['1.234,5,,1.1.1970, 00:00:00,', '50\u00a0%']);
  assert.deepEqual(output(`console.log(Object.defineProperty(Uint8Array.of(1, 2), 'length', { value: 5 }).toLocaleString())`), ['1,2']);
});
