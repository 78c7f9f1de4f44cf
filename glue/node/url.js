const { codedError, refuse } = require('./shared.js');

/** @param {string | URL} url */
function fileURLToPath(url) {
  const { protocol, pathname } = new URL(url);
  if (protocol !== 'file:') throw codedError(TypeError, 'ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  return decodeURIComponent(pathname);
}

/** @param {string} path */
function pathToFileURL(path) {
  const resolved = require('gyre:node_path').resolve(path);
  return new URL(
    `file://${resolved.replace(/[%?#\\\n\r\t]/g, encodeURIComponent)}` +
      (path.endsWith('/') && resolved !== '/' ? '/' : ''),
  );
}

const legacy =
  (name) =>
  (...given) =>
    require('url')[name](...given);

module.exports = {
  URL,
  URLSearchParams,
  fileURLToPath,
  pathToFileURL,
  parse: legacy('parse'),
  resolve: legacy('resolve'),
  format: (url) => (url instanceof URL ? url.href : legacy('format')(url)),
};
refuse(module.exports, 'url', 'domainToASCII domainToUnicode urlToHttpOptions', 'use the URL class');
