// Streams, and bodies as streams.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { check, folder, gyre, lines, orders, output } from '../../support/gyre.mjs';
import recorded from './timings.json' with { type: 'json' };
import { programOf, timings } from './timings.mjs';

test('streams take the microtasks of Chromium, or else those of Firefox', () => {
  const inBrowser = (index) => Object.keys(timings).map((name) => `${name}: ${recorded[name].at(index)}`);
  assert.deepEqual(check(programOf(timings)).outcomes.map((outcome) => outcome.output), [inBrowser(0), inBrowser(-1)]);
});

const likeNode = {
  'a body is used once, by one way': async () => {
    const attempt = (promise) => promise.catch(({ name }) => name);
    const response = new Response('abc'), { body } = response, reader = body.getReader();
    console.log(body === response.body, response.bodyUsed, await attempt(response.text()));
    reader.releaseLock();
    console.log(await response.text(), response.bodyUsed, body.locked, await attempt(response.text()), new Response().body);
  },
  'a stream is a body, and is teed by a clone': async () => {
    const response = new Response(new Blob(['{"a":', '1}']).stream()), copy = response.clone();
    console.log(await response.json(), await copy.text(), response.headers.get('content-type'));
    const request = new Request('http://a.test', { method: 'POST', body: new Response('x').body, duplex: 'half' });
    console.log(await new Request(request).text(), request.bodyUsed);
    try { new Request(request.url, { method: 'POST', body: new ReadableStream() }); } catch ({ name }) { console.log(name); }
  },
  'a body fails with its stream, or for a chunk that is not bytes': async () => {
    for (const start of [(out) => out.error(new RangeError()), (out) => (out.enqueue('text'), out.close())])
      await new Response(new ReadableStream({ start })).text().catch(({ name }) => console.log(name));
  },
  'a body is read into buffers': async () => {
    const reader = new Response('abcde').body.getReader({ mode: 'byob' });
    for (let i = 0; i < 3; i++) console.log(await reader.read(new Uint8Array(3)).then(({ value, done }) => `${value} ${done}`));
  },
  'a stream is made from an iterable': async () => {
    console.log(await Array.fromAsync(ReadableStream.from([1, Promise.resolve(2)])));
    for await (const value of ReadableStream.from((async function* () { try { yield 3; } finally { console.log('ended'); } })())) if (value) break;
  },
  'forms are parsed': async () => {
    const form = new FormData();
    form.append('a"é', 'x\r\n--y');
    form.append('f', new File(['z'], 'n; name="q".txt', { type: 'a/b' }));
    const parsed = await new Response(form).formData(), file = parsed.get('f');
    console.log(JSON.stringify([...parsed][0]), file.name, file.type, await file.text());
    console.log([...(await new Response('a=1+%C3%A9&&b', { headers: { 'content-type': 'application/x-www-form-urlencoded' } }).formData())]);
    for (const type of ['text/plain', 'multipart/form-data; boundary=x'])
      await new Response('--x\r\nbroken', { headers: { 'content-type': type } }).formData().catch(({ name }) => console.log(name));
  },
  'integrity is checked': async () => {
    for (const text of ['abc', 'abd'])
      console.log(await fetch(`data:,${text}`, { integrity: 'sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=' }).then(({ ok }) => ok, ({ name }) => name));
  },
};

test('bodies act as in Node, on both hosts', () => {
  const source = `(async () => { ${Object.entries(likeNode).map(([name, run]) => `console.log('${name}'); await (${run})();`).join('\n')} })()`;
  const expected = lines(execFileSync(process.execPath, ['-e', source], { encoding: 'utf8' }));
  for (const host of ['browser', 'node']) assert.deepEqual(output(source, '--host', host), expected, host);
});

test("Node's classic streams are bodies too", () => {
  assert.deepEqual(output("new Response(require('stream').Readable.from(['a', Buffer.from('b')])).text().then(console.log)", '--host', 'node'), ['ab']);
});

test('a stream goes to a worker and back', () => {
  const cwd = folder({
    'page.mjs': `const worker = new Worker('worker.js'), { readable, writable } = new TransformStream(), source = new Blob(['abc']).stream();
      try { structuredClone(source); } catch ({ name }) { console.log(name); }
      worker.postMessage([source, writable], [source, writable]);
      for await (const text of readable) console.log(text);`,
    'worker.js': 'onmessage = ({ data, ports }) => ports.length || data[0].pipeThrough(new TextDecoderStream()).pipeTo(data[1])',
  });
  assert.deepEqual(lines(gyre(['run', 'page.mjs'], { cwd }).stdout), ['DataCloneError', 'abc']);
});

function cutsOf(body, source = "console.log((await Array.fromAsync((await fetch('http://gyre.test/body')).body, ({ length }) => length)).join('+'))", ...args) {
  return JSON.parse(gyre(['check', 'page.mjs', '--json', ...args], { cwd: folder({ 'page.mjs': source, body }) }).stdout);
}

test('a body is cut inside a line, inside a character and between delimiters, on both hosts', () => {
  for (const host of ['browser', 'node'])
    assert.deepEqual(orders(cutsOf('abcd\r\né123\n\n', undefined, '--host', host)), ['1+12', '12+1', '13', '2+1+10', '2+11', '4+9', '5+8', '6+7', '7+6', '8+5']);
});

test('only a short body is cut in every way, and so can be guaranteed', () => {
  assert.deepEqual(orders(cutsOf('abc')), ['1+1+1', '1+2', '2+1', '3']);
  const total = "let n = 0; for await (const { length } of (await fetch('body')).body) n += length; console.log(n)";
  assert.deepEqual(['abc', 'a longer body'].map((body) => cutsOf(body, total).verdict), ['guaranteed', 'stable']);
  const whole = cutsOf('a longer body', "console.log(await (await fetch('body')).text())");
  assert.deepEqual([whole.verdict, whole.schedules], ['guaranteed', 1]);
});

test('the report says where a body was cut', () => {
  const cwd = folder({ 'page.mjs': "for await (const bytes of (await fetch('body')).body) new TextDecoder('utf-8', { fatal: true }).decode(bytes)", body: 'un café noir' });
  assert.match(gyre(['check', 'page.mjs'], { cwd }).stdout.replace(/\s+/g, ' '), /is cut inside a character, after byte 7\./);
});

test('an XMLHttpRequest sees a long body in parts, of whole characters', () => {
  const source = `const request = new XMLHttpRequest();
    request.onprogress = ({ loaded, total }) => console.log(loaded + '/' + total + ':' + request.responseText.length);
    request.open('GET', 'body');
    request.send();`;
  const found = orders(cutsOf('é'.repeat(1000), source));
  for (const each of ['2000/2000:1000', '1/2000:0 2000/2000:1000', '1000/2000:500 2000/2000:1000']) assert.ok(found.includes(each), each);
});
