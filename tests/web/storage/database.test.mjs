// The orders of IndexedDB, which the standard fixes. tests/dom/database.test.mjs holds its results to Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { check, folder, gyre, orders, project } from '../../support/gyre.mjs';
import { program } from '../cases.mjs';
/* global log, attempt, idb, Dexie */

const opened = (body) => program(`() => {
  const opening = indexedDB.open('db');
  opening.onupgradeneeded = () => ['a', 'b'].forEach((name) => opening.result.createObjectStore(name));
  opening.onsuccess = () => (${body})(opening.result);
}`);

for (const [name, body, ...expected] of [
  ['a transaction outlives microtasks, and no task', async (db) => {
    const store = db.transaction('a', 'readwrite').objectStore('a');
    await null;
    await new Promise((resolve) => (store.put(1, 1).onsuccess = resolve));
    log(attempt(() => store.put(2, 2)));
    setTimeout(() => log(attempt(() => store.put(3, 3))));
  }, 'ok TransactionInactiveError'],
  ['readers run side by side, and a writer waits for both', (db) => {
    for (const [who, mode] of [['one', 'readonly'], ['two', 'readonly'], ['writer', 'readwrite'], ['late', 'readonly']])
      db.transaction('a', mode).objectStore('a').count().onsuccess = () => log(who);
  }, 'one two writer late', 'two one writer late'],
  ['writers of different stores do not wait for each other', (db) => {
    for (const store of ['a', 'b']) db.transaction(store, 'readwrite').oncomplete = () => log(store);
  }, 'a b', 'b a'],
  ['a failed request aborts, fails the rest, and is undone before the next transaction', (db) => {
    const store = db.transaction('a', 'readwrite').objectStore('a');
    for (const key of [1, 1, 2]) store.add(0, key).onerror = ({ target }) => log(target.error.name);
    db.onabort = ({ target }) => log('abort', target.error.name);
    db.transaction('a').objectStore('a').count().onsuccess = ({ target }) => log(target.result);
  }, 'ConstraintError AbortError abort:ConstraintError 0'],
  ['a listener that throws aborts, but one whose microtask throws does not', (db) => {
    onerror = () => true;
    for (const listener of [() => queueMicrotask(() => null.x), () => null.x]) {
      const transaction = db.transaction('a', 'readwrite');
      transaction.objectStore('a').put(0, 0).onsuccess = listener;
      transaction.oncomplete = transaction.onabort = ({ type }) => log(type);
    }
  }, 'complete abort'],
  ['a connection that closes late may or may not block', (db) => {
    db.onversionchange = () => setTimeout(() => log('close', db.close()));
    Object.assign(indexedDB.open('db', 2), { onblocked: () => log('blocked'), onsuccess: () => log('open') });
  }, 'close:undefined open', 'close:undefined blocked open', 'blocked close:undefined open'],
  ['a result that nothing listens to can still be seen to race', (db) => {
    const store = db.transaction('a').objectStore('a');
    const requests = [store.get(1), store.get(2), store.get(3)];
    setTimeout(() => log(requests.filter((request) => request.readyState === 'done').length));
  }, '0', '1', '2', '3'],
  ['a worker that ends lets go of its connection', (db) => {
    db.close();
    const worker = new Worker(URL.createObjectURL(new Blob(['indexedDB.open("db").onsuccess = () => postMessage(0)'])));
    worker.onmessage = () => Object.assign(indexedDB.deleteDatabase('db'), {
      onblocked: () => log('blocked', worker.terminate()),
      onsuccess: ({ oldVersion }) => log('deleted', oldVersion),
    });
  }, 'blocked:undefined deleted:1'],
  ['a frame hears of an upgrade in its parent', (db) => {
    db.close();
    document.body.appendChild(document.createElement('iframe')).contentWindow.indexedDB.open('db').onsuccess = ({ target }) => {
      target.result.onversionchange = ({ newVersion }) => log(newVersion, target.result.close());
      indexedDB.open('db', 5).onsuccess = () => log('upgraded');
    };
  }, '5:undefined upgraded'],
]) {
  test(name, () => {
    const report = check(opened(body));
    assert.deepEqual([orders(report), report.verdict], [expected.sort(), expected.length > 1 ? 'racy' : 'guaranteed']);
  });
}

test('writes that nothing listens to add no schedules', () => {
  const fill = (db) => {
    for (const name of ['a', 'b']) {
      const store = db.transaction(name, 'readwrite').objectStore(name);
      for (let key = 0; key < 500; key++) store.put(key, key);
    }
  };
  const report = check(opened(fill));
  assert.equal(report.verdict, 'guaranteed');
  assert.ok(report.schedules < 100, `${report.schedules} schedules`);
});

function withLibrary(imports, budget, body, ...given) {
  const contents = `${imports}; ${program(`() => (${body})(...${JSON.stringify(given)})`)}`;
  const { outputFiles } = buildSync({ stdin: { contents, resolveDir: project }, bundle: true, write: false, tsconfigRaw: {} });
  return JSON.parse(gyre(['check', join(folder({ 'app.js': outputFiles[0].text }), 'app.js'), '--json', '--budget', budget]).stdout);
}

test('check finds a lost update through idb, and clears its twin', () => {
  const count = async (isAtomic) => {
    const db = await idb.openDB('counts', 1, { upgrade: (fresh) => fresh.createObjectStore('counts').put(0, 'visits') });
    await Promise.all([0, 50].map(async (delay) => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      if (!isAtomic) return db.put('counts', (await db.get('counts', 'visits')) + 1, 'visits');
      const { store, done } = db.transaction('counts', 'readwrite');
      await store.put((await store.get('visits')) + 1, 'visits');
      return done;
    }));
    log(await db.get('counts', 'visits'));
  };
  const report = (isAtomic) => withLibrary("import * as idb from 'idb'", '60s', count, isAtomic);
  assert.deepEqual(orders(report(false)), ['1', '2']);
  assert.deepEqual([orders(report(true)), report(true).verdict], [['2'], 'guaranteed']);
});

test('check finds a race through Dexie, and clears its twin', () => {
  const register = async (isAtomic) => {
    const db = new Dexie('users');
    db.version(1).stores({ users: '++id, name' });
    const ensure = async () => (await db.users.where('name').equals('ada').count()) || db.users.add({ name: 'ada' });
    const call = isAtomic ? () => db.transaction('rw', db.users, ensure) : ensure;
    await db.open();
    await Promise.all([call(), new Promise((resolve) => setTimeout(resolve, 50)).then(call)]);
    log(await db.users.count());
  };
  // Neither search ends, so each takes its whole budget.
  const outputs = (isAtomic) => orders(withLibrary("import Dexie from 'dexie'", isAtomic ? '2s' : '8s', register, isAtomic));
  assert.deepEqual([outputs(false), outputs(true)], [['1', '2'], ['1']]);
});
