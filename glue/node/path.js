const path = require('path-browserify');
const { defineLazily } = require('./shared.js');

defineLazily(path, { win32: () => require('gyre:native').builtin('path/win32') });
module.exports = Object.assign(path, { toNamespacedPath: (name) => name });
