// The mock library tracks its mocks weakly, which would make every test that uses one a sample.
// It finds these in place of the real classes while it loads.
const { WeakRef, FinalizationRegistry } = globalThis;

Object.assign(globalThis, {
  WeakRef: class {
    constructor(target) {
      this.target = target;
    }
    deref() {
      return this.target;
    }
  },
  FinalizationRegistry: class {
    register() {}
  },
});

export const restoreWeakReferences = () => Object.assign(globalThis, { WeakRef, FinalizationRegistry });
