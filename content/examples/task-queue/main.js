setTimeout(function first() {
  console.log('first task');
});
setTimeout(function second() {
  console.log('second task');
});

console.log('both are ready, but the stack is not empty');
