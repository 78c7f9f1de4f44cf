// Jest's mock functions: Vitest's, but a reset one does nothing, and `new` can call an arrow function.
import * as spy from '@vitest/spy';

const made = new Set();

/** @param {(...values: any[]) => any} [body] */
const constructible = (body) =>
  !body || body.prototype || spy.isMockFunction(body)
    ? body
    : Object.defineProperty(
        function (...values) {
          return body.apply(this, values);
        },
        'length',
        { value: body.length },
      );

/** @param {import('@vitest/spy').Mock<any>} mock */
function adapt(mock) {
  if (made.has(mock)) return mock;
  const { mockImplementation, mockImplementationOnce, mockReset, mockRestore } = mock;
  made.add(mock);
  return Object.assign(mock, {
    mockImplementation: (body) => mockImplementation(constructible(body)),
    mockImplementationOnce: (body) => mockImplementationOnce(constructible(body)),
    mockReturnValue: (value) => mock.mockImplementation(() => value),
    mockReturnValueOnce: (value) => mock.mockImplementationOnce(() => value),
    mockReset: () => (mockReset(), mock.mockImplementation(() => {})),
    mockRestore: () => void mockRestore(),
  });
}

export const jestMocks = {
  ...spy,
  fn: (body) => adapt(spy.fn(constructible(body))),
  /** @param {Parameters<typeof spy.spyOn>} given */
  spyOn: (...given) => adapt(spy.spyOn(...given)),
  resetAllMocks: () => made.forEach((mock) => mock.mockReset()),
};
