Promise.resolve().then(() => console.log('then 1'));
queueMicrotask(() => console.log('queueMicrotask'));
Promise.resolve().then(() => console.log('then 2'));
