// The URL Standard's algorithms, behind src/web/url/url.c.
import wrappers from 'whatwg-url/webidl2js-wrapper.js';

// With no `eval` here, the library does not stop to compile anything.
const scope = { Array, Object, String, TypeError };
wrappers.URL.install(scope, ['Worker']);
wrappers.URLSearchParams.install(scope, ['Worker']);

export const { URL, URLSearchParams } = scope;

/**
 * The library's own iterators copy the whole list at each step.
 * @param {(pair: [string, string]) => unknown} pick
 */
const iterating = (pick) =>
  /** @this {URLSearchParams} */
  function () {
    const implementation = wrappers.URLSearchParams.convert(scope, this);
    let index = 0;
    return {
      next: () =>
        index < implementation._list.length ? { value: pick(implementation._list[index++]) } : { done: true },
    };
  };

Object.assign(URLSearchParams.prototype, {
  keys: iterating((pair) => pair[0]),
  values: iterating((pair) => pair[1]),
  entries: iterating((pair) => pair),
  [Symbol.iterator]: iterating((pair) => pair),
});
