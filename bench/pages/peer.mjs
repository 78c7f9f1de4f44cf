// Runs a page, or a script in an empty one, in jsdom.
import { readFileSync } from 'node:fs';
import { JSDOM } from 'jsdom';

const text = readFileSync(process.argv[2], 'utf8');
const storage = text.includes('indexedDB') ? await import('fake-indexeddb') : {};
const beforeParse = (window) => Object.assign(window, storage);
new JSDOM(process.argv[2].endsWith('.html') ? text : `<!doctype html><body><script>${text}</script>`, { runScripts: 'dangerously', beforeParse });
