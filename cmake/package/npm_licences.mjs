// Usage: node npm_licences.mjs FILE
// Writes the licences of the npm packages from which code or data may be compiled into gyre.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [destination] = process.argv.slice(2);
const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
// The tests use Preact too, so the lock file counts it as a tool.
const shipped = Object.entries(packages).filter(
  ([path, { dev, optional }]) => path && ((!dev && !optional) || path === 'node_modules/preact'),
);

const sections = shipped.map(([path, { version, license }]) => {
  const files = readdirSync(path).filter((name) => /^(licen[cs]e|copying|notice)/i.test(name));
  const texts = files.map((name) => readFileSync(join(path, name), 'utf8').trim());
  return [`== ${path.split('node_modules/').at(-1)} ${version} (${license})`, ...texts].join('\n\n');
});
mkdirSync(dirname(destination), { recursive: true });
writeFileSync(destination, `${sections.join('\n\n')}\n`);
