// Seeded uses of IndexedDB, which must give the same results in gyre and in Chromium.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launch, withChromium } from '../support/playground.mjs';
import { seeded } from '../support/random.mjs';
import { inChromium, inGyre, site } from './support.mjs';

const browser = await launch();
after(() => browser?.close());

async function exercise(log, { below, pick }) {
  const show = (value) => JSON.stringify(value, (_, each) => (each instanceof ArrayBuffer ? `bytes ${new Uint8Array(each)}` : each));
  const key = () => pick([below(9), below(9), -1.5, 'a', 'a\0', '\uffff', '😀', new Date(3), Uint8Array.of(0, below(3)).buffer, [below(2)], [0, 'a'], []]);
  const range = () => {
    const [low, high] = [key(), key()].sort((a, b) => indexedDB.cmp(a, b));
    return pick([() => undefined, () => low, () => IDBKeyRange.bound(low, high, !below(2), !below(2)), () => IDBKeyRange.upperBound(high, !below(2))])();
  };
  const record = () => ({ ...(below(3) && { id: key() }), tags: [key(), key(), null], name: key() });
  const opening = indexedDB.open('db');
  opening.onupgradeneeded = () => {
    const store = opening.result.createObjectStore('s', { keyPath: 'id', autoIncrement: true });
    store.createIndex('tags', 'tags', { multiEntry: true });
    store.createIndex('pair', ['name', 'id']);
    store.createIndex('name', 'name', { unique: true });
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
  const result = (request) => new Promise((resolve) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = (event) => resolve(request.error.name, event.preventDefault());
  });
  for (let round = 0; round < 25; round++) {
    const store = opening.result.transaction('s', 'readwrite').objectStore('s');
    const source = () => pick([store, ...[...store.indexNames].map((name) => store.index(name))]);
    const walk = async () => {
      const request = source().openCursor(range(), pick(['next', 'prev', 'nextunique', 'prevunique']));
      for (let cursor; (cursor = await result(request));) {
        log(show([cursor.key, cursor.primaryKey, cursor.value]));
        if (!below(6)) log(show(await result(below(2) ? cursor.delete() : cursor.update({ ...cursor.value, name: key() }))));
        pick([() => cursor.continue(), () => cursor.continue(), () => cursor.advance(2), () => cursor.continue(key())])();
      }
    };
    for (let step = 0; step < 12; step++) {
      try {
        const action = pick([
          () => store.put(record()), () => store.put(record()), () => store.add(record()), () => store.delete(key()), () => source().get(range()),
          () => source().getAllKeys(range(), below(4)), () => source().count(range()), walk,
        ])();
        log(round, show(await (action instanceof Promise ? action : result(action))));
      } catch (error) {
        log(error.name);
      }
    }
    if (!below(4)) store.transaction.abort();
  }
}

for (const seed of [1, 2, 3, 4]) {
  test(`random operations, seed ${seed}`, withChromium, async () => {
    const root = site(`<!doctype html><meta charset=utf-8><script>
      (${exercise})((...values) => console.log(values.join(' ')), (${seeded})(${seed})).then(() => console.log('done'))</script>`);
    assert.deepEqual(inGyre(root), await inChromium(browser, root));
  });
}
