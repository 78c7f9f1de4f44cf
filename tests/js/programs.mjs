// Generates programs that mix every kind of asynchrony that runs on microtasks alone.
import { seeded } from '../support/random.mjs';

/* global log, later */

// Runs in both engines. Each note carries the number of microtask ticks so far.
function runtime(programs) {
  let tick, notes;
  const show = (value) => {
    if (value instanceof Error) return value.name + (value.errors ? show(value.errors) : '');
    if (value instanceof Promise) return 'promise';
    if (Array.isArray(value)) return `[${value.map(show)}]`;
    if (typeof value === 'function') return 'function';
    if (value === null || typeof value !== 'object') return String(value);
    return `{${Object.entries(Object.getOwnPropertyDescriptors(value)).map(([key, { value: item }]) => `${key}:${show(item)}`)}}`;
  };
  globalThis.log = (name, value) => (notes.push(`${tick}:${name}=${show(value)}`), value);
  globalThis.fail = (error) => {
    throw error;
  };
  globalThis.watch = (name, value) => {
    Promise.resolve(value).then(
      (result) => log(`${name}+`, result),
      (error) => log(`${name}-`, error),
    );
  };
  globalThis.later = (ticks, promise) => (ticks ? later(ticks - 1, promise.then()) : promise);
  globalThis.Derived = class extends Promise {};
  globalThis.process?.on('unhandledRejection', () => {});
  globalThis.addEventListener?.('unhandledrejection', (event) => event.preventDefault());

  const nextTask = globalThis.setImmediate ?? setTimeout;
  const ruler = () => ++tick < 150 && Promise.resolve().then(ruler);
  const run = (index) => {
    if (notes) console.log(notes.join(' '));
    if (index === programs.length) return;
    [tick, notes] = [0, []];
    nextTask(() => run(index + 1));
    Promise.resolve().then(ruler);
    programs[index]();
  };
  run(0);
}

// A script that prints one line for each program.
export const batch = (programs) => `(${runtime})([\n${programs.map((text) => `() => {\n${text}\n},\n`).join('')}]);`;

