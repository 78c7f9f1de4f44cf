// What generated programs are made of. An entry gives one statement, in which `then()` stands for a
// callback that prints its name and goes on with more statements. In a browser each such callback must
// be called exactly once, or be given to `cancel`: that is how the recorder knows the end.
//
// `tasks` may wait for the loop, and a program has few. `others` never do. `rare` entries are drawn a
// third as often, since they cost an engine much time, and `once` entries at most once.

const rare = (entry) => Object.assign(entry, { rare: true });
const once = (entry) => Object.assign(entry, { once: true });

const everywhere = {
  tasks: {
    timeout: ({ then, ms }) => `setTimeout(${then()}, ${ms()});`,
    zero: ({ then }) => `setTimeout(${then()});`,
    interval: ({ then, ms }) => `{ const calls = [${then()}, ${then()}], id = setInterval(() => { if (calls.length < 2) clearInterval(id); calls.shift()(); }, ${ms()}); }`,
    clearable: ({ then, ms }) => `{ const call = ${then()}, id = setTimeout(call, ${ms()}); undo.push(() => { clearTimeout(id); cancel(call); }); }`,
    abortTimeout: ({ then, ms }) => `kept[kept.push(AbortSignal.timeout(${ms()})) - 1].onabort = ${then()};`,
    blob: rare(({ then }) => `new Blob(['text']).text().then(${then()});`),
  },
  others: {
    print: ({ label }) => `console.log('${label()}');`,
    microtask: ({ then }) => `queueMicrotask(${then()});`,
    promise: ({ then }) => `Promise.resolve().then(${then()});`,
    await: ({ then }) => `(async (call) => { await null; await Promise.resolve(); call(); })(${then()});`,
    undo: () => 'undo.pop()?.();',
    busy: rare(({ pick }) => `for (const end = Date.now() + ${pick([2, 6, 20])}; Date.now() < end; );`),
    work: rare(once(({ pick }) => `work(${pick([1e3, 1e5, 3e6])});`)),
  },
};

