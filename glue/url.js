// The URL Standard's algorithms, behind src/web/url.c.
export { URL, URLSearchParams } from 'whatwg-url/webidl2js-wrapper.js';
