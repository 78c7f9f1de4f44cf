// The verifier searches on below each merge. fuzz.mjs does the same at length.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { kinds } from './kinds.mjs';
import { FILES } from './programs.mjs';
import { isAsGood, merged, unmerged, verify } from './verify.mjs';

const COUNT = Number(process.env.GYRE_TEST_PROGRAMS ?? 8);

test('no merge is wrong in generated programs, and their reports are as good as without', () => {
  let total = 0;
  for (const [kind, generate] of Object.entries(kinds)) {
    for (let seed = 0; seed < COUNT; seed++) {
      const program = generate(seed), { merges, wrong, report } = verify(program, { budget: 0.15 });
      assert.equal(wrong, 0, `${kind}, seed ${seed}`);
      total += merges;
      if (!merges || !report.complete) continue;
      const [ours, theirs] = [merged, unmerged].map((check) => check(program, '-j', '1', '--budget', '100'));
      assert.ok(isAsGood(ours, theirs, program), `${kind}, seed ${seed}`);
    }
  }
  assert.ok(total > 0);
});

const both = (first, second, end) =>
  `Promise.all([${first}, ${second}]).then(() => Promise.all([fetch('d0.txt'), fetch('d1.txt')])).then(() => ${end});`;
const after = (file, body) => `fetch('${file}').then(() => { ${body} })`;
const sleep = (ms) => `new Promise((done) => setTimeout(done, ${ms}))`;

// In each, two orders come to states that differ only in one facet, which is looked at later.
const lookers = {
  clock: [both(sleep(10), after('d2.txt', `return ${sleep(10)}`), 'console.log(Math.round(performance.now() / 4))')],
  lateness: [`let n = 0; setTimeout(() => console.log(n), 40); ${both(sleep(10), after('d2.txt', `return ${sleep(10)}`), `${sleep(25)}.then(() => n++)`)}`, '--late', '8'],
  history: [both(after('d0.txt', ''), after('d2.txt', ''), 'console.log(URL.createObjectURL(new Blob()))')],
  'timer-ids': [both(after('d0.txt', "setTimeout(console.log, 300, 'fired')"), after('d2.txt', 'clearTimeout(setTimeout(() => {}))'), 'clearTimeout(1)')],
  'new-keys': [`let late; ${both(after('d0.txt', '(late ??= new Set()).add(0)'), after('d2.txt', '(late ??= new Set()).add(1)'), 'console.log(...late)')}`],
  slots: [`let n = 0; const load = async () => { await fetch('d0.txt'); return n++; };
    Promise.all([load(), load(), load(), load()]).then((all) => console.log(all.join()));`],
};

for (const [facet, [text, ...options]] of Object.entries(lookers)) {
  test(`the verifier catches merging that is blind to ${facet}`, () => {
    const early = "const early = [fetch('d0.txt'), fetch('d1.txt'), fetch('d2.txt')].length;\n";
    const program = { entry: 'main.js', files: { ...FILES, 'main.js': early + text }, options };
    const [sound, blind] = ['', facet].map((blindTo) => verify(program, { budget: 100, blindTo }));
    assert.deepEqual([sound.merges > 0, sound.wrong], [true, 0]);
    assert.ok(blind.wrong > 0);
  });
}

// In each, only a stamp that an API keeps for itself can tell which of six steps came last.
const STEPS = '[0, 1, 2, 3, 4, 5]';
const stamps = {
  "a file's number": ['main.cjs', `const fs = require('node:fs'), read = () => fs.promises.readFile('d0.txt');
    Promise.all(${STEPS}.map((i) => fs.promises.writeFile('out' + i, ''))).then(() => Promise.all([read(), read()]))
      .then(() => console.log(fs.statSync('out1').ino < fs.statSync('out2').ino));`],
  "a File's date": ['main.js', `const files = [];
    Promise.all(${STEPS}.map((i) => fetch('d0.txt?' + i).then(() => { files[i] = new File([], 'a'); return i || ${sleep(10)}; })))
      .then(() => Promise.all([fetch('d1.txt'), fetch('d2.txt')])).then(() => console.log(files[1].lastModified < files[2].lastModified));`],
};

for (const [name, [entry, text]] of Object.entries(stamps)) {
  test(`a look at ${name} keeps states apart`, () => {
    const program = { entry, files: { ...FILES, [entry]: text } };
    const [sound, blind] = ['', 'clock'].map((blindTo) => verify(program, { budget: 100, blindTo }));
    assert.deepEqual([sound.wrong, sound.report.outcomes.length], [0, 2]);
    assert.ok(blind.wrong > 0);
  });
}

// The orders differ only in which of two promises has the reaction, and just one of those is fulfilled.
const reactions = {
  'has a reaction to its result': 'new Promise((done) => { done(); gate.then(done, done).then(count); })',
  'has its result kept': 'new Promise((done) => { done(); kept = gate.then(done, done); })',
  'is the first to call it': 'new Promise((done) => gate.then(done, done)).then(count)',
  'rejects its result': 'new Promise((done) => { done(); gate.then(done, done); })',
};

for (const [name, attach] of Object.entries(reactions)) {
  test(`a reaction that only calls a resolver counts if it ${name}`, () => {
    const text = `let n = 0, open, kept, last, gates; const count = () => n++;
      class Swapped extends Promise { constructor(run) { super((resolve, reject) => run(reject, resolve)); } }
      Promise.all([0, 1, 2, 3, 4].map((i) => fetch('d0.txt?' + i).then(() => { last = i; }))).then(() => {
        gates = [new Promise((done) => { open = done; }), new Promise(() => {})];
        for (const gate of gates) gate.then(() => {}), gate.constructor = ${name.startsWith('rejects') ? 'Swapped' : 'Promise'};
        ((gate) => ${attach})(gates[last ? 0 : 1]);
        last = 0;
        return Promise.all([fetch('d1.txt'), fetch('d2.txt')]);
      }).then(() => { open(); kept?.then(count); setTimeout(() => console.log(n)); });`;
    const { merges, wrong, report } = verify({ entry: 'main.js', files: { ...FILES, 'main.js': text } }, { budget: 100 });
    assert.deepEqual([merges > 0, wrong, report.outcomes.length], [true, 0, 2]);
  });
}
