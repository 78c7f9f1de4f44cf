setTimeout(() => console.log('slow'), 100);
setTimeout(() => console.log('a'), 0);
setTimeout(() => console.log('b'), 0);

console.log('now');
