// The kinds of generated program that merging is verified on. Each makes one from a seed.
import { generate as generateWithEveryApi, HOOK } from '../../differential/programs.mjs';
import { seeded } from '../../support/random.mjs';
import { effectsFor, generate, STATE } from './programs.mjs';

// Those programs print at every step, so no two of their orders meet. Here each line that they would
// print changes a state instead, which is printed at the end.
function withEveryApi(host, seed) {
  const { entry, files } = generateWithEveryApi(host, seed);
  const random = seeded(seed), all = effectsFor(host, random).filter((effect) => !/Timeout|document|Storage/.test(effect));
  const effects = Array.from({ length: 1 + random.below(4) }, () => `() => { ${random.pick(all)()} }`);
  const recorder = `var finished = (() => {
${STATE}
let mine;
const effects = [${effects}], { log } = console;
console.log = (label) => effects[label.at(-1).charCodeAt() % effects.length]();
return () => log(show(${random.below(2)}));
})();\n`;
  const text = host === 'node' ? `${recorder}process.on('exit', finished);\n${files[entry]}` : files[entry].replace(HOOK, () => recorder);
  return { entry, files: { ...files, [entry]: text }, options: random.pick([[], [], ['--strict'], ['--late', '12', '--latency', '25']]) };
}

export const kinds = {
  browser: (seed) => generate('browser', seed),
  node: (seed) => generate('node', seed),
  'every API of the browser': (seed) => withEveryApi('browser', seed),
  "every API of Node's": (seed) => withEveryApi('node', seed),
};
