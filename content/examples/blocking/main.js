function work(ms) {
  const end = Date.now() + ms;
  while (Date.now() < end);
}

setTimeout(() => console.log('the 10 ms timer, at last'), 10);
requestAnimationFrame(function paint() {});

work(200);
console.log('200 ms of work done');