export const browser = {
  timeouts: [0, 1, 2, 4, 10, 30, 60],
  files: {
    'data.txt': 'text',
    'lib.js': 'export const ready = true;',
    'empty.js': '',
    'echo.js': 'onmessage = ({ data }) => postMessage(data);',
    'frame.html': '<!doctype html>',
    'image.svg': '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
  },
  tasks: {
    ...everywhere.tasks,
    frame: ({ then }) => `requestAnimationFrame(${then()});`,
    idle: ({ then, pick }) => `requestIdleCallback(${then()}${pick(['', '', ', { timeout: 5 }'])});`,
    blockingTask: ({ then }) => `scheduler.postTask(${then()}, { priority: 'user-blocking' });`,
    visibleTask: ({ then, pick }) => `scheduler.postTask(${then()}, { delay: ${pick([0, 0, 5])} });`,
    backgroundTask: ({ then }) => `scheduler.postTask(${then()}, { priority: 'background' });`,
    yield: ({ then }) => `scheduler.yield().then(${then()});`,
    message: ({ then, id }) => `${heard('window', 'message', 'data', id, then())} postMessage(${id}, '*');`,
    port: ({ then }) => `{ const { port1, port2 } = new MessageChannel(); kept.push(port1); port1.onmessage = ${then()}; port2.postMessage(0); }`,
    sharedPort: ({ then, id }) => `${heard('channel().port1', 'message', 'data', id, then())} channel().port1.start(); channel().port2.postMessage(${id});`,
    broadcast: ({ then, id }) => `kept[kept.push(new BroadcastChannel('c${id}')) - 1].onmessage = ${then()}; new BroadcastChannel('c${id}').postMessage(0);`,
    storage: rare(({ then, id, pick }) => `${heard("add('iframe').contentWindow", 'storage', 'key', `'k${id}'`, then())} ${pick(['local', 'session'])}Storage.k${id} = 1;`),
    hash: once(({ then }) => `addEventListener('hashchange', ${then()}, { once: true }); location.hash = 'next';`),
    back: rare(once(({ then }) => `history.replaceState(7, ''); history.pushState(8, ''); ${heard('window', 'popstate', 'state', 7, then())} history.back();`)),
    fetch: ({ then }) => `fetch('data.txt').then(${then()});`,
    body: rare(({ then }) => `fetch('data.txt').then((response) => response.text()).then(${then()});`),
    dataUrl: ({ then }) => `fetch('data:,text').then(${then()});`,
    xhr: rare(({ then }) => `{ const request = new XMLHttpRequest(); request.open('GET', 'data.txt'); request.onload = ${then()}; request.send(); }`),
    chunk: rare(({ then }) => `fetch('data.txt').then(({ body }) => body.getReader().read()).then(${then()});`),
    blobStream: rare(({ then }) => `new Blob(['text']).stream().pipeTo(new WritableStream()).then(${then()});`),
    streamAsBody: rare(({ then }) => `new Response(new ReadableStream({ start: (out) => out.close() })).text().then(${then()});`),
    transferredStream: rare(({ then }) => `{ const stream = new ReadableStream({ start: (out) => out.enqueue(0) }); structuredClone(stream, { transfer: [stream] }).getReader().read().then(${then()}); }`),
    eventSource: rare(({ then }) => `{ const call = ${then()}, source = new EventSource('data:text/event-stream,data:x%0A%0A'); source.onmessage = () => (source.close(), call()); }`),
    socket: rare(({ then }) => `{ const socket = new WebSocket('socket'); socket.onclose = ${then()}; socket.close(); }`),
    import: ({ then }) => `import('./lib.js').then(${then()});`,
    script: rare(({ then, id }) => `add('script', { onload: ${then()}, src: 'empty.js?${id}' });`),
    image: rare(({ then, id }) => `add('img', { onload: ${then()}, src: 'image.svg?${id}' });`),
    iframe: rare(({ then }) => `add('iframe', { onload: ${then()}, src: 'frame.html' });`),
    resize: ({ then }) => `{ const call = ${then()}; new ResizeObserver((entries, observer) => { observer.disconnect(); call(); }).observe(add('div', { textContent: 'x' })); }`,
    toggle: rare(({ then }) => `add('details', { ontoggle: ${then()} }).open = true;`),
    rejection: rare(({ then, id }) => `addEventListener('unhandledrejection', (event) => event.preventDefault()); ${heard('window', 'unhandledrejection', 'reason', id, then())} Promise.reject(${id});`),
    worker: rare(({ then }) => `{ const worker = new Worker('echo.js'); kept.push(worker); worker.onmessage = ${then()}; worker.postMessage(0); }`),
    intersection: rare(({ then }) => `{ const call = ${then()}; new IntersectionObserver((entries, observer) => { observer.disconnect(); call(); }).observe(add('div', { textContent: 'x' })); }`),
    database: rare(({ then, id, pick }) => `{ const opening = indexedDB.open('d${id}' + Math.random()), [opened, stored, ended] = [${then()}, ${pick([then, () => 'null'])()}, ${then()}]; opening.onupgradeneeded = () => opening.result.createObjectStore('s'); opening.onsuccess = () => { const transaction = opening.result.transaction('s', 'readwrite'); transaction.objectStore('s').put(0, 0).onsuccess = stored; transaction.oncomplete = ended; opening.result.close(); opened(); }; }`),
    lock: rare(({ then, pick }) => `navigator.locks.request('lock', { mode: '${pick(['shared', 'exclusive'])}' }, ${then()});`),
    fileReader: rare(({ then, pick }) => `Object.assign(new FileReader(), { ${pick(['onloadstart', 'onload', 'onloadend'])}: ${then()} }).readAsText(new Blob(['text']));`),
    mark: rare(({ then, id }) => `{ const call = ${then()}; new PerformanceObserver((list, observer) => { observer.disconnect(); call(); }).observe({ type: 'mark' }); performance.mark('m${id}', { startTime: 1 }); }`),
    contentLoaded: ({ then }) => `if (document.readyState === 'loading') addEventListener('DOMContentLoaded', ${then()});`,
    load: ({ then }) => `if (document.readyState !== 'complete') addEventListener('load', ${then()});`,
  },
  others: {
    ...everywhere.others,
    streamRead: rare(({ then, pick }) => `new ReadableStream({ ${pick(['', 'async '])}${pick(['start', 'pull'])}(out) { out.enqueue(0); } }).getReader().${pick(['read', 'cancel'])}().then(${then()});`),
    streamWrite: rare(({ then }) => `new WritableStream({ async write() {} }).getWriter().write(0).then(${then()});`),
    pipe: rare(({ then }) => `new ReadableStream({ start(out) { out.enqueue(0); out.close(); } }).pipeThrough(new TransformStream()).pipeTo(new WritableStream()).then(${then()});`),
    element: rare(({ then, id }) => `customElements.whenDefined('x-${id}').then(${then()}); add('x-${id}'); { const call = ${then()}; customElements.define('x-${id}', class extends HTMLElement { connectedCallback() { call(); } }); }`),
    slot: rare(({ then }) => `{ const host = add('div'), slot = host.attachShadow({ mode: 'open' }).appendChild(document.createElement('slot')); slot.addEventListener('slotchange', ${then()}, { once: true }); host.append('x'); }`),
    mutation: ({ then }) => `{ const node = new Text(); new MutationObserver(${then()}).observe(node, { characterData: true }); node.data = 'x'; }`,
  },
};

