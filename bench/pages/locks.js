const SIZE = 100;

let count = 0;
const add = () => navigator.locks.request('count', async () => {
  const old = count;
  await null;
  count = old + 1;
});

Promise.all(Array.from({ length: SIZE }, add)).then(() => console.log(count));
