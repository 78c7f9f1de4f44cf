// Tables of programs. Each has `log`, which prints, and `attempt`, which names what a call throws.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, orders, output } from '../support/gyre.mjs';

const helpers = `
  const log = (...values) => console.log(values.map(String).join(':'));
  const attempt = (action) => { try { action(); return 'ok'; } catch (error) { return error.name; } };`;

export const program = (body) => `${helpers} (${body})();`;

// Rows of [name, function, output of the usual run].
export function prints(rows) {
  for (const [name, body, expected] of rows) {
    test(name, () => assert.equal(output(program(body)).join(' '), expected));
  }
}

// Rows of [name, function, ...every allowed output]. A single output must be guaranteed.
export function allows(rows) {
  for (const [name, body, ...expected] of rows) {
    test(name, () => {
      const report = check(program(body));
      assert.deepEqual(orders(report), expected.sort());
      assert.equal(report.verdict, expected.length > 1 ? 'racy' : 'guaranteed');
    });
  }
}

export const verdict = (body, ...args) => check(program(body), ...args).verdict;
