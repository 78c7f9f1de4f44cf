setTimeout(() => console.log('never printed'));

function again() {
  queueMicrotask(again);
}
again();
console.log('the timer is ready');
