import { allows, prints } from '../cases.mjs';
/* global log, attempt */

allows([
  ['reads finish in any order', () => {
    for (const text of ['a', 'b']) Object.assign(new FileReader(), { onload: ({ target }) => log(target.result) }).readAsText(new Blob([text]));
  }, 'a b', 'b a'],
  ['an abort fires at once, and nothing more comes of the read', () => {
    const reader = new FileReader();
    for (const type of ['loadstart', 'progress', 'load', 'abort', 'loadend']) reader.addEventListener(type, () => log(type));
    reader.onloadstart = () => log(attempt(() => reader.readAsText(new Blob())), reader.abort(), reader.result);
    reader.readAsText(new Blob(['a']));
  }, 'loadstart abort loadend InvalidStateError:undefined:null'],
]);

prints([
  ['a read gives each form', async () => {
    const blob = new Blob([Uint8Array.of(0xe9, 0x0d)], { type: 'text/plain;charset=latin1' });
    for (const [form, ...rest] of [['Text'], ['Text', 'utf-16be'], ['BinaryString'], ['DataURL']]) {
      const { target } = await new Promise((onload) => Object.assign(new FileReader(), { onload })[`readAs${form}`](blob, ...rest));
      log(encodeURI(target.result));
    }
  }, '%C3%A9%0D %EE%A4%8D %C3%A9%0D data:text/plain;charset=latin1;base64,6Q0='],
  ['a request keeps the blob that its URL named when it was made', async () => {
    const url = URL.createObjectURL(new Blob(['kept']));
    const request = new Request(url);
    URL.revokeObjectURL(url);
    log(await (await fetch(request)).text(), await fetch(url).catch((error) => error.name));
  }, 'kept:TypeError'],
  ['native endings are line feeds', async () => log(encodeURI(await new Blob(['a\r\nb\r', '\n'], { endings: 'native' }).text())), 'a%0Ab%0A%0A'],
  ['a bitmap has the size of its image', async () => {
    const { width, height } = await createImageBitmap(new Blob(['GIF89a', Uint16Array.of(3, 2)]));
    log(width, height, await createImageBitmap(new Blob(['text'])).catch((error) => error.name));
  }, '3:2:InvalidStateError'],
]);
