setTimeout(function one() {
  console.log('timer 1');
  queueMicrotask(() => console.log('queued last, runs next'));
});
setTimeout(function two() {
  console.log('timer 2');
});
