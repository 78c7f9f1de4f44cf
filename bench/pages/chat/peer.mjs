// Node's fastest way: the server is called directly, with no socket.
import server from './server.mjs';

globalThis.fetch = (url, options) => server.fetch(new Request(url, options));
await import('./client.mjs');
