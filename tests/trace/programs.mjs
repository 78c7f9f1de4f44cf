// Generates programs that say in their output what they do, so that a trace can be held to it: each
// function prints its name and its caller's as it begins, and its name again if it reaches its end.
import { seeded } from '../support/random.mjs';

function generateScript({ below, pick }, prefix, sources) {
  let count = 0;
  let left = 14;
  // Some functions have names, and some have only a line.
  function callback(isAsync = false) {
    const name = `${prefix}${++count}`;
    const statements = Array.from({ length: left-- > 0 ? 1 + below(2) : 0 }, () => statement(name, isAsync));
    const head = pick([`function ${name}(caller)`, '(caller) =>']);
    return `${isAsync ? 'async ' : ''}${head} {\nbegin('${name}', caller);\n${statements.join('\n')}\nconsole.log('done ${name}');\n}`;
  }
  function statement(name, isAsync) {
    const call = () => `(${callback()})('${name}');`;
    const fail = () => pick([`throw new Error('${name}');`, `throw '${name}';`, 'null.x;', `JSON.parse('{');`, `new URL('');`]);
    const plain = [
      call,
      call,
      () => `['${name}'].forEach(\n${callback()});`,
      () => `(${callback(true)})('${name}');`,
      () => `try {\n${call()}\n${pick([fail, call])()}\n} ${pick(['catch {}', 'catch (error) {\nvoid error;\n}', 'finally {}', 'finally {\nvoid 0;\n}'])}`,
      () => `try { (${callback()})('${name}') } catch {}`,
      () => `for (const each of { [Symbol.iterator]: () => ({ next: () => ({}), return: () => ({}) }) }) {\n${call()}\nbreak;\n}`,
      () => (below(2) ? fail() : `URL.canParse('');`),
      () => `queueMicrotask(${callback()});`,
      () => `Promise.resolve()\n.then(${callback()})\n.then(${callback()})${pick(['', '\n.catch(() => {})'])};`,
      () => `setTimeout(${pick(['', '\n'])}${callback(below(3) === 0)}, ${pick([0, 5, 20, 40])});`,
      () => `clearTimeout(setTimeout(() => {}));`,
      () => `{ const { port1, port2 } = new MessageChannel();\nport2.postMessage(0);\nport1.onmessage = ${callback()};\nsetTimeout(() => port1.close(), 5); }`,
      ...sources.map((source) => () => source(callback, name)),
    ];
    const pausing = [() => 'await 0;', () => 'await new Promise((resolve) => setTimeout(resolve, 3));', () => `await Promise.reject(new Error('${name}'));`, () => `try { await Promise.reject(0) } catch {}`];
    return pick(isAsync && below(2) ? pausing : plain)();
  }
  return `const begin = (name, caller) => console.log('begin', name, typeof caller === 'string' ? caller : 'loop');
${Array.from({ length: 3 }, () => `setTimeout(${callback()}, ${below(30)});`).join('\n')}\n`;
}

// The first file runs.
export function generatePage(seed) {
  const random = seeded(seed);
  const write = (callback, name) => `out.textContent = '${name}';`;
  const frame = (callback, name) => `out.textContent = 'before ${name}';\nrequestAnimationFrame(() => {\nout.textContent = '${name}';\n});\nrequestAnimationFrame(${callback()});`;
  const post = () => 'worker.postMessage(0);';
  return {
    'index.html': `<p id=out>start</p>\n<script>\nconst worker = new Worker('worker.js');\nworker.onmessage = () => {};\n${generateScript(random, 'f', [write, frame, frame, post])}</script>`,
    'worker.js': `onmessage = () => postMessage(0);\n${generateScript(random, 'w', [() => 'postMessage(0);'])}`,
  };
}

export function generateForNode(seed) {
  const sources = ['setImmediate', 'process.nextTick'].map((name) => (callback) => `${name}(${callback()});`);
  const read = (callback) => `require('fs').readFile(__filename, ${callback()});`;
  return { 'main.cjs': `process.on('uncaughtException', () => {});\n${generateScript(seeded(seed), 'f', [...sources, read])}` };
}
