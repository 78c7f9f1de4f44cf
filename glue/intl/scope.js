// What FormatJS finds in the place of the globals, so that it and the program cannot disturb each other.
/** @type {Record<string, any>} */
const services = {};
const scope = { Intl: services };

export { services as Intl, scope as globalThis };
