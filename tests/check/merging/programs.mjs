// Generated programs in which many orders come to the same state, and some to one that differs in a
// way that is easy to overlook. Each prints its state only at the end.
import { seeded } from '../../support/random.mjs';

export const STATE = `let n = 0, text = '', last, timer, late, open, rounds = 0;
const list = [], shared = {}, map = new Map(), set = new Set(), weak = new WeakMap(), marks = [Symbol(), {}], names = [0, 1, 2].map((i) => 'q' + i);
const bytes = new Uint8Array(2), stop = new AbortController(), entries = map.keys();
const steps = (function* () { for (let i = 0; ; i++) yield i % 3; })();
const sleep = (ms) => new Promise((done) => setTimeout(done, ms)), gate = new Promise((...both) => { open = both; });
const show = (keepsOrder) => JSON.stringify([n, text, last, list, list.map((item) => list.indexOf(item)), [...bytes], [marks[1], ...list].map((key) => weak.get(key)),
  ...keepsOrder ? [shared, [...map], [...set], [...late ?? []]] : [late?.size, shared.k0, shared.k1, shared[names[0]], shared[1], map.get(0), map.get('m1'), map.size, set.has(1)]]);`;

// Statements that change the state without waiting. `mine` is a variable of the caller's.
export function effectsFor(host, { below, pick }) {
  const ms = () => pick([0, 1, 5, 10, 30]);
  return [
    () => 'n++;', () => 'n++;', () => '', () => '',
    () => `n = n * 2 % ${3 + below(3)};`,
    () => `list[${below(4)}] = ${pick(['n', '1', '"x" + n', '{ n }', 'marks', '{}', '0.5', 'n / 4'])};`,
    () => `delete list[${below(3)}];`,
    () => `list.push(${below(2)});`,
    () => `shared['k' + ${pick(['n', 0, 1, 2])}] = ${below(2)};`,
    () => `shared['k' + ${below(3)}] = 1;`,
    () => `shared[${below(3)}] = 1;`,
    () => `shared[names[${below(3)}]] = ${pick([1, 'n'])};`,
    () => `delete shared['k' + ${below(2)}];`,
    () => `Object.${pick(['freeze', 'preventExtensions'])}(shared);`,
    () => `map.set(${pick([0, 1, 'marks', '"m" + n'])}, ${below(2)});`,
    () => `map.set(${below(3)}, 1);`,
    () => `map.delete(${below(2)});`,
    () => `set.${pick(['add', 'add', 'delete'])}(${below(3)});`,
    () => `last = ${pick(['Object.keys(shared)[0]', '[...map.keys()][0]', 'entries.next().value', 'set.union(set).values().next().value', 'Object.entries({ ...shared })[0]', 'structuredClone(set).values().next().value'])};`,
    () => `(late ??= new Set()).${pick(['add', 'add', 'add', 'delete'])}(${pick([0, 1, 2, 'n', '"s" + n'])});`,
    () => `(late ??= new Set([3])).add(${below(3)}); if (late.size > 2) last = [...${pick(['late', 'structuredClone(late)', 'late.intersection(new Set([0, 1, 2, 3, 4]))', 'late.difference(set)', 'late.symmetricDifference(set)'])}][1];`,
    () => `Promise.race([gate, ${pick(['n', 'sleep(1)', 'new Promise(() => {})'])}]).then(() => n++, () => { text += 'r'; }); if (n > 1) open[${below(2)}]();`,
    () => `new Promise((done) => { ${pick(['', 'mine = ', 'if (n) '])}gate.then(done${pick(['', ', done'])})${pick(['', '.then(() => n++)'])}; if (n !== 1) done(); }); if (n > 1) open[${below(2)}](); mine?.then?.(() => n++);`,
    () => 'for (const key in shared) { text = key; break; }',
    () => 'map.forEach((value, key) => { last = String(key); });',
    () => `weak.set(${pick(['marks[1]', '{}'])}, n);`,
    () => `weak.set(list[${below(2)}] = {}, n); last = weak.get(Object(list[0]));`,
    () => `text += '${pick(['a', 'b'])}';`,
    () => `bytes[${below(2)}] ${pick(['+=', '=', '^='])} ${1 + below(2)};`,
    () => `mine = ${pick(['n', 'text', 'list.length', '{ ["p" + n]: 1 }'])};`,
    () => 'if (mine !== undefined) list[5] = mine;',
    () => `setTimeout(() => { text += '${below(2)}'; }, ${ms()});`,
    () => `clearTimeout(timer); timer = setTimeout(() => n++, ${pick([ms(), 400, 700])});`,
    () => `n += performance.now() > ${pick([10, 25, 40])};`,
    () => 'stop.abort();',
    () => 'n += steps.next().value;',
    () => 'n += Math.random() < 0.5;',
    () => `if (n === ${below(3)}) console.info('seen');`,
    () => `if (n === ${1 + below(3)}) Promise.reject(new Error('bad'));`,
    () => `(marks[2] ??= []).${pick(['push', 'unshift'])}(new File([], 'a')); last = marks[2][0].lastModified < marks[2].at(-1).lastModified;`,
    ...(host === 'node' ? [] : [
      () => `document.body.insertAdjacentHTML('beforeend', '<${pick(['b', 'i'])}>'); last = document.body.children[${below(3)}]?.tagName;`,
      () => `document.body.firstChild?.remove(); n += document.getElementsByTagName('b').length;`,
      () => `clearTimeout(${2 + below(4)});`,
      () => `document.body.${pick(['append', 'prepend'])}('${below(2)}');`,
      () => `document.body.classList.toggle('c${below(2)}');`,
      () => `localStorage['k${below(2)}'] = n;`,
      () => "last = URL.createObjectURL(new Blob()).slice(-1) < '8';",
    ]),
  ];
}

