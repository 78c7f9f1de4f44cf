const path = require('path-browserify');
const { defineLazily, refuse } = require('./shared.js');

defineLazily(path, { win32: () => require('gyre:native').builtin('path/win32') });
refuse(path, 'path', 'matchesGlob', 'use a package from npm');
module.exports = Object.assign(path, { toNamespacedPath: (name) => name });
