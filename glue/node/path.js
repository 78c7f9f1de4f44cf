const path = require('path-browserify');
const { defineLazily, refuse, requireType } = require('./shared.js');

// The port's own errors have no code.
for (const name of 'basename dirname extname isAbsolute join normalize parse relative resolve'.split(' ')) {
  const plain = path[name];
  const count = { join: Infinity, resolve: Infinity, relative: 2 }[name] ?? 1;
  path[name] = (...given) => (
    requireType(
      given.slice(0, count).every((part) => typeof part === 'string'),
      'path',
      'of type string',
    ),
    plain(...given)
  );
}
defineLazily(path, { win32: () => require('gyre:native').builtin('path/win32') });
refuse(path, 'path', 'matchesGlob', 'use a package from npm');
module.exports = Object.assign(path, { toNamespacedPath: (name) => name });
