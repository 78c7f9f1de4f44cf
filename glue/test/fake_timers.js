// Sinon's clock looks for these two as it loads, which would count as the test's wish for them.
const lacking = ['Intl', 'Temporal']
  .map((name) => /** @type {const} */ ([name, Object.getOwnPropertyDescriptor(globalThis, name)]))
  .filter(([, own]) => !own?.value);
for (const [name] of lacking) Object.defineProperty(globalThis, name, { value: undefined, configurable: true });
module.exports = require('@sinonjs/fake-timers');
for (const [name, own] of lacking) {
  if (own) Object.defineProperty(globalThis, name, own);
  else delete globalThis[name];
}
