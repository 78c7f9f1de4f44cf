// Writes what the binary embeds into the folder given: the viewer, its editor, and content/ as one file.
import { build } from 'esbuild';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [outdir] = process.argv.slice(2);
/** @param {string} path */
const read = (path) => readFileSync(join(import.meta.dirname, '../content', path), 'utf8');

const { outputFiles } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { viewer: 'main.tsx', editor: 'editor.ts' },
  bundle: true,
  minify: true,
  target: 'es2022',
  outdir,
  write: false,
  logLevel: 'warning',
});
mkdirSync(outdir, { recursive: true });
// The scripts go inside a <script> element, where "<!--" changes how its end is found.
for (const { path, text } of outputFiles) writeFileSync(path, text.replaceAll('<!--', '\\x3c!--'));

const glossary = JSON.parse(read('glossary.json'));
for (const { id, example } of glossary)
  example.files = example.files.map((/** @type {string} */ name) => ({ name, text: read(`examples/${id}/${name}`) }));
const voices = Object.fromEntries(['kitchen', 'developer', 'spec'].map((name) => [name, JSON.parse(read(`voices/${name}.json`))]));
writeFileSync(join(outdir, 'content.json'), JSON.stringify({ voices, glossary }));
