// Each feature at a usual size and at ten times that. Time and memory should grow tenfold at most.
import assert from 'node:assert/strict';
import { folder } from '../../tests/support/gyre.mjs';
import { serve } from '../../tests/support/playground.mjs';
import { cost, gyre, median } from '../measure.mjs';

const repeat = (n, line) => Array.from({ length: n }, (_, i) => line(i)).join('\n');
const script = (source) => (n) => ({ 'main.mjs': `const n = ${n};\n${source}\nconsole.log('done');` });
const served = (source, handler) => (n) => ({ ...script(source)(n), 'server.js': `export default { async fetch(request) { ${handler} } };` });
const SERVED = ['run', 'main.mjs', '--server', 'server.js'];
const ROWS = `const list = document.body.appendChild(document.createElement('ul'));
  for (let i = 0; i < n; i++) list.appendChild(document.createElement('li')).className = 'row r' + i % 10;`;
const chain = script('for (let i = 0; i < n; i++) await new Promise((resolve) => setTimeout(resolve, 5));');

// What is counted, its usual number, the files for a number, and the command.
const works = [
  ['DOM edits', 5000, script(`${ROWS} for (let i = 0; i < n; i++) list.prepend(list.lastChild); while (list.firstChild) list.firstChild.remove();`)],
  ['rows under 20 selector queries', 2000, script(`${ROWS} for (let i = 0; i < 10; i++) list.querySelectorAll('ul > .r' + i + ' + li'), list.querySelectorAll('li:nth-child(' + i + 'n)');`)],
  ['rows through `innerHTML`', 500, script(`document.body.innerHTML = '<p class="a">Some <b>text</b> &amp; more</p>'.repeat(n); document.body.innerHTML;`)],
  ['custom elements, each with a shadow tree and a slot', 1000, script(`customElements.define('list-row', class extends HTMLElement {
      connectedCallback() { this.attachShadow({ mode: 'open' }).append('Row ', document.createElement('slot')); }
    });
    const list = document.body.appendChild(document.createElement('list-row'));
    for (let i = 0; i < n; i++) list.appendChild(document.createElement('list-row')).append(i);`)],
  ['rows under an `IntersectionObserver`', 1000, script(`${ROWS} await new Promise((resolve) => {
      const observer = new IntersectionObserver(resolve);
      for (const row of list.children) observer.observe(row);
    });`)],
  ['fetches of a file', 200, (n) => ({ ...script(`for (let i = 0; i < n; i++) await (await fetch('/data.json?' + i)).json();`)(n), 'data.json': JSON.stringify(Array(100).fill({ id: 1 })) })],
  ['chunks through a pipe and a transform', 2000, script(`let i = 0;
    await new ReadableStream({ pull: (out) => (i++ < n ? out.enqueue('line') : out.close()) }).pipeThrough(new TextEncoderStream()).pipeTo(new WritableStream());`)],
  ['requests to a server script', 500, served(`for (let i = 0; i < n; i++) await (await fetch('/', { method: 'POST', body: i })).json();`,
    'return Response.json(await request.text());'), SERVED],
  ['chunks of a streamed response', 2000, served(`for await (const chunk of (await fetch('/?' + n)).body);`,
    `let left = Number(new URL(request.url).search.slice(1));
    return new Response(new ReadableStream({ pull: (out) => (left-- ? out.enqueue(new Uint8Array(100)) : out.close()) }));`), SERVED],
  ['echoes on a `WebSocket`', 2000, served(`const socket = new WebSocket('/');
    socket.onopen = () => { for (let i = 1; i <= n; i++) socket.send(i); };
    await new Promise((resolve) => { socket.onmessage = ({ data }) => data == n && resolve(); });`,
    `const [webSocket, kept] = Object.values(new WebSocketPair());
    kept.accept();
    kept.onmessage = ({ data }) => kept.send(data);
    return new Response(null, { status: 101, webSocket });`), SERVED],
  ['server-sent events', 2000, (n) => ({
    ...script(`await new Promise((resolve) => { new EventSource('events').onerror = ({ target }) => resolve(target.close()); });`)(n),
    events: repeat(n, (i) => `id: ${i}\ndata: {"price":${i}}\n`),
    'events.headers': 'Content-Type: text/event-stream',
  })],
  ['objects in a structured clone', 10000, script(`structuredClone(Array.from({ length: n }, (_, id) => ({ id, tags: ['a', id] })));`)],
  ['workers at once', 8, script(`await Promise.all(Array.from({ length: n }, () => new Promise((resolve) => { new Worker('data:,postMessage(1)').onmessage = resolve; })));`)],
  ['modules', 100, (n) => ({
    ...Object.fromEntries(Array.from({ length: n }, (_, i) => [`m${i}.mjs`, `export const v${i} = ${i};`])),
    ...script(repeat(n, (i) => `import { v${i} } from './m${i}.mjs';`))(n),
  })],
  ['lines of TypeScript', 1000, (n) => ({ 'main.ts': `${repeat(n, (i) => `function f${i}(a: number): string { return String(a as unknown); }`)}\nconsole.log('done');` }), ['run', 'main.ts']],
  ['tasks', 2000, chain, ['run', 'main.mjs', '--trace', 'trace.json']],
  ['tasks', 2000, chain, ['view', 'main.mjs', '-o', 'out.html']],
  ['lines of output', 2000, (n) => ({ 'main.js': `for (let i = 0; i < ${n}; i++) Promise.resolve(i).then(console.log);` }), ['compare', 'main.js']],
  ['tests', 50, (n) => ({ 'a.test.js': repeat(n, (i) => `test('t${i}', async () => { await Promise.all([2, 1].map((ms) => new Promise((r) => setTimeout(r, ms)))); });`) }), ['test', 'a.test.js', '--host', 'browser']],
];

function measure(files, args) {
  const verify = (output) => args[0] === 'run' && assert.equal(output, 'done\n');
  return cost([gyre, ...args], { runs: 3, cwd: folder(files), verify });
}

// Elapsed time, since the server and the process that it starts for each request share the work.
async function request(url, n) {
  const files = [{ name: 'main.mjs', text: chain(n)['main.mjs'] }], times = [];
  for (let run = 0; run < 5; run++) {
    const start = performance.now();
    const response = await fetch(new URL('/run', url), { method: 'POST', headers: { origin: new URL(url).origin }, body: JSON.stringify({ want: 'run', files, options: [] }) });
    const text = await response.text();
    assert.ok(response.ok, text);
    times.push(performance.now() - start);
  }
  return { ms: median(times) };
}

export default async function* () {
  for (const [what, n, files, args = ['run', 'main.mjs']] of works) {
    const [usual, large] = [n, 10 * n].map((size) => measure(files(size), args));
    const work = `\`${args[0]}${args[2] === '--trace' ? ' --trace' : ''}\`: ${n.toLocaleString('en')} ${what}`;
    yield { work, usual, large };
  }
  yield { work: '`site`: the glossary', usual: measure({}, ['site', 'out']) };
  const server = await serve();
  try {
    yield { work: '`serve`: a run of 200 tasks, elapsed', usual: await request(server.url, 200), large: await request(server.url, 2000) };
  } finally {
    await server.stop();
  }
}
