// Makes the program that a host and a seed name: { host, seed, entry, files }.
import { seeded } from '../support/random.mjs';
import * as hosts from './apis.mjs';

const SHARED = `const undo = [], kept = [];
function work(rounds) { let sum = 0; for (let i = 0; i < rounds; i++) sum = (sum + i) % 1000003; kept.push(sum); }`;

// The recorder puts its own code in the place of the comment, and there defines `finished`. A callback that is
// running counts as waiting, even if it cancels itself.
export const HOOK = '/* recorder */';
const IN_BROWSER = `${HOOK}${SHARED}
const waiting = new Set();
let shared;
const channel = () => (shared ??= new MessageChannel());
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
function step(name, rest) {
  const call = () => { const held = {}; waiting.add(held); waiting.delete(call); if (name) console.log(name); rest?.(); cancel(held); };
  waiting.add(call);
  return call;
}
function cancel(call) { if (waiting.delete(call) && !waiting.size) finished(); }
var finished = finished ?? (() => {});`;

const IN_NODE = `${SHARED}
const step = (name, rest) => () => { console.log(name); rest?.(); };
const cancel = () => {};`;

function writer(apis, random) {
  const { below, pick } = random;
  const used = new Set();
  let labels = 0;
  let ids = 0;
  let tasksLeft = 3 + below(3);
  let othersLeft = 1 + below(4);

  function statement(entries, depth) {
    const [name, entry] = pick(Object.entries(entries));
    if ((entry.rare && below(3)) || (entry.once && used.has(name))) return statement(entries, depth);
    used.add(name);
    const label = () => `${name}.${++labels}`;
    const then = () => {
      const [first, rest] = [label(), statements(depth < 3 ? pick([0, 0, 1, 2]) : 0, depth + 1)];
      return rest ? `step('${first}', () => { ${rest} })` : `step('${first}')`;
    };
    return entry({ then, label, pick, id: ++ids, ms: () => pick(apis.timeouts) });
  }

  function statements(count, depth = 0) {
    const next = () => (below(3) && tasksLeft-- > 0 ? statement(apis.tasks, depth) : othersLeft-- > 0 ? statement(apis.others, depth) : '');
    return Array.from({ length: count }, next).filter(Boolean).join(depth ? ' ' : '\n');
  }
  return statements;
}

function forBrowser(statements, { pick }) {
  const script = (body) => `${IN_BROWSER}\n${body}\n`;
  const shape = pick(['script', 'script', 'page', 'loaded']);
  if (shape === 'script') return { 'main.js': script(`step('', () => {\n${statements(5)}\n})();`) };
  if (shape === 'loaded') return { 'main.js': script(`onload = () => setTimeout(step('', () => {\n${statements(5)}\n}), 40);`) };

  const kind = pick(['inline', 'inline', 'src', 'defer', 'async', 'module']);
  const [first, second] = [statements(3), `second(); ${statements(2)}\ncancel(last);`];
  const tag = { inline: `<script>${second}</script>`, module: `<script type="module">${second}</script>` }[kind];
  return {
    'index.html': `<!doctype html>\n<body>\n<script>${script(`const last = step(''), second = step('${kind}Script');\n${first}`)}</script>
<p>Text</p>\n${tag ?? `<script src="second.js" ${kind === 'src' ? '' : kind}></script>`}\n`,
    ...(tag ? {} : { 'second.js': second }),
  };
}

function forNode(statements, { pick }) {
  const shape = pick(['commonjs', 'commonjs', 'module', 'running']);
  const body = statements(5);
  if (shape === 'module') return { 'main.mjs': `import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);\n${IN_NODE}\n${body}\n` };
  return { 'main.cjs': `${IN_NODE}\n${shape === 'running' ? `console.log('start');\nsetTimeout(() => {\n${body}\n}, 5);` : body}\n` };
}

export function generate(host, seed) {
  const random = seeded(seed);
  const own = (host === 'node' ? forNode : forBrowser)(writer(hosts[host], random), random);
  const text = Object.values(own).join();
  const needed = Object.entries(hosts[host].files).filter(([name]) => text.includes(name));
  return { host, seed, entry: Object.keys(own)[0], files: { ...own, ...Object.fromEntries(needed) } };
}
