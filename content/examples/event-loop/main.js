console.log('script starts');

setTimeout(function timer() {
  console.log('task');
  requestAnimationFrame(() => console.log('frame'));
}, 0);

Promise.resolve().then(function promised() {
  console.log('microtask');
});

console.log('script ends');
