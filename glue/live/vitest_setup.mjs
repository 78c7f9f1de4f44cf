// Vitest runs this before each file, in the tests' own realm. See vitest.cjs.
/** @type {any} */ (process)[Symbol.for('gyre.vitest')]?.(globalThis);
