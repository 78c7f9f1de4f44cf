// The fake timers ask for `util` only where there is a `process`.
module.exports = globalThis.process?.getBuiltinModule?.('util');
