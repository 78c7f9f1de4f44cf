// The URL Standard's algorithms, behind src/web/url.c.
import wrappers from 'whatwg-url/webidl2js-wrapper.js';

// With no `eval` here, the library does not stop to compile anything.
const scope = { Array, Object, String, TypeError };
wrappers.URL.install(scope, ['Worker']);
wrappers.URLSearchParams.install(scope, ['Worker']);

export const { URL, URLSearchParams } = scope;
