// Usage: node pack.mjs STAGED STRIP PROCESSOR VERSION DESTINATION
// Writes the tarballs of the launcher, and of the platform whose files are installed in STAGED.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const [staged, strip, processor, version, destination] = process.argv.slice(2);
/** @type {Record<string, string>} */
const CPUS = { x86_64: 'x64', aarch64: 'arm64' };
const root = join(import.meta.dirname, '../..');

/**
 * @param {{ name: string } & Record<string, unknown>} manifest
 * @param {Record<string, string>} files Each one's source, by its path in the package.
 */
function pack(manifest, files) {
  const folder = join(staged, manifest.name);
  for (const [path, source] of Object.entries(files)) {
    // npm leaves symbolic links out.
    cpSync(realpathSync(source), join(folder, path), { recursive: true });
    if (/^(bin|lib)\//.test(path)) execFileSync(strip, ['--strip-debug', join(folder, path)]);
  }
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify({ ...manifest, version }, null, 2)}\n`);
  const args = [join(dirname(process.execPath), 'npm'), 'pack', '--silent', '--pack-destination', destination];
  console.log(join(destination, execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8' }).trim()));
}

mkdirSync(destination, { recursive: true });
const cpu = CPUS[processor];
const libraries = readdirSync(join(staged, 'lib/gyre')).filter((name) => /\.so\.\d+$/.test(name));
const paths = ['bin/gyre', ...libraries.map((name) => `lib/gyre/${name}`)];
pack(
  {
    name: `@gyre-loop/linux-${cpu}`,
    description: `gyre's binary for Linux on ${cpu}, which @gyre-loop/cli starts`,
    license: 'SEE LICENSE IN NOTICES.md',
    os: ['linux'],
    cpu: [cpu],
    libc: ['glibc'],
    preferUnplugged: true,
  },
  Object.fromEntries([
    ...paths.map((path) => [path, join(staged, path)]),
    ...['LICENSE', 'NOTICES.md', 'licences'].map((name) => [name, join(staged, 'share/doc/gyre', name)]),
  ]),
);

// To name a platform that has no tarball would send npm to the registry for it.
const packed = Object.values(CPUS).filter((each) =>
  existsSync(join(destination, `gyre-loop-linux-${each}-${version}.tgz`)),
);
const schema = join(root, 'content/settings.schema.json');
pack(
  {
    name: '@gyre-loop/cli',
    description: 'Runs JavaScript on an exact event loop, and finds every order it may take',
    license: 'MIT',
    bin: { gyre: 'launcher.cjs' },
    engines: { node: '>=18' },
    optionalDependencies: Object.fromEntries(packed.map((each) => [`@gyre-loop/linux-${each}`, version])),
  },
  {
    'launcher.cjs': join(import.meta.dirname, 'launcher.cjs'),
    'README.md': join(root, 'README.md'),
    LICENSE: join(root, 'LICENSE'),
    ...(existsSync(schema) && { 'schema.json': schema }),
  },
);
