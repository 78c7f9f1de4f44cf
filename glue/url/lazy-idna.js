// Stands in for tr46, and loads it at the first call.

/**
 * @param {string} domain
 * @param {object} options
 * @returns {string | null}
 */
export const toASCII = (domain, options) => require('gyre:idna').toASCII(domain, options);