export function program(seed) {
  const { below, pick } = seeded(seed);
  let serial = 0;
  const id = () => ++serial;
  const one = (...makers) => pick(makers)();
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
  const generators = [];

  const settled = () => `Promise.${pick(['resolve', 'resolve', 'resolve', 'reject'])}(${id()})`;

  function value(depth) {
    if (depth <= 0) return one(id, id, settled, () => `later(${1 + below(3)}, ${settled()})`);
    const inner = () => value(depth - 1);
    return one(
      id,
      settled,
      inner,
      () => `({ then(ok, no) { log(${id()}); ${pick(['ok', 'ok', 'no', 'fail'])}(${inner()}) } })`,
      () => `({ get then() { log(${id()}); ${pick(['', `throw ${id()}`, `return (ok) => ok(${id()})`])} } })`,
      () => `new Promise((ok) => ok(${inner()}))`,
      () => `Derived.resolve(${inner()})`,
      () => `Promise.resolve(${inner()}).${pick(['then', 'catch', 'finally'])}((v) => (log(${id()}, v), ${inner()}))`,
      () => `Promise.${pick(['all', 'any', 'race', 'allSettled'])}([${some(0, 3, inner)}])`,
      () => `Promise.try(() => ${inner()})`,
      () => `(async () => { ${block(depth - 1, { labels: [] })} })()`,
      () => collection(depth - 1),
      () => `Array.fromAsync({ length: 2, 0: ${inner()}, 1: ${inner()} })`,
    );
  }

  // If closing fails, V8's Array.fromAsync tries again for ever, so these sources close cleanly.
  function collection(depth) {
    const source = one(() => handWrittenIterator(depth, true), () => plainGenerator(depth));
    const mapper = `(v) => (log(${id()}, v), ${pick([value(0), value(0), `fail(${id()})`])})`;
    return `Array.fromAsync(${pick([source, `${source}, ${mapper}`, ...generators.slice(-1).map((name) => `${name}()`)])})`;
  }

  function handWrittenIterator(depth, closesCleanly) {
    const isAsync = below(3) > 0;
    const result = (done) => {
      const object = `{ done: ${done}, ${below(5) ? `value: ${value(depth - 1)}` : `get value() { return log(${id()}, 0) }`} }`;
      const forms = [object, object, object, object, `Promise.resolve(${object})`, `later(2, Promise.resolve(${object}))`];
      return below(9) ? pick(isAsync ? forms : [object]) : pick([`fail(${id()})`, '7', isAsync ? `Promise.reject(${id()})` : '7']);
    };
    const method = (name, done) => `${name}(...given) { log('${name}${id()}', given); return ${result(done)} },`;
    const optional = (name) => (below(4) ? method(name, below(3) > 0) : pick(['', '', `${name}: null,`, `${name}: 1,`]));
    return `({ count: 0, [Symbol.${isAsync ? 'asyncIterator' : 'iterator'}]() { return this },
      ${method('next', `++this.count > ${below(4)}`)} ${closesCleanly ? `return() { log(${id()}); return {} },` : optional('return')} ${optional('throw')} })`;
  }

  const plainGenerator = (depth) =>
    `(function* () { try { ${some(1, 3, () => `yield ${value(depth - 1)};`).join(' ')} } finally { log(${id()}) } })()`;

  function iterable(depth) {
    const call = () => (generators.length ? `${pick(generators)}()` : plainGenerator(depth));
    return one(
      call,
      call,
      () => handWrittenIterator(depth),
      () => handWrittenIterator(depth),
      () => plainGenerator(depth),
      () => `[${some(0, 3, () => value(depth - 1))}]`,
    );
  }

  function loop(depth, scope) {
    const label = `L${id()}`;
    const body = block(depth - 1, { ...scope, labels: [...scope.labels, label] });
    if (below(4) === 0) return `${label}: for (const x of ${plainGenerator(depth - 1)}) { ${body} }`;
    const x = `x${id()}`;
    const binding = pick([`const ${x}`, `const ${x}`, `let ${x}`, `var ${x}`, `globalThis.${x}`, `${pick(['const', 'let', 'var', ''])} [${x}]`, `const { ${x} = fail(0) }`]);
    const gap = pick([' ', ' ', '\n', ' /* c */ ']);
    return `${label}: for${gap}await (${binding} of ${iterable(depth - 1)}) { log(${id()}, ${x}); ${body} }`;
  }

  function statement(depth, scope) {
    const leaves = [
      () => `log(${id()});`,
      () => `log(${id()}, await ${value(depth - 1)});`,
      () => one(() => `return ${value(depth - 1)};`, () => 'return;', () => `throw ${id()};`),
    ];
    if (scope.labels.length)
      leaves.push(...Array(2).fill(() => `${pick(['break', 'continue'])} ${pick(['', pick(scope.labels)])};`));
    if (scope.yields)
      leaves.push(
        ...Array(3).fill(() => `log(${id()}, yield ${value(depth - 1)});`),
        () => `log(${id()}, yield* ${iterable(depth - 1)});`,
        () => `${pick(['return', 'await', 'yield'])} (yield* ${iterable(depth - 1)});`,
      );
    if (depth <= 0) return one(...leaves);
    const inner = () => `{ ${block(depth - 1, scope)} }`;
    return one(
      ...leaves,
      ...Array(3).fill(() => loop(depth, scope)),
      () => `try ${inner()} catch (e) { log(${id()}, e); ${block(depth - 1, scope)} }`,
      () => `try ${inner()} finally ${inner()}`,
    );
  }

  const block = (depth, scope) => some(1, 3, () => statement(depth, scope)).join('\n');

  function requests() {
    const request = () => `watch(${id()}, it.${pick(['next', 'next', 'next', 'return', 'throw'])}(${value(1)}));`;
    const pause = () => pick(['', '', '', 'await 0;', 'await later(4, Promise.resolve());', 'await it.next().catch(() => {});']);
    return `(async (it) => { ${some(2, 6, () => pause() + request()).join('\n')} })(${pick(generators)}());`;
  }

  const parts = some(1, 3, () => {
    const text = `async function* g${generators.length}() { ${block(2, { labels: [], yields: true })} }`;
    generators.push(`g${generators.length}`);
    return text;
  });
  const consumer = () => `watch(${id()}, (async () => { ${loop(2, { labels: [] })} log(${id()}) })());`;
  parts.push(...some(1, 3, () => one(requests, requests, consumer, consumer, () => `watch(${id()}, ${value(3)});`)));
  const text = parts.join('\n');
  const quoted = JSON.stringify(text);
  return pick([text, text, text, `eval(${quoted})`, `(0, eval)(${quoted})`, `Function(${quoted})()`]);
}
