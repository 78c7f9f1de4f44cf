const { port1, port2 } = new MessageChannel();
port1.onmessage = function message() {
  console.log('message');
};

setTimeout(function timer() {
  console.log('timer');
}, 0);
port2.postMessage(null);

Promise.resolve().then(() => console.log('microtask'));
console.log('script');
