import native from 'gyre:native';
import { lack, refuse } from './shared.js';

export const { console } = globalThis;

export const os = {
  EOL: '\n',
  devNull: '/dev/null',
  tmpdir: () => '/tmp',
  platform: () => 'linux',
  type: () => 'Linux',
  arch: () => 'x64',
  endianness: () => 'LE',
  homedir: () => native.sample('/tmp'),
  hostname: () => native.sample('gyre'),
  release: () => native.sample('6.0.0'),
  totalmem: () => native.sample(2 ** 33),
  freemem: () => native.sample(2 ** 32),
  availableParallelism: () => native.sample(4),
  cpus: () => Array.from({ length: os.availableParallelism() }, () => ({ model: 'gyre', speed: 0 })),
};
refuse(
  os,
  'os',
  'getPriority loadavg machine networkInterfaces setPriority uptime userInfo version',
  'the program has no machine of its own',
);
lack(os, 'os.', 'constants');

export const perfHooks = { performance, PerformanceEntry, PerformanceMark, PerformanceMeasure };
refuse(
  perfHooks,
  'perf_hooks',
  'PerformanceObserver createHistogram eventLoopUtilization monitorEventLoopDelay timerify',
  'read performance.getEntries()',
);

const modules = {
  createRequire: (file) =>
    native.createRequire(`${file}`.startsWith('file:') ? native.builtin('url').fileURLToPath(file) : `${file}`),
  isBuiltin: (name) => native.builtin(name, true) === true,
};
lack(
  modules,
  'module.',
  'Module _cache _extensions _load _resolveFilename builtinModules constants enableCompileCache findSourceMap',
);
refuse(
  modules,
  'module',
  'findPackageJSON stripTypeScriptTypes register registerHooks syncBuiltinESMExports',
  'gyre has no loader hooks',
);
export { modules as module };

/** Loading what gyre lacks is harmless, and so is naming its members. Using one throws. */
export function refusedModule(name) {
  const stand = (path, isMember) => {
    const use = () => native.refuse(path, 'use --host live, which runs the real Node');
    return new Proxy(function () {}, {
      apply: use,
      construct: use,
      get(target, key) {
        if (key === 'prototype') return target.prototype;
        if (typeof key === 'symbol' || key === 'then' || key === '__esModule') return undefined;
        return isMember && key !== 'default' ? use() : stand(`${path}.${key}`, key !== 'default');
      },
    });
  };
  return stand(`node:${name}`, false);
}
