setTimeout(() => console.log('task'));

queueMicrotask(function first() {
  console.log('first');
  queueMicrotask(() => console.log('late arrival'));
});
queueMicrotask(() => console.log('second'));
