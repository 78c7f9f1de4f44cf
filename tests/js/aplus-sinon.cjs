module.exports = globalThis.sinon;