function waitsFor(host, { below, pick }) {
  const ms = () => pick([0, 1, 5, 10, 10, 20, 30]), file = () => `'d${below(3)}.txt'`;
  const anywhere = [
    () => `await sleep(${ms()});`,
    () => `await sleep(${pick([300, 600, 900])});`,
    () => `await new Promise((done) => { let left = 2; const id = setInterval(() => { if (!--left) { clearInterval(id); done(); } }, ${ms()}); });`,
    () => 'await new Promise((done) => { const { port1, port2 } = new MessageChannel(); port1.onmessage = () => done(port1.close()); port2.postMessage(0); });',
    () => "await import('./lib.mjs');",
    () => "text += await new Blob(['b']).text();",
  ];
  if (host === 'node') return [
    ...anywhere,
    () => `last = JSON.parse(await fs.readFile(${file()}, 'utf8'));`,
    () => `await fs.readFile(${file()});`,
    () => `await fs.stat(${file()});`,
    () => `await fs.stat(${file()});`,
    () => `await fs.writeFile('out.txt', '${below(2)}');`,
    () => "text = await fs.readFile('out.txt', 'utf8').catch(() => 'none');",
    () => `await fs.writeFile('out${below(3)}.txt', '');`,
    () => `last = await Promise.all([0, 1].map((i) => fs.stat('out' + i + '.txt'))).then(([a, b]) => a.${pick(['ino < b.ino', 'mtime < b.mtime', 'size'])}, () => 'none');`,
    () => 'await new Promise(setImmediate);',
    () => "await new Promise((done) => new (require('node:worker_threads').Worker)('./echo.cjs').once('message', done));",
  ];
  return [
    ...anywhere,
    () => `await fetch(${file()});`,
    () => `await fetch(${file()});`,
    () => `last = await (await fetch(${file()})).json();`,
    () => `await new Promise((done, fail) => { const id = setTimeout(() => done(n += 5), ${pick([4000, 5010, 8000])}); fetch(${file()}).then(() => done(clearTimeout(id))); });`,
    () => `await Promise.race([sleep(${ms()}).then(() => n++), fetch('d0.txt', { signal: stop.signal }).catch(() => { n += 7; })]);`,
    () => `await fetch(${file()}, stop).then((response) => response.text()).catch(() => { text += '${below(3)}'; });`,
    () => `await new Promise((done) => { const request = new XMLHttpRequest(); request.open('GET', ${file()}); request.onload = done; request.send(); });`,
    () => `await new Promise((done) => { const request = new XMLHttpRequest(); request.open('GET', ${file()}); request.onloadend = () => done(n += !request.status); request.send(); sleep(${ms()}).then(() => { request.timeout = ${pick([12, 8000])}; }); });`,
    () => `for await (const chunk of (await fetch(${file()})).body.pipeThrough(new TextDecoderStream())) text += chunk[0];`,
    () => `await new Promise((done) => { database.then((db) => { db.transaction('s', 'readwrite').objectStore('s').${pick(['put(n, 0)', 'get(0)'])}.onsuccess = ({ target }) => done(last = target.result); }); });`,
    () => `await navigator.locks.request('lock${below(2)}', () => ${pick(['n', 'sleep(5)', "fetch('d0.txt')"])});`,
    () => "await new Promise((done) => { const reader = new FileReader(); reader.onload = () => done(); reader.readAsText(new Blob(['b'])); });",
    () => `await new Promise((done) => { new ${pick(['Intersection', 'Resize'])}Observer((_, observer) => done(observer.disconnect())).observe(document.body.appendChild(document.createElement('p'))); });`,
    () => "last = await (await fetch('api/count')).text();",
    () => "await new Promise((done) => { const socket = new WebSocket('api/socket'); socket.onmessage = ({ data }) => done(socket.close(), last = data); });",
    () => 'await new Promise((done) => requestAnimationFrame(() => done()));',
    () => 'await new Promise((done) => requestIdleCallback(() => done()));',
    () => `await scheduler.postTask(() => {}, { priority: '${pick(['background', 'user-visible', 'user-blocking'])}' });`,
    () => 'await new Promise((done) => { const { port1, port2 } = new MessageChannel(); port2.postMessage(0); setTimeout(() => { port1.onmessage = () => done(); }); });',
    () => 'await new Promise((done) => { const id = ++rounds; echo.addEventListener("message", ({ data }) => data === id && done()); echo.postMessage(id); });',
    () => "await new Promise((done) => { const worker = new Worker('echo.js'); worker.onmessage = () => done(); worker.postMessage(0); });",
  ];
}

