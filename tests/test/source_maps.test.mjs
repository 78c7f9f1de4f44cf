// Reports name places in the source that a file was generated from.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { folder, gyre } from '../support/gyre.mjs';

const sources = {
  'package.json': '{}',
  'src/my lib.ts': 'enum Kind { A }\n\nexport function fail(kind: Kind = Kind.A) {\n  throw new Error(`kind ${kind}`);\n}\n',
  'src/main.ts': "import { fail } from './my lib';\n\nlet ready = false;\nsetTimeout(() => { if (!ready) fail(); }, 9);\nsetTimeout(() => { ready = true; }, 1);\n",
  'src/now.ts': "import { fail } from './my lib';\n\nfail();\n",
};

function build(options) {
  const cwd = folder(sources);
  buildSync({ absWorkingDir: cwd, entryPoints: ['src/main.ts', 'src/now.ts'], outdir: 'out', bundle: true, sourcemap: true, ...options });
  return cwd;
}

test('an error shows the original line and stack', () => {
  for (const options of [{ minify: true }, { sourcemap: 'inline' }, { sourcesContent: false }]) {
    const cwd = build(options);
    for (const host of ['browser', 'node']) {
      const { stderr } = gyre(['run', 'out/now.js', '--host', host], { cwd });
      assert.match(stderr, /^src\/my lib\.ts:4:9\n {2}throw new Error\(`kind \$\{kind\}`\);\n {8}\^\n/);
      assert.match(stderr, /at \w+ \(src\/my lib\.ts:4:9\)\n {4}at src\/now\.ts:3:1\n/);
    }
  }
});

test('so does one in a section of an index map', () => {
  const section = (line, column, name) => ({ offset: { line, column }, map: { sources: [name], sourcesContent: ['\nthrow 1'], mappings: 'AACA' } });
  const cwd = folder({ 'a.js': '1;\n2; throw new Error();\n//# sourceMappingURL=a.map', 'a.map': JSON.stringify({ sections: [section(0, 0, 'one.js'), section(1, 3, 'two.js')] }) });
  assert.match(gyre(['run', 'a.js'], { cwd }).stderr, /^two\.js:2:1\nthrow 1/);
});

test('so does a race', () => {
  assert.match(gyre(['check', 'out/main.js'], { cwd: build({ minify: true }) }).stdout, /timer set at src\/main\.ts:4 .*timer set at src\/main\.ts:5/);
});

test("a map that is broken leaves the file's own places", () => {
  const cwd = build();
  for (const map of ['', 'null', '{"sections":[null]}', '{"sources":[],"mappings":";;;;AAAA"}', '{"sources":["a"],"mappings":";;;;AA!"}', '{"sources":["a"],"mappings":";;;;AADA"}']) {
    writeFileSync(`${cwd}/out/now.js.map`, map);
    assert.match(gyre(['run', 'out/now.js'], { cwd }).stderr, /^out\/now\.js:\d+:\d+\n +throw/);
  }
});

test('so do the steps of a trace', () => {
  const { stdout } = gyre(['run', 'out/main.js', '--explain'], { cwd: build({ minify: true }) });
  assert.match(stdout, /Line 3 runs: `let ready = false;`/);
  assert.match(stdout, /9 ms timer starts for the function on line 4/);
});
