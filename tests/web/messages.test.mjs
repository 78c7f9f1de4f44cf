import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, run } from '../support/gyre.mjs';
import { allows, prints, program } from './cases.mjs';
/* global log, attempt */

prints([
  ['a window message goes only to the origin that it names', () => {
    onmessage = (event) => log(event.data, event.origin === origin, event.source === window);
    postMessage('star', '*');
    postMessage('path', `${location.origin}/any/path`);
    postMessage('other', 'https://example.com');
    postMessage('options', { targetOrigin: '/' });
    log(attempt(() => postMessage(0, 'no url')), attempt(() => postMessage(() => {})));
  }, 'SyntaxError:DataCloneError star:true:true path:true:true options:true:true'],
  ['a message is a copy made when it is posted', () => {
    const { port1, port2 } = new MessageChannel();
    const data = { n: 1, buffer: new ArrayBuffer(4) };
    port1.onmessage = (event) => log(event.data.n, event.data.buffer.byteLength, event.ports.length);
    port2.postMessage(data, { transfer: [data.buffer] });
    data.n++;
    log(data.buffer.byteLength);
  }, '0 1:4:0'],
  ['a port cannot be sent through itself, twice, or once closed', () => {
    const { port1, port2 } = new MessageChannel();
    log(attempt(() => port1.postMessage(0, [port1])), attempt(() => postMessage(port1)));
    postMessage(0, '*', [port1]);
    port2.close();
    for (const port of [port1, port2]) log(attempt(() => postMessage(0, '*', [port])));
  }, 'DataCloneError:DataCloneError DataCloneError DataCloneError'],
  ['ports that only their peers can reach survive collection', () => {
    const senders = [false, true].map((shipped) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => log(shipped);
      return shipped ? structuredClone(port2, { transfer: [port2] }) : port2;
    });
    for (let i = 0; i < 20_000; i++) new MessageChannel().port1.postMessage(i);
    senders.forEach((port, i) => setTimeout(() => port.postMessage(0), i * 10));
  }, 'false true'],
]);

allows([
  ['unshipped ports share one order, in which a late start keeps its place but for a departure', () => {
    const [a, b] = [new MessageChannel(), new MessageChannel()];
    a.port1.addEventListener('message', (event) => log(event.data));
    b.port1.onmessage = (event) => log(event.data);
    a.port2.postMessage('a1');
    b.port2.postMessage('b1');
    a.port2.postMessage('a2');
    a.port1.start();
  }, 'a1 b1 a2', 'b1 a1 a2'],
  ['the partner of a transferred port has a queue of its own', () => {
    const [a, b] = [new MessageChannel(), new MessageChannel()];
    a.port1.onmessage = b.port1.onmessage = (event) => log(event.data);
    a.port2.postMessage('a1');
    a.port2.postMessage('a2');
    b.port2.postMessage('b');
    structuredClone(a.port2, { transfer: [a.port2] });
  }, 'a1 a2 b', 'a1 b a2', 'b a1 a2'],
  ['waiting messages travel with a port', () => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => {
      log('old', event.data);
      postMessage(0, '*', [port1]);
      port2.postMessage(3);
    };
    onmessage = ({ ports }) => (ports[0].onmessage = (event) => log('new', event.data));
    port2.postMessage(1);
    port2.postMessage(2);
  }, 'old:1 new:2 new:3'],
  ['closing the sender loses only later messages', () => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => log(event.data);
    port2.postMessage('before');
    port2.close();
    port2.postMessage('after');
  }, 'before'],
  ['a broadcast skips its sender, other names and closed channels', () => {
    const channels = ['x', 'x', 'y', 'x', 'x'].map((name, i) => {
      const channel = new BroadcastChannel(name);
      channel.onmessage = (event) => log(i, event.data.n++);
      return channel;
    });
    channels[1].postMessage({ n: 0 });
    channels[3].close();
    log(attempt(() => channels[3].postMessage(0)));
  }, 'InvalidStateError 0:0 4:0'],
]);

test("Chromium's way of closing a port is marked as a departure", () => {
  const outcomes = (body) => check(program(body)).outcomes.map((o) => [o.output.join(), Boolean(o.departure)]);
  assert.deepEqual(outcomes(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => log('delivered');
    port2.postMessage(0);
    port1.close();
  }), [['', true], ['delivered', false]]);
  assert.deepEqual(outcomes(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onclose = () => log('closed');
    port2.close();
  }), [['', true], ['closed', false]]);
});

test('ports that are sent into each other are lost, with a note and no leak', () => {
  const { status, stderr } = run(`
    const [a, b, c] = [1, 2, 3].map(() => new MessageChannel());
    a.port1.postMessage(0, [a.port2]);
    b.port1.postMessage(0, [c.port2]);
    c.port1.postMessage(0, [b.port2]);`);
  assert.equal(status, 0);
  assert.match(stderr, /its channel is lost/);
});