// Calls back for the event whose `field` has this value.
function heard(target, type, field, value, callback) {
  return `{ const call = ${callback}; ${target}.addEventListener('${type}', (event) => event.${field} === ${value} && call()); }`;
}

export const node = {
  timeouts: [0, 1, 2, 5, 10, 30],
  files: {
    'data.txt': 'text',
    'lib.mjs': 'export const ready = true;',
    'echo.cjs': "require('node:worker_threads').parentPort.postMessage(0);",
  },
  tasks: {
    ...everywhere.tasks,
    immediate: ({ then }) => `setImmediate(${then()});`,
    clearableImmediate: ({ then }) => `{ const id = setImmediate(${then()}); undo.push(() => clearImmediate(id)); }`,
    unref: ({ then, ms }) => `setTimeout(${then()}, ${ms()}).unref();`,
    refreshable: ({ then, ms }) => `{ const timer = setTimeout(${then()}, ${ms()}); undo.push(() => timer.refresh()); }`,
    sleep: ({ then, ms }) => `require('node:timers/promises').setTimeout(${ms()}).then(${then()});`,
    nextRound: ({ then }) => `require('node:timers/promises').setImmediate().then(${then()});`,
    stat: ({ then }) => `require('node:fs').stat('data.txt', ${then()});`,
    readFile: ({ then }) => `require('node:fs').readFile('data.txt', ${then()});`,
    missingFile: rare(({ then }) => `require('node:fs').readFile('missing.txt', ${then()});`),
    readPromise: ({ then }) => `require('node:fs/promises').readFile('data.txt').then(${then()});`,
    readStream: rare(({ then, pick }) => `require('node:fs').createReadStream('data.txt').on('${pick(['open', 'data', 'end', 'close'])}', ${then()}).resume();`),
    port: ({ then }) => `{ const { port1, port2 } = new MessageChannel(), call = ${then()}; port1.once('message', () => { port1.close(); call(); }); port2.postMessage(0); }`,
    portClose: ({ then }) => `new MessageChannel().port1.on('close', ${then()}).close();`,
    broadcast: rare(({ then, id }) => `{ const [to, from] = [0, 1].map(() => new BroadcastChannel('c${id}')), call = ${then()}; to.onmessage = () => { to.close(); from.close(); call(); }; from.postMessage(0); }`),
    import: ({ then }) => `import('./lib.mjs').then(${then()});`,
    dataUrl: rare(once(({ then }) => `fetch('data:,text').then(${then()});`)),
    worker: rare(once(({ then }) => `new (require('node:worker_threads').Worker)('./echo.cjs').once('message', ${then()});`)),
    beforeExit: rare(({ then }) => `process.once('beforeExit', ${then()});`),
  },
  others: {
    ...everywhere.others,
    tick: ({ then }) => `process.nextTick(${then()});`,
    importBuiltIn: rare(({ then }) => `import('node:path').then(${then()});`),
    eventOnce: ({ then }) => `{ const events = require('node:events'), emitter = new events(); events.once(emitter, 'go').then(${then()}); emitter.emit('go'); }`,
    readable: rare(({ then, pick }) => `require('node:stream').Readable.from(['x']).on('${pick(['data', 'end', 'close'])}', ${then()}).resume();`),
    writable: rare(({ then }) => `new (require('node:stream').Writable)({ write: (chunk, encoding, done) => done() }).end('x', ${then()});`),
    pipeline: rare(({ then }) => `{ const { pipeline, PassThrough, Readable } = require('node:stream'); pipeline(Readable.from(['x']), new PassThrough().resume(), ${then()}); }`),
  },
};
