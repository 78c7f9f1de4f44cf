// Programs with one outcome, by size. Each gives { files, args }, and `sizes` are tried in order.
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const from = (first, last, step = 1) => Array.from({ length: (last - first) / step + 1 }, (_, i) => first + i * step);
const script = (name, text) => ({ files: { [name]: text }, args: [name] });

export const items = Object.fromEntries(from(0, 99).map((id) => [`items/${id}.json`, JSON.stringify({ id, name: `item ${id}` })]));

function reactList(size) {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, 'rows.jsx')],
    bundle: true,
    write: false,
    jsx: 'automatic',
    tsconfigRaw: {},
    define: { 'process.env.NODE_ENV': '"production"', SIZE: String(size) },
  });
  return { files: { 'index.html': '<!doctype html><div id="app"></div><script src="app.js"></script>', 'app.js': outputFiles[0].text }, args: ['index.html'] };
}

export const workloads = [
  {
    work: 'Distinct fetches, each with its body',
    sizes: from(4, 14),
    make: (size) => script('main.js', `const load = async (id) => (await fetch(\`items/\${id}.json\`)).json();
Promise.all(Array.from({ length: ${size} }, (_, id) => load(id))).then((items) => console.log(items.map((item) => item.name).join()));`),
  },
  {
    work: 'Identical fetches that add to a counter',
    sizes: [4, 5, 6, 7, ...from(10, 100, 10)],
    make: (size) => script('main.js', `let count = 0;
async function increment() {
  await (await fetch('items/0.json')).json();
  count++;
}
Promise.all(Array.from({ length: ${size} }, increment)).then(() => console.log(count));`),
  },
  {
    work: 'Fetches into a `Map`, each with a timeout of 8 s',
    sizes: from(4, 14),
    make: (size) => script('main.js', `const byId = new Map();
async function load(id) {
  const response = await fetch(\`items/\${id}.json\`, { signal: AbortSignal.timeout(8000) });
  byId.set(id, await response.json());
}
Promise.all(Array.from({ length: ${size} }, (_, id) => load(id))).then(() => console.log(byId.size));`),
  },
  {
    work: 'Jobs through a limiter of 3',
    sizes: [4, 5, 6, 7, 8, ...from(12, 96, 12)],
    make: (size) => script('main.js', `const names = [];
let next = 0;
async function lane() {
  while (next < ${size}) {
    const id = next++;
    names[id] = (await (await fetch(\`items/\${id}.json\`)).json()).name;
  }
}
Promise.all([lane(), lane(), lane()]).then(() => console.log(names.join()));`),
  },
  {
    work: 'Files that Node reads at once',
    sizes: [...from(6, 12), ...from(16, 64, 4)],
    make: (size) => script('main.cjs', `const { readFile } = require('node:fs/promises');
const load = async (id) => JSON.parse(await readFile(\`items/\${id}.json\`, 'utf8'));
Promise.all(Array.from({ length: ${size} }, (_, id) => load(id))).then((items) => console.log(items.length));`),
  },
  { work: 'Rows that a React list loads', sizes: from(2, 10), make: reactList },
];

// Every order leaves another state.
export const neverMerges = script('main.js', `const order = [];
for (let id = 0; id < 9; id++) fetch('items/0.json').then(() => order.push(id) === 9 && console.log(order.length));`);
