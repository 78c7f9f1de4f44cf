// What the Promises/A+ suite needs of Mocha and Node. The bundle resolves `assert` to this file.
const tests = [];
let group = { name: '', before: [], after: [] };

Object.assign(globalThis, {
  adapter: { deferred: () => Promise.withResolvers(), resolved: (value) => Promise.resolve(value), rejected: (reason) => Promise.reject(reason) },
  describe(name, body) {
    const outer = group;
    group = { name: `${outer.name} ${name}`, before: [...outer.before], after: [...outer.after] };
    body();
    group = outer;
  },
  specify: (name, body) => tests.push({ name, body, group }),
  beforeEach: (hook) => group.before.push(hook),
  afterEach: (hook) => group.after.push(hook),
});
addEventListener('unhandledrejection', (event) => event.preventDefault());

function check(holds, actual, expected) {
  if (!holds) throw new Error(`Compared ${String(actual)} with ${String(expected)}`);
}

module.exports = Object.assign((value) => check(value, value, true), {
  strictEqual: (actual, expected) => check(actual === expected, actual, expected),
  notStrictEqual: (actual, expected) => check(actual !== expected, actual, expected),
  async runAll() {
    let passed = 0;
    for (const { name, body, group } of tests) {
      group.before.forEach((hook) => hook());
      let timer;
      const error = await new Promise((done) => {
        timer = setTimeout(done, 200, 'timed out');
        body(done);
        if (body.length === 0) done();
      }).catch((thrown) => thrown);
      clearTimeout(timer);
      group.after.forEach((hook) => hook());
      if (error) console.log(`${group.name} ${name}: ${error}`);
      else passed++;
    }
    console.log(`${passed} of ${tests.length}`);
  },
});
