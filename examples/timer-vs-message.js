// Which comes first, a zero timer or a port message? The standard does not say.
setTimeout(() => console.log('timer'), 0);

const { port1, port2 } = new MessageChannel();
port1.onmessage = () => console.log('message');
port2.postMessage(null);

Promise.resolve().then(() => console.log('microtask'));
console.log('sync');
