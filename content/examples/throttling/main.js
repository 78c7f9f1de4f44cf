const start = Date.now();

requestAnimationFrame(() => console.log('never, while hidden'));
setTimeout(function timer() {
  console.log('10 ms took a second:', Date.now() - start > 900);
}, 10);
