// Usage: node generate.mjs QJSC FOLDER. Writes library.c, as src/node/library.h declares it, and LICENSE.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { gatherFacts, gatherMembers } from './facts.mjs';
import { gatherModules, notice } from './modules.mjs';

const [qjsc, folder] = process.argv.slice(2);
mkdirSync(folder, { recursive: true });

const modules = gatherModules();
for (const [id, value] of Object.entries(gatherFacts()))
  modules.set(`facts/${id}`, { source: `module.exports = ${JSON.stringify(value)};` });

const ids = [...modules.keys()].sort();
const symbolOf = (id) => id.replace(/\W/g, '_');
const files = ids.map((id) => {
  const { source, define } = modules.get(id);
  // The engine has no `using`, and its own `for await` takes other numbers of microtasks than V8's.
  const { code } = transformSync(source, { define, supported: { 'for-await': false, using: false } });
  const file = join(folder, `${symbolOf(id)}.js`);
  // The last parameter is never given. It keeps the library from looking for a global that gyre lacks.
  writeFileSync(
    file,
    `(function (exports, require, module, process, internalBinding, primordials, SuppressedError) {${code}})`,
  );
  return file;
});

const output = join(folder, 'library.c');
execFileSync(qjsc, ['-c', '-s', '-p', 'gyre_node_js_', '-o', output, ...files], { stdio: 'inherit' });
const row = (id) => `{"${id}", gyre_node_js_${symbolOf(id)}, sizeof gyre_node_js_${symbolOf(id)}},`;
const members = Object.entries(gatherMembers()).map(
  ([owner, names]) => `const char gyre_node_${owner}_members[] = "${names}";`,
);
writeFileSync(
  output,
  `${readFileSync(output, 'utf8')}
#include "node/library.h"
const gyre_node_compiled gyre_node_library[] = {${ids.map(row).join('\n')} {0}};
const char *const gyre_node_builtin_modules[] = {${builtinModules.map((name) => `"${name}",`).join('')} 0};
${members.join('\n')}
`,
);
writeFileSync(join(folder, 'LICENSE'), notice());