export const FILES = {
  ...Object.fromEntries([0, 1, 2].map((i) => [`d${i}.txt`, JSON.stringify({ [`f${i}`]: i, v: i })])),
  'lib.mjs': 'export const ready = true;',
  'server.js': `let count = 0;
export default { fetch(request) {
  if (request.url.endsWith('count')) return new Response(String(count++ % 2));
  const [client, server] = Object.values(new WebSocketPair());
  server.accept();
  server.send(String(count % 2));
  return new Response(null, { status: 101, webSocket: client });
} };`,
  'echo.js': 'onmessage = ({ data }) => postMessage(data);',
  'echo.cjs': "require('node:worker_threads').parentPort.postMessage(0);",
};

// What a program needs first, if it has that text.
const HEADS = {
  'fs.': "const fs = require('node:fs/promises');",
  'echo.add': "const echo = new Worker('echo.js');",
  database: `const database = new Promise((done) => Object.assign(indexedDB.open('db'), {
  onupgradeneeded: ({ target }) => target.result.createObjectStore('s'), onsuccess: ({ target }) => done(target.result) }));`,
};

// Returns { entry, files, options }. A few kinds of statement are drawn for each, so that they meet.
export function generate(host, seed) {
  const random = seeded(seed), { below, pick } = random;
  const some = (all, most) => Array.from({ length: 1 + below(most) }, () => pick(all));
  const waits = some(waitsFor(host, random), 3), effects = some(effectsFor(host, random), 4);
  // Each wraps a wait, and uses a variable afterwards in a way of its own, or does not.
  const around = [
    (wait) => wait, (wait) => wait, (wait) => wait,
    (wait) => `{ const seen = n; ${wait} list[6] = seen; }`,
    (wait) => `{ const seen = n; text += seen > 9; ${wait} }`,
    (wait) => `{ const seen = n; try { ${wait} throw 0; } catch { last = seen; } }`,
    (wait) => `{ const seen = n; try { text += ''; } finally { ${wait} } last = seen; }`,
    (wait) => `{ const seen = n; for (let round = 0; ; round++) { last = seen; if (round) break; ${wait} } }`,
    (wait) => `{ const seen = n, get = () => seen; ${wait} last = get(); }`,
    (wait) => `await (async function (seen) { ${wait} last = arguments[${below(2)}]; })(n, text);`,
  ];
  const wraps = some(around, 2);
  const actor = () => `async () => { let mine; ${some([0], 2).map(() => `${pick(wraps)(pick(waits)())} ${pick(effects)()}`).join(' ')} return ${pick(['', '', 'n % 2', 'text', '1'])}; }`;
  const twin = below(3) ? null : actor(), keepsMany = twin && below(2);
  const actors = keepsMany ? Array(5).fill('twin') : Array.from({ length: 3 + below(2) }, () => (twin && below(4) ? 'twin' : actor()));
  const peek = keepsMany ? pick(['', '', 'sleep(5).then(() => n === 2 && jobs[1].then(() => { last = n; }));']) : '';
  const body = `${twin ? `const twin = ${twin};` : ''}
${keepsMany ? 'const jobs =' : 'Promise.all('}[\n${actors.join(',\n')}\n].map((run) => run())${keepsMany ? `;\n${peek}\nPromise.all(jobs` : ''})
  .then((all) => console.log(show(${below(2)}), all));\n`;
  const head = Object.entries(HEADS).filter(([name]) => body.includes(name)).map(([, text]) => `${text}\n`).join('');
  const entry = host === 'node' ? 'main.cjs' : 'main.js';
  const options = [...(body.includes('api/') ? ['--server', 'server.js'] : []), ...pick([[], [], [], [], ['--strict'], ['--late', '12', '--latency', '25'], ['--until', '40'], ['--max-tasks', '40']])];
  return { entry, files: { ...FILES, [entry]: `${head}${STATE}\n${body}` }, options };
}
