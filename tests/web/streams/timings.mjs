// Uses of streams whose every step is timed in microtasks. `log` adds the count so far.
// timings.json has what Chromium printed for each, and then what Firefox 157 did if that differs.
export const timings = {
  'pull returns nothing': (log) => { let n = 0; new ReadableStream({ pull(c) { log('pull'); c.enqueue(++n); } }, { highWaterMark: 3 }); },
  'pull is async': (log) => { new ReadableStream({ async pull(c) { log('pull'); c.enqueue(1); } }, { highWaterMark: 3 }); },
  'pull rejects': (log) => { new ReadableStream({ async pull() { throw 1; } }).getReader().closed.catch(() => log('errored')); },
  'pull throws': (log) => { new ReadableStream({ pull() { throw 1; } }).getReader().closed.catch(() => log('errored')); },
  'start is async': (log) => { new ReadableStream({ async start() {}, pull: () => log('pull') }); },
  'byte start is async': (log) => { new ReadableStream({ type: 'bytes', async start() {}, pull: () => log('pull') }, { highWaterMark: 1 }); },
  'sink start is async': (log) => { new WritableStream({ async start() {}, write: () => log('write') }).getWriter().write(1); },
  'transformer start is async': (log) => { new TransformStream({ async start() {}, transform: () => log('transform') }, {}, { highWaterMark: 1 }).writable.getWriter().write(1); },
  cancel: (log) => { new ReadableStream({ cancel: () => log('cancel') }).cancel().then(() => log('done')); },
  'cancel is async': (log) => { new ReadableStream({ async cancel() {} }).cancel().then(() => log('done')); },
  'writes are async': (log) => {
    const writer = new WritableStream({ write: async () => log('write'), close: async () => log('close') }).getWriter();
    writer.write(1).then(() => log('1'));
    writer.write(2).then(() => log('2'));
    writer.ready.then(() => log('ready'));
    writer.close().then(() => log('done'));
    writer.closed.then(() => log('closed'));
  },
  'abort is async': (log) => { new WritableStream({ abort: async () => log('abort') }).abort().then(() => log('done')); },
  transform: async (log) => {
    const { readable, writable } = new TransformStream({ transform(x, c) { log('transform'); c.enqueue(x); }, flush: () => log('flush') });
    const writer = writable.getWriter(), reader = readable.getReader();
    for (const x of [1, 2]) writer.write(x).then(() => log(`wrote${x}`));
    writer.close().then(() => log('closed'));
    for (let i = 0; i < 3; i++) log((await reader.read()).value);
  },
  'transform is async': async (log) => {
    const { readable, writable } = new TransformStream({ async transform(x, c) { log('transform'); c.enqueue(x); }, flush: async () => log('flush') });
    const writer = writable.getWriter(), reader = readable.getReader();
    for (const x of [1, 2]) writer.write(x).then(() => log(`wrote${x}`));
    writer.close().then(() => log('closed'));
    for (let i = 0; i < 3; i++) log((await reader.read()).value);
  },
  'identity transform': async (log) => {
    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter(), reader = readable.getReader();
    for (const x of [1, 2]) writer.write(x).then(() => log(`wrote${x}`));
    writer.close().then(() => log('closed'));
    for (let i = 0; i < 3; i++) log((await reader.read()).value);
  },
  'text streams': async (log) => {
    const { readable, writable } = new TextEncoderStream();
    const writer = writable.getWriter(), reader = readable.getReader();
    for (const x of ['a', 'b']) writer.write(x).then(() => log(`wrote${x}`));
    writer.close().then(() => log('closed'));
    for (let i = 0; i < 3; i++) log((await reader.read()).value);
  },
  tee: (log) => {
    const branches = new ReadableStream({ start(c) { c.enqueue(1); c.enqueue(2); c.close(); } }).tee();
    branches.forEach(async (branch, name) => { const reader = branch.getReader(); for (let i = 0; i < 3; i++) log(`${name}:${(await reader.read()).value}`); });
  },
  iteration: async (log) => {
    for await (const x of new ReadableStream({ start(c) { c.enqueue(1); c.enqueue(2); c.close(); } })) log(x);
    log('done');
  },
  'iteration breaks': async (log) => {
    for await (const x of new ReadableStream({ start(c) { c.enqueue(1); }, cancel: () => log('cancel') })) { log(x); break; }
    log('done');
  },
  'reading into a buffer': async (log) => {
    const reader = new ReadableStream({ type: 'bytes', pull(c) { log('pull'); c.byobRequest.respond(1); } }).getReader({ mode: 'byob' });
    for (let i = 0; i < 2; i++) log((await reader.read(new Uint8Array(4))).value.length);
  },
  'a transform is canceled': (log) => {
    const { readable, writable } = new TransformStream({ cancel: () => log('cancel') });
    writable.getWriter().closed.catch(() => log('errored'));
    readable.cancel().then(() => log('done'));
  },
  'a transform is aborted': (log) => {
    const { readable, writable } = new TransformStream({ cancel: () => log('cancel') });
    readable.getReader().closed.catch(() => log('errored'));
    writable.abort().then(() => log('done'));
  },
  'iteration waits': async (log) => {
    let n = 0;
    for await (const x of new ReadableStream({ pull: (c) => (++n > 2 ? c.close() : c.enqueue(n)) }, { highWaterMark: 0 })) log(x);
    log('done');
  },
  'iteration fails': async (log) => {
    try { for await (const x of new ReadableStream({ pull: (c) => c.error(1) })) log(x); } catch { log('caught'); }
  },
  'reader cancels': (log) => {
    const reader = new ReadableStream().getReader();
    reader.read().then(() => log('read'));
    reader.cancel().then(() => log('done'));
  },
  'empty pipe': (log) => { new ReadableStream({ pull: (c) => c.close() }).pipeTo(new WritableStream({ close: () => log('close') })).then(() => log('done')); },
  'pipe fails': (log) => { new ReadableStream({ pull: (c) => c.error(1) }).pipeTo(new WritableStream({ abort: () => log('abort') })).catch(() => log('done')); },
  'pipe through': async (log) => {
    const reader = new ReadableStream({ start(c) { c.enqueue(1); c.enqueue(2); c.close(); } }).pipeThrough(new TransformStream()).getReader();
    for (let i = 0; i < 3; i++) log((await reader.read()).value);
  },
  pipe: (log) => {
    new ReadableStream({ start(c) { c.enqueue(1); c.enqueue(2); c.close(); } }).pipeTo(new WritableStream({ write: log, close: () => log('close') })).then(() => log('done'));
  },
  'roomy pipe': (log) => {
    let n = 0;
    new ReadableStream({ pull(c) { log('pull'); if (++n > 3) c.close(); else c.enqueue(n); } }).pipeTo(new WritableStream({ write: log }, { highWaterMark: 9 })).then(() => log('done'));
  },
};

export const programOf = (cases) => `(async () => {
  for (const [name, run] of [${Object.entries(cases).map(([name, run]) => `[${JSON.stringify(name)}, ${run}]`)}]) {
    const seen = [];
    let ticks = 0;
    const tick = () => ++ticks < 60 && queueMicrotask(tick);
    queueMicrotask(tick);
    run((what) => void seen.push(what + '@' + ticks));
    await new Promise((resolve) => setTimeout(resolve, 20));
    console.log(name + ': ' + seen.join(' '));
  }
})()`;
