setTimeout(() => console.log('timer'));
queueMicrotask(() => console.log('microtask'));

alert('The script is still on the stack');
console.log('after the alert');
