setTimeout(function first() {
  console.log('timer 1');
  queueMicrotask(() => console.log('its microtask'));
}, 5);
setTimeout(() => console.log('timer 2'), 5);

Promise.resolve().then(() => console.log('microtask'));
