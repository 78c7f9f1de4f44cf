setTimeout(function timer() {
  setTimeout(() => console.log('timers phase'));
  setImmediate(() => console.log('check phase'));
  Promise.resolve().then(() => console.log('promise'));
  process.nextTick(() => console.log('tick'));
});
