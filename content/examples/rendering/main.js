requestAnimationFrame(function draw() {
  console.log('frame 1');
  requestAnimationFrame(() => console.log('frame 2'));
});
requestAnimationFrame(() => console.log('frame 1 too'));

setTimeout(() => console.log('timer'));
